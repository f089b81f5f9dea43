"""The paper's formulas, on numbers for many pairs at once."""

from __future__ import annotations

import numpy as np

from pairlens.ragged import Array, ratio

THRESHOLD = 0.5


def denoised(similarity: Array) -> Array:
    """Section 3.2.1: a word similarity below 0.5 is 0."""
    return np.where(similarity < THRESHOLD, 0, similarity)


def share(total: Array, a: Array, b: Array) -> Array:
    """Sections 3.2.1 and 3.4: `2 * total / (|A| + |B|)`, of summed similarities or of links."""
    return ratio(2 * total, a + b)


def crossing(distance: Array, links: Array, a: Array, b: Array) -> Array:
    """Section 3.3.1, from the summed `|i - j|` of the links."""
    return ratio(distance, np.maximum(a, b) * links)


def crossing_penalty(score: Array, crossed: Array) -> Array:
    return np.where(crossed > 0.7, 0.3, score)


def unalignment(links: Array, a: Array, b: Array) -> Array:
    """Section 3.3.2."""
    return ratio(a + b - 2 * links, a + b)


def unalignment_penalty(score: Array, unaligned: Array) -> Array:
    return np.asarray((1 - 0.4 * unaligned) * score)


def abs_diff(a: Array, b: Array) -> Array:
    """Section 3.4, group 10."""
    return ratio(np.abs(a - b), a + b)


def min_max_ratio(a: Array, b: Array) -> Array:
    """Section 3.4, group 14. Two counts of 0 are equal, so they give 1."""
    return ratio(np.minimum(a, b), np.maximum(a, b), 1)


def sparse_target(gold: Array, levels: Array) -> Array:
    """Section 3.2.5: the distribution over two neighbouring levels whose mean is `gold`."""
    return np.asarray(np.maximum(1 - np.abs(gold[:, None] - levels), 0))
