"""Nearest neighbours by sentence vector, through an HNSW index (Malkov and Yashunin 2018)."""

from __future__ import annotations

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
