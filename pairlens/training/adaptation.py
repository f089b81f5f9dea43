"""Fits a check to a user's yes and no. The weights are shrunk towards the shipped judge."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from pairlens.checking import verdict
from pairlens.checking.judge import log_odds
from pairlens.evaluation.measures import Figures, pass_or_fail
from pairlens.linear import Scaling, minimise, out_of_fold
from pairlens.models.gmm import stacked
from pairlens.ragged import Array
from pairlens.training.fitting import Columns

# Penalties on a weight's square, for features with a spread of 1. Cross-validation picks one.
_RIDGES, _BIAS_RIDGE = (10, 3, 1), 0.5
# The threshold moves from the default as if so many rows had spoken for that.
_PRIOR_ROWS = 30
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
    scaling, base = Scaling(raw.mean(axis=0), raw.std(axis=0) + 0.05), log_odds(claims["support"])
    features = np.column_stack([np.ones(len(raw)), scaling.apply(raw)])

    def supports(weights: Array) -> Array:
        return np.asarray(grouping.rows(expit(base + features @ weights))[rows])

    def fit(used: Array, ridge: float) -> tuple[Array, float]:
        penalty = np.array([_BIAS_RIDGE, *[ridge] * len(named)])
        weights = minimise(lambda own: _loss(supports(own)[used], gold[used]), penalty)
        # With calibrated chances, the share of yes is the threshold that weighs both labels alike.
        threshold = (gold[used].sum() + _PRIOR_ROWS * verdict.THRESHOLD) / (
            used.sum() + _PRIOR_ROWS
        )
        return weights, round(float(threshold), 3)

    def cross_validated(ridge: float) -> tuple[Array, Array, float]:
        def judged(fitted: Array, held: Array) -> Array:
            weights, threshold = fit(fitted, ridge)
            return np.column_stack([own := supports(weights)[held], own >= threshold])

        unseen, passes = out_of_fold(groups, judged).T
        return unseen, passes, ridge

    unseen, passes, ridge = min(map(cross_validated, _RIDGES), key=lambda own: _loss(own[0], gold))
    shipped = supports(np.zeros(features.shape[1]))
    untrained = pass_or_fail(shipped, gold, verdict.THRESHOLD)
    trained = pass_or_fail(passes, gold, 0.5) | {"auc": pass_or_fail(unseen, gold, 0.5)["auc"]}
    is_closer = _loss(unseen, gold) < _loss(shipped, gold)
    if not (is_closer and trained["balanced_accuracy"] > untrained["balanced_accuracy"]):
        return Adapted(
            {"adaptation": {}, "threshold": verdict.THRESHOLD}, trained, untrained, False
        )
    weights, threshold = fit(np.ones(len(rows), bool), ridge)
    stored = scaling.undo(weights[1:], weights[0]).named(named)
    rounded = {name: round(weight, 4) for name, weight in stored.items()}
    return Adapted({"adaptation": rounded, "threshold": threshold}, trained, untrained, True)
