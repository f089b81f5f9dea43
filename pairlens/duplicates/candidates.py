"""The pairs of rows that are worth scoring in full: nearest neighbours by meaning and by words.

The index of the sentence vectors is HNSW (Malkov and Yashunin 2018). Rows count from 0.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import compress, pairwise
from typing import Any

import numpy as np

from pairlens.cores import cores
from pairlens.duplicates.items import Items
from pairlens.duplicates.terms import inverse_frequencies, tf_idf
from pairlens.ragged import Array

# Up to this many comparisons, an exact search is as quick.
_EXACT = 9_000_000
_LINKS, _BUILD_BREADTH, _SEARCH_BREADTH = 24, 80, 96


def nearest(queries: Array, known: Array, count: int) -> tuple[Array, Array]:
    """For each query, the numbers of its `count` nearest known vectors, and their cosines.

    Vectors have length 1. A place that the search left empty has the number -1.
    """
    count = min(count, len(known))
    if len(queries) * len(known) <= _EXACT:
        cosines = queries.astype(np.float32) @ known.astype(np.float32, copy=False).T
        numbers = np.argpartition(-cosines, count - 1, axis=1)[:, :count]
        return numbers, np.take_along_axis(cosines, numbers, 1)

    import faiss

    index: Any = faiss.IndexHNSWFlat(known.shape[1], _LINKS, faiss.METRIC_INNER_PRODUCT)
    index.hnsw.efConstruction, index.hnsw.efSearch = _BUILD_BREADTH, max(_SEARCH_BREADTH, count)
    faiss.omp_set_num_threads(1)  # One thread builds the same graph each time.
    index.add(known.astype(np.float32))
    faiss.omp_set_num_threads(cores())
    cosines, numbers = index.search(queries.astype(np.float32), count)
    return numbers, cosines


Pair = tuple[int, int]
# The nearest text by cosine may be the opposite one, so a best match is chosen from a few more.
SPARE = 2


# Each of the two searches offers this many more, and the mix of both cosines chooses.
_OFFERED = 12
# Terms that more items hold than this are too common to search by. They still count in the mix.
_COMMON = 400
_QUERIES_AT_ONCE = 1000
# The share of TF-IDF in the mix. It finds more among long items, and less among short ones.
_WORDS_SHARE, WORDS_SHARE_IF_LONG, _LONG_TERMS = 0.2, 0.6, 30
# The mix of two long items is seldom high. This power lifts it to the scale of other scores.
_LIFT = 0.6


class _Space:
    """The `known` items, by one encoder's vectors. `others` add to the frequencies of terms."""

    def __init__(self, known: Items, *others: Items) -> None:
        self.known, self._rows = known, np.array(known.distinct, int)
        self._idf = inverse_frequencies(known.counts, *(items.counts for items in others))
        self._terms = tf_idf(known.counts, self._idf)
        self.is_long = known.counts.nnz > _LONG_TERMS * len(known.distinct)
        self.words_share = WORDS_SHARE_IF_LONG if self.is_long else _WORDS_SHARE

    @cached_property
    def _holders(self) -> Any:
        """For each term that is not too common, the items that hold it."""
        terms = self._terms.copy()
        terms.data[np.bincount(terms.indices)[terms.indices] > _COMMON] = 0
        terms.eliminate_zeros()
        return terms.T.tocsr()

    def cosines(self, ours: Items, pairs: Sequence[Pair]) -> tuple[Array, Array]:
        """Of sentence vectors and of TF-IDF, for pairs of a row of `ours` and a known row."""
        a, b = (
            np.searchsorted(items.distinct, [items.first[pair[side]] for pair in pairs])
            for side, items in enumerate((ours, self.known))
        )
        return self._cosines(ours.vectors, tf_idf(ours.counts, self._idf), a, b)

    def _cosines(self, vectors: Array, terms: Any, a: Array, b: Array) -> tuple[Array, Array]:
        found = np.zeros((2, len(a)))
        for at in (slice(n, n + 5000) for n in range(0, len(a), 5000)):
            found[0, at] = np.einsum("ij,ij->i", vectors[a[at]], self.known.vectors[b[at]])
            found[1, at] = terms[a[at]].multiply(self._terms[b[at]]).sum(axis=1)
        return found[0], found[1]

    def neighbours(self, ours: Items, count: int, least: float) -> dict[int, list[int]]:
        """By distinct row. Leaves out those that are too far off for a similarity of `least`."""
        if not (ours.distinct and self.known.distinct):
            return {row: [] for row in ours.distinct}
        by_vector, _ = nearest(ours.vectors, self.known.vectors, count + _OFFERED)
        terms, offered = tf_idf(ours.counts, self._idf), list[Array]()
        for start in range(0, len(by_vector), _QUERIES_AT_ONCE):
            shared = terms[start : start + _QUERIES_AT_ONCE] @ self._holders
            for at, (low, high) in enumerate(pairwise(shared.indptr), start):
                best = np.argsort(-shared.data[low:high], kind="stable")[: count + _OFFERED]
                both = np.union1d(by_vector[at], shared.indices[low:high][best])
                offered.append(both[both >= 0])
        a, b = np.repeat(range(len(offered)), list(map(len, offered))), np.concatenate(offered)
        meaning, words = self._cosines(ours.vectors, terms, a, b)
        order = np.lexsort((-(meaning + self.words_share * (words - meaning)), a))
        rank = np.arange(len(a)) - np.searchsorted(a, a)
        near = np.maximum(meaning, words) > ((least - 1.5) / 5 if least > 1.5 else -1.5)
        kept = order[(rank < count) & near[order]]
        found: dict[int, list[int]] = {row: [] for row in ours.distinct}
        for number, other in zip(a[kept].tolist(), self._rows[b[kept]].tolist(), strict=True):
            found[ours.distinct[number]].append(other)
        return found

    def within(self, top: int, least: float) -> list[Pair]:
        """Each distinct item with its nearest others, once."""
        pairs = set[Pair]()
        for row, found in self.neighbours(self.known, top + 1, least).items():
            others = [other for other in found if other != row][:top]
            pairs.update((min(row, other), max(row, other)) for other in others)
        return sorted(pairs)

    def across(self, firsts: Sequence[int], top: int, least_cosine: float) -> list[Pair]:
        """Each of these rows, the first of their clusters, with the nearest of the others.

        Among many rewordings, all of a row's neighbours lie in its own cluster.
        """
        if len(firsts) < 2:
            return []
        vectors = self.known.vectors[np.searchsorted(self._rows, firsts)]
        numbers, cosines = nearest(vectors, vectors, top + 1)
        near = zip(*np.nonzero((cosines >= least_cosine) & (numbers >= 0)), strict=True)
        pairs = ((firsts[at], firsts[numbers[at, n]]) for at, n in near)
        return sorted({(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]})


class Search:
    """Among the `known` items. Two English rows are compared as if no row were foreign.

    Only a pair with a foreign row is found, and measured, by the multilingual vectors.
    """

    def __init__(self, known: Items, *others: Items) -> None:
        self.known, self._mixed = known, _Space(known, *others) if known.english else None
        self._english = _Space(*(items.english or items for items in (known, *others)))

    def is_english(self, ours: Items, pair: Pair) -> bool:
        return pair[0] in (ours.english or ours).first and pair[1] in self._english.known.first

    def cosines(self, ours: Items, pairs: Sequence[Pair]) -> Array:
        """Three rows: the pairs' cosines of vectors and of TF-IDF, and whether items are long."""
        found = np.zeros((3, len(pairs)))
        english = np.array([self.is_english(ours, pair) for pair in pairs], bool)
        for space, items, chosen in (
            (self._english, ours.english or ours, english),
            (self._mixed, ours, ~english),
        ):
            if space and chosen.any():
                found[:2, chosen] = space.cosines(items, list(compress(pairs, chosen)))
                found[2, chosen] = space.is_long
        return found

    def neighbours(self, ours: Items, count: int, least: float) -> dict[int, list[int]]:
        """By distinct row. Leaves out those that are too far off for a similarity of `least`."""
        found = self._english.neighbours(ours.english or ours, count, least)
        for row, near in self._mixed.neighbours(ours, count, least).items() if self._mixed else ():
            found.setdefault(row, []).extend(n for n in near if not self.is_english(ours, (row, n)))
        return found

    def between(self, ours: Items, top: int, least: float) -> list[Pair]:
        found = self.neighbours(ours, top + SPARE, least)
        return [(row, other) for row, first in ours.first.items() for other in found[first]]

    def within(self, top: int, least: float) -> list[Pair]:
        """Each distinct item with its nearest others, once."""
        mixed = self._mixed.within(top, least) if self._mixed else []
        return self._joined(self._english.within(top, least), mixed)

    def across(self, firsts: Sequence[int], top: int, least_cosine: float) -> list[Pair]:
        """Each of these rows, the first of their clusters, with the nearest of the others."""
        english = [row for row in firsts if row in self._english.known.first]
        mixed = self._mixed.across(firsts, top, least_cosine) if self._mixed else []
        return self._joined(self._english.across(english, top, least_cosine), mixed)

    def _joined(self, english: list[Pair], mixed: list[Pair]) -> list[Pair]:
        return sorted(english + [pair for pair in mixed if not self.is_english(self.known, pair)])


def duplicate_scores(similarity: Array, cosines: Array, bodies: bool) -> Array:
    """0 to 5, from the main texts' similarity and what `Search.cosines` gives for their items.

    Long items with bodies keep the order of the search: their titles' similarity only spoils it.
    """
    meaning, words, is_long = cosines
    if not bodies:
        return np.where(similarity == 5, 5, np.clip(0.4 * similarity + 3 * meaning, 0, 5)).round(3)
    mix = np.clip(meaning + WORDS_SHARE_IF_LONG * (words - meaning), 0, 1)
    of_short = np.clip(0.35 * similarity + 2.4 * meaning + 1.5 * words, 0, 5)
    return np.asarray(np.where(is_long, 5 * mix**_LIFT, of_short).round(3))
