"""Answers to one question, grouped by meaning."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

import numpy as np

from pairlens.ragged import Array

# Like answers are at most this share of the points apart, as rounding may part them by a step.
_MARKS_APART = 0.25


def groups_of(
    vectors: Array, shares: Array, kinds: Sequence[Hashable], least_cosine: float
) -> list[list[int]]:
    """Each group is the answer with the most neighbours, and then those. Kinds are never mixed.

    `shares` are the answers' marks as shares of the points, or NaN.
    """
    numbers: dict[Hashable, int] = {}
    kind = np.array([numbers.setdefault(own, len(numbers)) for own in kinds])
    near = (vectors @ vectors.T >= least_cosine) & np.equal.outer(kind, kind)
    near &= np.abs(np.subtract.outer(shares, shares)) <= _MARKS_APART
    np.fill_diagonal(near, True)
    left, groups = np.ones(len(kind), bool), []
    for first in np.argsort(-near.sum(axis=1), kind="stable").tolist():
        if left[first]:
            members = np.flatnonzero(near[first] & left)
            groups.append([first, *(at for at in members.tolist() if at != first)])
            left[members] = False
    return groups
