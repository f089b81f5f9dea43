"""From scored candidates to the pairs that are reported, and to groups that no flag divides."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pairlens.matching.candidates import Pair, Search
from pairlens.ragged import Array

# In a larger group, each text is checked against this many.
_CHECKED = 20
# Groups are offered to their nearest others this many times.
_ROUNDS, _ACROSS, _ACROSS_COSINE = 6, 3, 0.7
# Two rows whose score is this far under the threshold never share a group.
_FAR = 1.5


def duplicate_scores(similarity: Array, meaning: Array, words: Array, bodies: bool) -> Array:
    """0 to 5, from the texts' similarity and their items' cosines of vectors and of TF-IDF."""
    if bodies:
        return np.clip(0.35 * similarity + 2.4 * meaning + 1.5 * words, 0, 5).round(3)
    return np.where(similarity == 5, 5, np.clip(0.4 * similarity + 3 * meaning, 0, 5)).round(3)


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


@dataclass(frozen=True)
class Scores:
    """For each pair. `listed_by` is held against the least similarity. `flagged` leaves out the
    ignored flags. `same` is a yes/no model's prediction, which then decides alone."""

    listed_by: Array
    duplicate: Array
    flagged: Array
    same: Array | None = None


# Scores further pairs, and returns the scores of all so far.
Scorer = Callable[[list[Pair]], Scores]


@dataclass(frozen=True)
class Selection:
    """`kept` are places in `pairs`: by A's row, and best first. `groups` is by row."""

    pairs: list[Pair]
    scores: Scores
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
        counts["flagged"] = int(self.scores.flagged[self.kept].sum())
        if self.groups is not None:
            counts |= {"groups": len(set(self.groups.values())), "grouped_rows": len(self.groups)}
        return counts


def _best(pairs: list[Pair], ranked_by: Array, listed: Array, top: float) -> list[int]:
    rows = np.array([a for a, _ in pairs], np.int64)
    order = np.lexsort((-ranked_by, rows))
    rank = np.arange(len(order)) - np.searchsorted(rows[order], rows[order])
    return list(order[listed[order] & (rank < top)].tolist())


def best_matches(score: Scorer, pairs: list[Pair], least: float, top: int) -> Selection:
    scores = score(pairs)
    return Selection(pairs, scores, _best(pairs, scores.listed_by, scores.listed_by >= least, top))


def duplicates(score: Scorer, search: Search, top: int, least: float, bar: float) -> Selection:
    """`bar` is the duplicate score from which a pair joins a group.

    Rows that only a chain of links has joined are scored too, in case they must stay apart.
    """
    pairs = search.within(top, min(least, bar))
    scores, linking = score(pairs), set(range(len(pairs)))

    def links() -> Array:
        if scores.same is not None:
            return scores.same
        return np.asarray((scores.duplicate >= bar) & (scores.listed_by >= least) & ~scores.flagged)

    def grouped() -> dict[int, int]:
        joined, far = links(), scores.duplicate < bar - _FAR
        strongest = np.argsort(-scores.duplicate, kind="stable").tolist()
        apart = np.flatnonzero((scores.flagged | far) & ~joined)
        linked = (pairs[at] for at in strongest if joined[at] and at in linking)
        return group(linked, (pairs[at] for at in apart))

    for _ in range(_ROUNDS):
        known = set(pairs)
        more = [p for p in search.across(grouped(), _ACROSS, _ACROSS_COSINE) if p not in known]
        if not more:
            break
        linking |= set(range(len(pairs), len(pairs) + len(more)))
        pairs, scores = pairs + more, score(more)
    listed = len(pairs)
    if more := list(unchecked(grouped(), search.known.distinct, set(pairs))):
        pairs, scores = pairs + more, score(more)
    shown = ((scores.listed_by >= least) | links()) & (np.arange(len(pairs)) < listed)
    return Selection(pairs, scores, _best(pairs, scores.listed_by, shown, np.inf), grouped())
