"""Nearest neighbours by sentence vector, through an HNSW index (Malkov and Yashunin 2018)."""

from __future__ import annotations

import numpy as np
from usearch.index import Index

from pairlens.cores import cores
from pairlens.ragged import Array

# Up to this many comparisons, an exact search is as quick.
_EXACT = 4_000_000


def nearest(queries: Array, known: Array, count: int) -> tuple[Array, Array]:
    """For each query, the numbers of its `count` nearest known vectors, and their cosines."""
    index = Index(ndim=known.shape[1], metric="cos", dtype="f16", expansion_search=96)
    index.add(
        np.arange(len(known)), known, threads=1
    )  # One thread builds the same graph each time.
    count, exact = min(count, len(known)), len(queries) * len(known) <= _EXACT
    found = index.search(queries, count, exact=exact, threads=cores())
    keys, distances = (part.reshape(len(queries), count) for part in (found.keys, found.distances))
    # A slot that the search left empty is as far away as can be.
    return keys.astype(np.int64), np.nan_to_num(1 - distances, nan=-2)
