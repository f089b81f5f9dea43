"""From features to a similarity.

In `fast`, boosted trees fit a linear model's residuals. `accurate` stacks that score with a
cross-encoder's rating. Both stay under the ceiling of each flag.
"""

from __future__ import annotations

import json
from collections.abc import Mapping

import numpy as np

from pairlens.models.gmm import stacked
from pairlens.ragged import Array
from pairlens.records import Folder
from pairlens.trees import Trees

LINEAR, TREES, ORDER = "regressor.json", "regressor.txt", "order.json"
# The features' means in training, from which contributions are counted.
TYPICAL = "typical.json"
PARTS = (LINEAR, TREES, ORDER, TYPICAL)
CEILINGS = {"negation": 3.4, "antonym": 3.4, "entity": 3.5, "number": 3.9, "swap": 3.9}
CEILINGS["conflict"] = 3.7
# Flagged scores are compressed from this far below their ceiling, which keeps their order.
_BEND = 0.4
_REWORDED = 4.5
_DISORDER = 1.9


def bounded(raw: Array, columns: Mapping[str, Array]) -> Array:
    """Within 0 to 5: under the ceiling of each flag, high for a rewording, 5 for the same text."""
    raw = np.where(columns["reworded"], np.maximum(raw, _REWORDED + 0.07 * np.maximum(raw, 0)), raw)
    ceiling = np.min(
        [np.where(columns[f"flag_{f}"], top, 9) for f, top in CEILINGS.items()], axis=0
    )
    knee = ceiling - _BEND
    bent = np.where(raw > knee, knee + _BEND * np.tanh((raw - knee) / _BEND), raw)
    return np.where(columns["same_text"], 5, np.clip(bent, 0, 5))


def linear(columns: Mapping[str, Array], weights: Mapping[str, float]) -> Array:
    """The weighted sum of features. The weight named `1` is the intercept."""
    terms = (
        weight * columns[name].astype(float) for name, weight in weights.items() if name != "1"
    )
    return np.asarray(sum(terms) + weights["1"])


def logistic(values: Array) -> Array:
    return np.asarray((1 + np.tanh(values / 2)) / 2)


def disorder(columns: Mapping[str, Array], weights: Mapping[str, float]) -> Array:
    """What a pair loses if it has nearly the same words, in an order that changes their sense."""
    same_words = np.clip((columns["cover_same_min"] - 0.75) / 0.15, 0, 1)
    # The weights are learnt on long sentences. In short ones the rule for swaps judges better.
    long = np.clip((np.exp(columns["words_min"]) - 10) / 4, 0, 1)
    reordered = same_words * long * (columns["order_turns"] > 0) * (columns["reworded"] == 0)
    changed = np.maximum(logistic(linear(columns, weights)) - 0.25, 0)
    return np.asarray(_DISORDER * reordered * changed)


class Regressor:
    def __init__(self, folder: Folder) -> None:
        self.weights, self.order, self.typical = (
            json.loads((folder / part).read_bytes()) for part in (LINEAR, ORDER, TYPICAL)
        )
        self.trees = Trees(folder / TREES)

    def raw(self, columns: Mapping[str, Array]) -> Array:
        rest = self.trees.predict(stacked(columns, self.trees.features))
        return np.asarray(linear(columns, self.weights) + rest - disorder(columns, self.order))

    def predict(self, columns: Mapping[str, Array]) -> Array:
        return bounded(self.raw(columns), columns)


STACK = "stack.json"
# Under this score `fast` is sure enough to stand in for the cross-encoder.
UNRELATED = 0.8


def is_stacked(columns: Mapping[str, Array]) -> Array:
    """A pair that is too long for the cross-encoder keeps the score of `fast`."""
    return (columns["cross_passes"] > 0) | (columns["fast"] < UNRELATED)


class Stack:
    def __init__(self, folder: Folder) -> None:
        self.weights: dict[str, float] = json.loads((folder / STACK).read_text(encoding="utf-8"))

    def raw(self, columns: Mapping[str, Array]) -> Array:
        return np.where(is_stacked(columns), linear(columns, self.weights), columns["fast"])

    def predict(self, columns: Mapping[str, Array]) -> Array:
        return bounded(self.raw(columns), columns)
