"""Answers to one question, grouped by meaning."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

import numpy as np

from pairlens.ragged import Array


def groups_of(vectors: Array, kinds: Sequence[Hashable], least_cosine: float) -> list[list[int]]:
    """Each group is the answer with the most neighbours, and then those. Kinds are never mixed."""
    numbers: dict[Hashable, int] = {}
    kind = np.array([numbers.setdefault(own, len(numbers)) for own in kinds])
    near = (vectors @ vectors.T >= least_cosine) & np.equal.outer(kind, kind)
    np.fill_diagonal(near, True)
    left, groups = np.ones(len(kind), bool), []
    for first in np.argsort(-near.sum(axis=1), kind="stable").tolist():
        if left[first]:
            members = np.flatnonzero(near[first] & left)
            groups.append([first, *(at for at in members.tolist() if at != first)])
            left[members] = False
    return groups
