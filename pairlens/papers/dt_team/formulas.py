"""The paper's formulas, and its logistic model over the levels 0 to 5 (section 3.2.5)."""

from __future__ import annotations

import numpy as np
from safetensors.numpy import load_file
from scipy.special import log_softmax, softmax

from pairlens.ragged import Array, project, ratio
from pairlens.records import Folder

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


PART = "tuned.safetensors"
TUNED = ("dssm_lr", "encoder_lr")
LEVELS = np.arange(6)


def pair_rows(a: Array, b: Array) -> Array:
    """The products and the absolute differences of the vectors, and a 1 for the intercept."""
    return np.hstack([a * b, np.abs(a - b), np.ones((len(a), 1))], dtype=np.float32)


def expected_level(rows: Array, weights: Array) -> Array:
    return np.asarray((softmax(project(rows, weights), axis=1) * LEVELS).sum(axis=1))


def fit_logistic(rows: Array, gold: Array, strength: float) -> Array:
    """The weights of least cross-entropy to the sparse targets, with an L2 penalty."""
    from scipy.optimize import minimize

    mean, spread = rows.mean(axis=0), np.maximum(rows.std(axis=0), 1e-6)
    mean[-1], spread[-1] = 0, 1
    scaled, target = (rows - mean) / spread, sparse_target(gold, LEVELS).astype(np.float32)
    penalty = np.append(np.full(len(mean) - 1, strength), 0)[:, None]

    def loss(flat: Array) -> tuple[float, Array]:
        weights = flat.reshape(len(mean), -1)
        logs = log_softmax(scaled @ weights.astype(np.float32), axis=1)
        slope = scaled.T @ (np.exp(logs) - target) / len(gold) + penalty * weights
        entropy = -(target * logs).sum(dtype=np.float64) / len(gold)
        return entropy + (penalty * weights**2).sum() / 2, slope.ravel()

    start = np.zeros(len(mean) * len(LEVELS))
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x
    weights = found.reshape(len(mean), -1) / spread[:, None]
    weights[-1] -= mean @ weights
    return np.asarray(weights, np.float32)


def load_tuned(folder: Folder) -> dict[str, Array]:
    return load_file(folder / PART)
