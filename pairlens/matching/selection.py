"""From scored candidates to the pairs that are reported, and to groups that no flag divides."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pairlens.matching.candidates import Pair
from pairlens.ragged import Array

# In a larger group, each text is checked against this many.
_CHECKED = 20


def group(links: Iterable[Pair], flagged: Iterable[Pair]) -> dict[int, int]:
    """The group of each row that is in one, numbered from 1. Give the strongest links first."""
    apart: dict[int, set[int]] = defaultdict(set)
    for a, b in flagged:
        apart[a].add(b)
        apart[b].add(a)
    members: dict[int, set[int]] = {}
    for pair in links:
        small, large = sorted((members.setdefault(row, {row}) for row in pair), key=len)
        if small is not large and all(apart[row].isdisjoint(large) for row in small):
            large |= small
            members |= dict.fromkeys(small, large)
    numbers: dict[int, int] = {}
    grouped = sorted(row for row, own in members.items() if len(own) > 1)
    return {row: numbers.setdefault(id(members[row]), len(numbers) + 1) for row in grouped}


def unchecked(groups: Mapping[int, int], rows: Sequence[int], scored: set[Pair]) -> Iterator[Pair]:
    """Pairs of these rows that a chain of links has put in one group, and that have no score."""
    members: dict[int, list[int]] = defaultdict(list)
    for row in (row for row in rows if row in groups):
        earlier = members[groups[row]]
        yield from ((other, row) for other in earlier[:_CHECKED] if (other, row) not in scored)
        earlier.append(row)


# Gives each pair's similarity, and whether it has a flag.
Scorer = Callable[[list[Pair]], tuple[Array, Array]]


@dataclass(frozen=True)
class Selection:
    """`kept` are places in `pairs`: by A's row, and best first. `groups` is by row."""

    pairs: list[Pair]
    flagged: Array
    kept: list[int]
    groups: dict[int, int] | None = None

    def group_ids(self) -> dict[int, int] | None:
        """By place in `pairs`, the group of each kept pair that lies within one."""
        if self.groups is None:
            return None
        ends = {at: [self.groups.get(row) for row in self.pairs[at]] for at in self.kept}
        return {at: a for at, (a, b) in ends.items() if a and a == b}

    def counts(self) -> dict[str, int]:
        counts = {"scored": len(self.pairs), "pairs": len(self.kept)}
        counts["flagged"] = int(self.flagged[self.kept].sum())
        if self.groups is not None:
            counts |= {"groups": len(set(self.groups.values())), "grouped_rows": len(self.groups)}
        return counts


def _best(pairs: list[Pair], similarity: Array, least: float, top: float) -> list[int]:
    rows = np.array([a for a, _ in pairs], np.int64)
    order = np.lexsort((-similarity, rows))
    rank = np.arange(len(order)) - np.searchsorted(rows[order], rows[order])
    return list(order[(similarity[order] >= least) & (rank < top)].tolist())


def best_matches(score: Scorer, pairs: list[Pair], least: float, top: int) -> Selection:
    similarity, flagged = score(pairs)
    return Selection(pairs, flagged, _best(pairs, similarity, least, top))


def duplicates(
    score: Scorer, pairs: list[Pair], distinct: list[int], least: float, duplicate: float
) -> Selection:
    """Texts that only a chain of links has joined are scored too, in case a flag parts them."""
    similarity, flagged = score(pairs)
    strong = np.argsort(-similarity, kind="stable")[: np.sum(similarity >= max(least, duplicate))]
    links, kept = [pairs[at] for at in strong], _best(pairs, similarity, least, np.inf)
    groups = group(links, (pairs[at] for at in np.flatnonzero(flagged)))
    if more := list(unchecked(groups, distinct, set(pairs))):
        pairs = pairs + more
        _, flagged = score(pairs)
        groups = group(links, (pairs[at] for at in np.flatnonzero(flagged)))
    return Selection(pairs, flagged, kept, groups)
