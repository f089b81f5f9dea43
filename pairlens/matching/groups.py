"""Groups of duplicates, which never hold two texts that a flag tells apart."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from pairlens.matching.candidates import Pair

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
