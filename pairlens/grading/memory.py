"""The answers that a teacher has graded, by question. They correct the general model's grade.

The correction is a kernel ridge regression on that model's residuals within one question. The
kernel adds the cosine of TF-IDF vectors to that of sentence vectors.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pairlens.linear import kernel_ridge
from pairlens.ragged import Array, Ragged

PART = "graded.parquet"
# At most this many graded answers are kept for a question: the latest.
MOST_ANSWERS = 2000
_TEXT_COLUMNS = ("question", "reference", "text", "words")
# The kernel's weights: for the question as a whole, for shared words, and for a shared meaning.
_QUESTION, _WORDS, _MEANING = 0.15, 1.0, 1.0
_SHARPNESS, RIDGE = 3, 0.7


def padded(vectors: Array, width: int) -> Array:
    """With zeros up to this width, or cut to it."""
    return np.pad(vectors[:, :width], ((0, 0), (0, max(width - vectors.shape[1], 0))))


def _terms(words: str) -> set[str]:
    keys = words.split()
    return {*keys, *map(" ".join, pairwise(keys))} or {""}


class _Question:
    """One question's graded answers. `rows` are their numbers in the memory."""

    def __init__(self, rows: Array, words: Array, vectors: Array) -> None:
        self.rows, self._vectors = rows, vectors[rows].astype(np.float64)
        terms = [sorted(_terms(own)) for own in words[rows]]
        counts = Counter(term for own in terms for term in own)
        self._numbers = {term: number for number, term in enumerate(counts)}
        self._unseen = 1 + math.log(len(rows) + 1)
        self._idf = self._unseen - np.log1p(list(counts.values()))
        held = Ragged.of([[self._numbers[term] for term in own] for own in terms])
        weights = self._idf[held.values]
        self._tfidf = held.matrix(len(counts), weights / np.sqrt(held.sum(weights**2))[held.owner])

    def kernel(self, words: str, vector: Array) -> Array:
        terms = _terms(words)
        known = sorted(self._numbers[term] for term in terms if term in self._numbers)
        query = np.zeros(len(self._idf))
        query[known] = self._idf[known]
        length = math.sqrt(query @ query + (len(terms) - len(known)) * self._unseen**2)
        meaning = np.exp(_SHARPNESS * (self._vectors @ vector.astype(np.float64) - 1))
        return np.asarray(_QUESTION + _WORDS * (self._tfidf @ query) / length + _MEANING * meaning)


@dataclass(frozen=True)
class Recalled:
    """For each answer: the `correction`, the `nearest` graded answer or -1, and its `nearness`."""

    correction: Array
    nearest: Array
    nearness: Array


@dataclass(frozen=True)
class Memory:
    """`answers` has the text columns, `vector`, the label `gold`, and the regression's `weight`."""

    answers: Mapping[str, Array]

    @classmethod
    def fit(
        cls, answers: Mapping[str, Array], gold: Array, residuals: Array, ridge: float = RIDGE
    ) -> tuple[Memory, Recalled]:
        """Also returns what each answer would recall if it were left out."""
        weights, correction = np.zeros((2, *residuals.shape))
        kept = {name: answers[name] for name in (*_TEXT_COLUMNS, "vector")}
        memory = cls(kept | {"gold": gold, "weight": weights})
        nearest, nearness = np.full(len(gold), -1), np.zeros(len(gold))
        for question in memory._questions.values():
            rows = question.rows
            kernel = np.array([question.kernel(kept["words"][n], kept["vector"][n]) for n in rows])
            weights[rows], correction[rows] = kernel_ridge(kernel, residuals[rows], ridge)
            if len(rows) > 1:
                np.fill_diagonal(kernel, 0)
                nearest[rows], nearness[rows] = rows[kernel.argmax(axis=1)], kernel.max(axis=1)
        return memory, Recalled(correction, nearest, nearness)

    @cached_property
    def _questions(self) -> dict[tuple[str, str], _Question]:
        rows: dict[tuple[str, str], list[int]] = defaultdict(list)
        keys = zip(self.answers["question"], self.answers["reference"], strict=True)
        for number, key in enumerate(keys):
            if key[0]:
                rows[key].append(number)
        words, vectors = self.answers["words"], self.answers["vector"]
        return {
            key: _Question(np.array(own[-MOST_ANSWERS:]), words, vectors)
            for key, own in rows.items()
        }

    def _find(self, question: str, reference: str) -> _Question | None:
        """Without its question, an answer is known by a reference that only one question has."""
        if question:
            return self._questions.get((question, reference))
        found = [own for (_, theirs), own in self._questions.items() if theirs == reference]
        return found[0] if len(found) == 1 else None

    def rows_beside(self, row: int) -> Array:
        """The graded answers to the same question as this one."""
        return self._questions[self.answers["question"][row], self.answers["reference"][row]].rows

    def recall(self, answers: Mapping[str, Array]) -> Recalled:
        count, weights = len(answers["words"]), self.answers["weight"]
        found = Recalled(np.zeros((count, weights.shape[1])), np.full(count, -1), np.zeros(count))
        vectors = padded(answers["vector"], self.answers["vector"].shape[1])
        for at in range(count):
            if question := self._find(answers["question"][at], answers["reference"][at]):
                kernel = question.kernel(answers["words"][at], vectors[at])
                found.correction[at] = kernel @ weights[question.rows]
                found.nearest[at], found.nearness[at] = question.rows[kernel.argmax()], kernel.max()
        return found

    def save(self, folder: Path) -> None:
        columns = {name: list(v) if v.ndim > 1 else v for name, v in self.answers.items()}
        pq.write_table(pa.table(columns), folder / PART, compression="zstd")

    @classmethod
    def read(cls, path: Path) -> Memory:
        table = pq.ParquetFile(path).read(use_threads=False)
        columns = {name: table[name].to_numpy() for name in table.column_names}
        return cls(columns | {name: np.stack(columns[name]) for name in ("vector", "weight")})
