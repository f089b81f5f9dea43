"""Which rows are dropped, and for which kept row. No row is dropped through a chain of others."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from pairlens.duplicates.candidates import Pair

# For each pair of a kept row and a later one, whether the later says the same and nothing else.
Confirm = Callable[[Sequence[Pair]], list[bool]]

# A cluster gets a new kept row until this many of them have each taken under this share of it.
# That bounds the work for a row, however large its cluster.
_POOR_ROUNDS, _POOR_SHARE = 3, 0.1


def clusters(links: Iterable[Pair]) -> list[list[int]]:
    """The rows that chains of links join, each cluster in order."""
    from scipy.cluster.hierarchy import DisjointSet

    joined = DisjointSet()
    for a, b in links:
        joined.add(a)
        joined.add(b)
        joined.merge(a, b)
    return sorted(map(sorted, joined.subsets()))


def merges(links: Sequence[Pair], confirm: Confirm) -> dict[int, int]:
    """For each row that can be dropped, the earlier row that it repeats. Give the best links first.

    A cluster's first row is kept, and takes the rows that are confirmed against it. The first of
    the rest is the next. Rows that are then left over are tried against their own links.
    """
    repeats: dict[int, int] = {}
    waiting = [(rows, 0) for rows in clusters(links)]
    while waiting:
        pairs = [(rows[0], row) for rows, _ in waiting for row in rows[1:]]
        repeats |= {b: a for (a, b), same in zip(pairs, confirm(pairs), strict=True) if same}
        going_on = []
        for rows, poor in waiting:
            rest = [row for row in rows[1:] if row not in repeats]
            poor += len(rest) > (1 - _POOR_SHARE) * (len(rows) - 1)
            if len(rest) > 1 and poor < _POOR_ROUNDS:
                going_on.append((rest, poor))
        waiting = going_on

    keeping = set(repeats.values())
    pairs = [(a, b) for a, b in links if not (a in repeats or b in repeats or b in keeping)]
    confirmed = defaultdict(list)
    for (a, b), same in zip(pairs, confirm(pairs), strict=True):
        if same:
            confirmed[b].append(a)
    for row in sorted(confirmed):
        if kept := [earlier for earlier in confirmed[row] if earlier not in repeats]:
            repeats[row] = kept[0]
    return repeats
