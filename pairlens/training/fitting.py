"""Seeded fits that the parts share."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
from safetensors.numpy import save

from pairlens.ragged import Array

SEED = 2017
FOLDS = 5


def boost(data: lightgbm.Dataset, rounds: int, **settings: Any) -> lightgbm.Booster:
    defaults = {"learning_rate": 0.06, "feature_fraction": 0.3, "max_bin": 63, "lambda_l2": 5}
    # One thread: the result is then the same anywhere, and a busy machine does not stall it.
    fixed = {"seed": SEED, "deterministic": True, "force_col_wise": True, "num_threads": 1}
    return lightgbm.train({**defaults, **settings, **fixed, "verbosity": -1}, data, rounds)


def save_trees(booster: lightgbm.Booster, path: Path) -> None:
    path.write_text(booster.model_to_string(), encoding="utf-8", newline="\n")


def save_weights(weights: dict[str, Array], path: Path) -> None:
    path.write_bytes(save(weights))


def ridge(rows: Array, targets: Array, strength: float | Array) -> Array:
    gram = (rows.T @ rows).astype(np.float64) + strength * np.eye(rows.shape[1])
    return np.ascontiguousarray(np.linalg.solve(gram, rows.T @ targets), np.float32)


def out_of_fold(groups: Array, fit_and_predict: Callable[[Array, Array], Array]) -> Array:
    """Each row's prediction from a fit that saw no row of its group."""
    _, number = np.unique(groups, return_inverse=True)
    fold = np.random.default_rng(SEED).permutation(number.max() + 1)[number] % FOLDS
    parts = [fit_and_predict(fold != n, fold == n) for n in range(fold.max() + 1)]
    return np.asarray(np.concatenate(parts)[np.argsort(np.argsort(fold, kind="stable"))])
