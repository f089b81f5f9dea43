"""Fits what learns from labels: the logistic models, the GMM and the three runs (section 4)."""

from __future__ import annotations

import json
from pathlib import Path

import lightgbm
import numpy as np
from scipy.stats import pearsonr
from sklearn.svm import LinearSVR

from pairlens.linear import out_of_fold
from pairlens.models.gmm import Mixture, stacked
from pairlens.papers.dt_team import formulas, runs
from pairlens.ragged import Array
from pairlens.training.fitting import SEED, Columns, boost, save_trees, save_weights
from pairlens.training.regressor import fit_linear, with_mixture

_STRENGTHS = (0.03, 0.1, 0.3, 1.0)


def correlation(found: Array, columns: Columns) -> float:
    return float(pearsonr(found, columns["gold"]).statistic)


def choose_strengths(train: Columns, valid: Columns) -> dict[str, float]:
    """For each logistic model, the L2 penalty that does best on the validation pairs."""

    def tried(name: str, strength: float) -> float:
        weights = formulas.fit_logistic(train[f"{name}_rows"], train["gold"], strength)
        return correlation(formulas.expected_level(valid[f"{name}_rows"], weights), valid)

    return {name: max((tried(name, s), s) for s in _STRENGTHS)[1] for name in formulas.TUNED}


def _held_out_levels(rows: Array, gold: Array, strength: float) -> Array:
    def expected(fitted: Array, held: Array) -> Array:
        weights = formulas.fit_logistic(rows[fitted], gold[fitted], strength)
        return formulas.expected_level(rows[held], weights)

    return out_of_fold(np.arange(len(gold)), expected)


def fit_features(train: Columns, strengths: dict[str, float], folder: Path) -> Columns:
    """Saves the logistic models and the GMM, and adds their out-of-fold values to the columns."""
    given = {n: (train[f"{n}_rows"], train["gold"], strength) for n, strength in strengths.items()}
    save_weights(
        {n: formulas.fit_logistic(*own) for n, own in given.items()}, folder / formulas.PART
    )
    held_out = {name: _held_out_levels(*own) for name, own in given.items()}
    return with_mixture(train, runs.MIXED, folder) | held_out


def with_features(columns: Columns, folder: Path) -> Columns:
    """Adds what the saved logistic models and GMM make of pairs that they have not seen."""
    weights = formulas.load_tuned(folder)
    levels = {
        name: formulas.expected_level(columns[f"{name}_rows"], weights[name]) for name in weights
    }
    return columns | levels | Mixture.load(folder).predict(columns)


def _svr(train: Columns, names: list[str]) -> dict[str, float]:
    """On features scaled to 0..1, as Weka does. Centring spares the intercept its penalty."""
    rows, gold = stacked(train, names), train["gold"]
    mean, span = rows.mean(axis=0), np.maximum(np.ptp(rows, axis=0), 1e-6)
    svr = LinearSVR(epsilon=0.1, C=1.0, max_iter=100_000, random_state=SEED)
    weights = svr.fit((rows - mean) / span, gold - gold.mean()).coef_ / span
    intercept = float(svr.intercept_[0] + gold.mean() - mean @ weights)
    return dict(zip(names, weights.tolist(), strict=True)) | {"1": intercept}


def fit_run(name: str, train: Columns, folder: Path) -> runs.RunRegressor:
    features = runs.RUNS[name]
    if name == "dt-r3":
        data = lightgbm.Dataset(stacked(train, features), train["gold"], feature_name=features)
        settings = {"learning_rate": 0.01, "feature_fraction": 1, "lambda_l2": 0, "max_bin": 255}
        save_trees(boost(data, 1000, max_depth=3, num_leaves=8, **settings), folder / runs.PART)
    else:
        weights = _svr(train, features) if name == "dt-r1" else fit_linear(train, features, 1e-8)
        (folder / runs.PART).write_text(json.dumps(weights, indent=1), encoding="utf-8")
    return runs.RunRegressor(folder)
