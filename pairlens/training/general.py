"""The general model of a user's labels: a ridge regression that few rows cannot lead astray."""

from __future__ import annotations

from itertools import compress
from typing import NamedTuple

import numpy as np

from pairlens.linear import Linear, out_of_fold, ridge_path
from pairlens.models.gmm import stacked
from pairlens.ragged import Array
from pairlens.training.fitting import Columns

# With the last strength only the leading feature is learnt from.
_STRENGTHS = (3, 30, 100, 300, 1000, 1e12)
# The similarity sums up the symmetric features, so they are held back more than the directed ones.
_SYMMETRIC = 15
# Until the labels say otherwise, each of these costs this share of the scale.
CONTRADICTING = ("flag_negation", "flag_antonym", "flag_number", "flag_swap", "flag_conflict")
_COST = 0.3
_OF_JUDGE = ("a_makes", "a_denies", "credit")
# The weight of the model without the judge nears this, and is halfway there with so many rows.
_MOST_SHARE, _ROWS_FOR_HALF = 0.75, 500


class Tuned(NamedTuple):
    """The out-of-fold predictions at the best strength, and its weights on all rows.

    The weights have a row for each feature, and a last one of intercepts. `ranges` has each
    feature's least and greatest value.
    """

    unseen: Array
    weights: Array
    ranges: dict[str, list[float]]


class GeneralModel:
    """On standardised features, with one left free. `targets` has a column each.

    That leading feature is the shipped grader's `credit` if there is one, and else the similarity.
    """

    def __init__(self, columns: Columns, names: list[str], targets: Array) -> None:
        self._names, self._targets = names, targets
        self._rows, self._similarity = stacked(columns, names).astype(float), columns["similarity"]
        lead = "credit" if "credit" in names else "similarity"
        self._has_credit = lead == "credit"
        light = [name.startswith(("a_", "b_", "flag_")) for name in names]
        self._penalty = np.where(light, 1.0, _SYMMETRIC) * [n != lead for n in names]
        self._flags = np.isin(names, CONTRADICTING)

    def _ends(self, rows: Array) -> tuple[Array, Array]:
        return rows.min(axis=0), np.where(self._flags, 1, rows.max(axis=0))

    def _ranges(self) -> dict[str, list[float]]:
        return dict(zip(self._names, np.stack(self._ends(self._rows), 1).tolist(), strict=True))

    def _fits(self, fitted: Array) -> list[Linear]:
        """One for each strength."""
        rows, targets = self._rows[fitted], self._targets[fitted]
        prior = np.zeros((len(self._names), targets.shape[1]))
        if targets.shape[1] == 1 and not self._has_credit:
            similarity = self._similarity[fitted]
            rising = np.sign((similarity - similarity.mean()) @ targets)
            prior[self._flags] = -_COST * np.ptp(targets) * rising
        penalties = (strength * self._penalty + 1e-3 for strength in _STRENGTHS)
        return ridge_path(rows, targets, penalties, prior=prior, least_spread=0.05)

    def tuned(self, groups: Array) -> Tuned:
        def predictions(fitted: Array, held: Array) -> Array:
            fitted = fitted if fitted.any() else held
            rows = np.clip(self._rows[held], *self._ends(self._rows[fitted]))
            return np.stack([fit.predict(rows) for fit in self._fits(fitted)], axis=1)

        found = out_of_fold(groups, predictions)
        errors = ((found - self._targets[:, None]) ** 2).mean(axis=2)
        best = int(errors.mean(axis=0).argmin())
        if self._has_credit and self._targets.shape[1] == 1:  # Leave it only for a sure gain.
            gains = errors - errors[:, best : best + 1]
            best = int(
                np.flatnonzero(gains.mean(axis=0) <= gains.std(axis=0) / len(gains) ** 0.5)[-1]
            )
        weights = np.vstack(self._fits(np.ones(len(groups), bool))[best])
        return Tuned(found[:, best], weights, self._ranges())


def general_model(columns: Columns, names: list[str], targets: Array, groups: Array) -> Tuned:
    """A weighted mean of two models, with and without the tuned judge's features.

    The judge has learnt public answers. On rows like those, one model would trust it too much.
    """
    whole = GeneralModel(columns, names, targets).tuned(groups)
    is_kept = [not name.startswith(_OF_JUDGE) for name in names]
    if "a_entails" not in names or all(is_kept):
        return whole
    other = GeneralModel(columns, [*compress(names, is_kept)], targets).tuned(groups)
    share = _MOST_SHARE * len(targets) / (len(targets) + _ROWS_FOR_HALF)
    weights = (1 - share) * whole.weights
    weights[[*is_kept, True]] += share * other.weights
    return Tuned((1 - share) * whole.unseen + share * other.unseen, weights, whole.ranges)
