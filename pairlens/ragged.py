"""Rows of unequal length in one flat array, so that a whole shard is worked on at once.

Every reduction reads one row alone and in order. A row's result is therefore the same to the
bit whatever its neighbours.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pairlens.caching import cached_property

if TYPE_CHECKING:
    from scipy import sparse

Array = NDArray[Any]


def offsets_of(lengths: Array | Sequence[int]) -> Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ratio(top: Array, bottom: Array, empty: float = 0.0) -> Array:
    """`top / bottom`, or `empty` where there is nothing to divide by."""
    return np.where(bottom > 0, top / np.where(bottom > 0, bottom, 1), empty)


def project(vectors: Array, weights: Array) -> Array:
    """`vectors @ weights`, a row at a time: BLAS rounds a row differently in another batch."""
    return np.asarray(np.matmul(vectors[:, None, :], weights)[:, 0])


def unit(vectors: Array) -> tuple[Array, Array]:
    """The vectors at length 1, and their lengths."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return vectors / np.maximum(lengths, 1e-9)[:, None], lengths


@dataclass(frozen=True)
class Ragged:
    """Row `i` is `values[offsets[i]:offsets[i + 1]]`."""

    values: Array
    offsets: Array

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> Ragged:
        offsets = offsets_of([len(row) for row in rows])
        return cls(np.fromiter(chain.from_iterable(rows), np.int64, offsets[-1]), offsets)

    @classmethod
    def ranges(cls, starts: Array, lengths: Array) -> Ragged:
        offsets = offsets_of(lengths)
        return cls(np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths), offsets)

    @classmethod
    def groups(cls, owners: Array, count: int) -> Ragged:
        """For each of `count` owners, the positions in `owners` that name it."""
        sizes = np.bincount(owners, minlength=count)
        return cls(np.argsort(owners, kind="stable"), offsets_of(sizes))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    @cached_property
    def owner(self) -> Array:
        """The row of each value."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @cached_property
    def position(self) -> Array:
        """The position of each value within its row."""
        return np.asarray(np.arange(len(self.values)) - self.offsets[self.owner])

    @property
    def first(self) -> Array:
        return np.asarray(self.values[self.offsets[:-1]])

    @property
    def last(self) -> Array:
        return np.asarray(self.values[self.offsets[1:] - 1])

    def take(self, rows: Array) -> Ragged:
        positions = Ragged.ranges(self.offsets[rows], self.lengths[rows])
        return Ragged(self.values[positions.values], positions.offsets)

    def merge(self, groups: Ragged) -> Ragged:
        """One row for each group of rows."""
        taken = self.take(groups.values)
        return Ragged(taken.values, taken.offsets[groups.offsets])

    def lists(self) -> list[list[int]]:
        values = self.values.tolist()
        return [values[start:end] for start, end in pairwise(self.offsets.tolist())]

    def sum(self, each: Array) -> Array:
        """The sum over each row of a number given for each value."""
        return np.bincount(self.owner, each, len(self))

    def mean(self, each: Array, weights: Array, empty: float = 0.0) -> Array:
        return ratio(self.sum(each * weights), self.sum(weights), empty)

    def reduce(self, how: np.ufunc, each: Array, empty: float = 0.0) -> Array:
        filled = self.lengths > 0
        out = np.full(len(self), empty, each.dtype)
        out[filled] = how.reduceat(each, self.offsets[:-1][filled])
        return out

    def max(self, each: Array, empty: float = 0.0) -> Array:
        return self.reduce(np.maximum, each, empty)

    def min(self, each: Array, empty: float = 0.0) -> Array:
        return self.reduce(np.minimum, each, empty)

    def argmax(self, each: Array) -> Array:
        """The flat position of each row's first greatest number. No row may be empty."""
        top = each == self.max(each)[self.owner]
        return self.min(np.where(top, np.arange(len(each)), len(each)))

    def matrix(self, columns: int, weights: Array | None = None) -> sparse.csr_array:
        """The rows as a sparse matrix, with the values as column numbers."""
        from scipy import sparse

        data = np.ones(len(self.values)) if weights is None else weights
        parts = (data.astype(np.float32), self.values, self.offsets)
        return sparse.csr_array(parts, shape=(len(self), columns))

    def pool(self, vectors: Array, weights: Array | None = None) -> Array:
        """For each row, the weighted sum of the vectors that its values number."""
        return np.asarray(self.matrix(len(vectors), weights) @ vectors)
