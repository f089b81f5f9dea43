"""The pairs of rows that are worth scoring in full. Rows count from 0."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from pairlens.matching.neighbours import nearest
from pairlens.ragged import Array

Pair = tuple[int, int]
# The nearest text by cosine may be the opposite one, so a best match is chosen from a few more.
SPARE = 2


@dataclass(frozen=True)
class Encoded:
    """A list's usable rows. `first` gives each the first row with its text.

    `vectors` are those of the `distinct` rows.
    """

    first: dict[int, int]
    distinct: list[int]
    vectors: Array


def first_rows(texts: Sequence[str | None], usable: Sequence[int]) -> dict[int, int]:
    """Texts that differ only in letter case and spacing are one."""
    seen: dict[str, int] = {}
    return {
        at: seen.setdefault(" ".join((texts[at] or "").casefold().split()), at) for at in usable
    }


def _neighbours(ours: Encoded, theirs: Encoded, count: int, least: float) -> dict[int, list[int]]:
    """Leaves out those whose cosine is too low for a similarity of `least`."""
    if not (ours.distinct and theirs.distinct):
        return {row: [] for row in ours.distinct}
    numbers, cosines = nearest(ours.vectors, theirs.vectors, count)
    near = cosines > ((least - 1.5) / 5 if least > 1.5 else -1.5)
    return {
        row: [theirs.distinct[number] for number in found[close].tolist()]
        for row, found, close in zip(ours.distinct, numbers, near, strict=True)
    }


def within(texts: Encoded, top: int, least: float) -> list[Pair]:
    """Each text with its nearest others, and each repeat with its first row. A pair stands once."""
    pairs = {(first, row) for row, first in texts.first.items() if row != first}
    for row, found in _neighbours(texts, texts, top + 1, least).items():
        others = [other for other in found if other != row][:top]
        pairs.update((min(row, other), max(row, other)) for other in others)
    return sorted(pairs)


def between(ours: Encoded, theirs: Encoded, top: int, least: float) -> list[Pair]:
    found = _neighbours(ours, theirs, top + SPARE, least)
    return [(row, other) for row, first in ours.first.items() for other in found[first]]
