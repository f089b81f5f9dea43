"""The pairs of rows that are worth scoring in full: nearest neighbours by sentence vector.

The index is HNSW (Malkov and Yashunin 2018). Rows count from 0.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import faiss
import numpy as np

from pairlens.cores import cores
from pairlens.ragged import Array

# Up to this many comparisons, an exact search is as quick.
_EXACT = 4_000_000
_LINKS, _BUILD_BREADTH, _SEARCH_BREADTH = 24, 80, 96


def nearest(queries: Array, known: Array, count: int) -> tuple[Array, Array]:
    """For each query, the numbers of its `count` nearest known vectors, and their cosines.

    Vectors have length 1. A place that the search left empty has a cosine far below -1.
    """
    index: Any = faiss.IndexFlatIP(known.shape[1])
    if len(queries) * len(known) > _EXACT:
        index = faiss.IndexHNSWFlat(known.shape[1], _LINKS, faiss.METRIC_INNER_PRODUCT)
        index.hnsw.efConstruction, index.hnsw.efSearch = _BUILD_BREADTH, max(_SEARCH_BREADTH, count)
    faiss.omp_set_num_threads(1)  # One thread builds the same graph each time.
    index.add(known.astype(np.float32))
    faiss.omp_set_num_threads(cores())
    cosines, numbers = index.search(queries.astype(np.float32), min(count, len(known)))
    return numbers, cosines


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
