"""Fits a check to a user's yes and no. The weights are shrunk towards the shipped judge."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from pairlens.checking import verdict
from pairlens.checking.judge import log_odds
from pairlens.evaluation.measures import Figures, pass_or_fail
from pairlens.models.gmm import stacked
from pairlens.ragged import Array
from pairlens.training.fitting import SEED, Columns

# Penalties on a weight's square, for features with a spread of 1. Cross-validation picks one.
_RIDGES, _BIAS_RIDGE = (10, 3, 1), 0.5
# The threshold moves from the default as if so many rows had spoken for that.
_PRIOR_ROWS = 30
_FOLDS = 5
# The chance of a label that is simply a slip. It bounds the pull of any one row.
_SLIPS = 0.002


class Grouping:
    """Joins claims' supports into their rows', as the stage `verdict` does, but for all at once.

    `empty` has the support of each row that has no claims.
    """

    def __init__(self, claims: Columns, power: float, empty: Array) -> None:
        self._power, self._empty = power, empty
        self._is_source = claims["check"] == "source"
        keys = np.column_stack([claims["row"], self._is_source, claims["alternative"]])
        alternatives, self._alternative = np.unique(keys.astype(int), axis=0, return_inverse=True)
        checks, self._check = np.unique(alternatives[:, :2], axis=0, return_inverse=True)
        self._joint, self._row = alternatives[:, 1] > 0, checks[:, 0]

    def rows(self, supports: Array) -> Array:
        def factor(support: Array) -> Array:
            return np.asarray(np.log(np.maximum(1 - (1 - support) ** self._power, 1e-9)))

        worst, best = np.ones(len(self._joint)), np.zeros(len(self._row))
        np.minimum.at(worst, self._alternative.ravel(), supports)
        others = np.bincount(self._alternative.ravel(), factor(supports)) - factor(worst)
        np.maximum.at(best, self._check.ravel(), worst * np.exp(others * self._joint))
        found = self._empty.copy()
        found[self._row] = 1
        np.minimum.at(found, self._row, best)
        return found


@dataclass(frozen=True)
class Adapted:
    """`stored` goes into the model. The figures are cross-validated."""

    stored: dict[str, Any]
    trained: Figures
    untrained: Figures
    helped: bool


def _loss(supports: Array, gold: Array) -> float:
    return float(-np.log(_SLIPS + np.where(gold > 0, supports, 1 - supports)).sum())


def adapt(claims: Columns, grouping: Grouping, rows: Array, gold: Array, groups: Array) -> Adapted:
    """`claims` has their shipped `support` and their features. `gold` has the labels of `rows`."""
    named = verdict.adaptation_features(claims, claims["support"])
    raw = stacked(named, list(named)).astype(float)
    mean, spread = raw.mean(axis=0), raw.std(axis=0) + 0.05
    features, base = (
        np.column_stack([np.ones(len(raw)), (raw - mean) / spread]),
        log_odds(claims["support"]),
    )
    zero = np.zeros(features.shape[1])

    def supports(weights: Array) -> Array:
        return np.asarray(grouping.rows(expit(base + features @ weights))[rows])

    def fit(used: Array, ridge: float) -> tuple[Array, float]:
        penalty = np.array([_BIAS_RIDGE, *[ridge] * len(named)])

        def loss(weights: Array) -> float:
            return _loss(supports(weights)[used], gold[used]) + float(penalty @ weights**2)

        # With calibrated chances, the share of yes is the threshold that weighs both labels alike.
        threshold = (gold[used].sum() + _PRIOR_ROWS * verdict.THRESHOLD) / (
            used.sum() + _PRIOR_ROWS
        )
        return minimize(loss, zero, method="L-BFGS-B").x, round(float(threshold), 3)

    distinct, numbers = np.unique(groups, return_inverse=True)
    fold = np.random.default_rng(SEED).permutation(len(distinct))[numbers] % _FOLDS

    def out_of_fold(ridge: float) -> tuple[Array, Array, float]:
        unseen, passes = np.zeros(len(rows)), np.zeros(len(rows))
        for number in np.unique(fold):
            (weights, threshold), own = fit(fold != number, ridge), fold == number
            unseen[own] = supports(weights)[own]
            passes[own] = unseen[own] >= threshold
        return unseen, passes, ridge

    unseen, passes, ridge = min(map(out_of_fold, _RIDGES), key=lambda own: _loss(own[0], gold))
    shipped = supports(zero)
    untrained = pass_or_fail(shipped, gold, verdict.THRESHOLD)
    trained = pass_or_fail(passes, gold, 0.5) | {"auc": pass_or_fail(unseen, gold, 0.5)["auc"]}
    is_closer = _loss(unseen, gold) < _loss(shipped, gold)
    if not (is_closer and trained["balanced_accuracy"] > untrained["balanced_accuracy"]):
        return Adapted(
            {"adaptation": {}, "threshold": verdict.THRESHOLD}, trained, untrained, False
        )
    weights, threshold = fit(np.ones(len(rows), bool), ridge)
    slopes = weights[1:] / spread
    stored = dict(zip(["1", *named], [weights[0] - slopes @ mean, *slopes], strict=True))
    rounded = {name: round(float(weight), 4) for name, weight in stored.items()}
    return Adapted({"adaptation": rounded, "threshold": threshold}, trained, untrained, True)
