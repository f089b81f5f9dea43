"""Tuned sentence representations (section 3.2.5): a logistic model over the levels 0 to 5."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy.special import log_softmax, softmax

from pairlens.papers.dt_team.formulas import sparse_target
from pairlens.ragged import Array, project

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


def load_tuned(folder: Path) -> dict[str, Array]:
    return load_file(folder / PART)
