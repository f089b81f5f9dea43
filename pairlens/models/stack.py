"""The similarity of `accurate`: a weighted sum of the cross-encoder, `fast` and its features."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from pairlens.models.regressor import bounded, linear
from pairlens.ragged import Array

PART = "stack.json"
# Under this score `fast` is sure enough to stand in for the cross-encoder.
UNRELATED = 0.8


def is_stacked(columns: Mapping[str, Array]) -> Array:
    """A pair that is too long for the cross-encoder keeps the score of `fast`."""
    return (columns["cross_passes"] > 0) | (columns["fast"] < UNRELATED)


class Stack:
    def __init__(self, folder: Path) -> None:
        self.weights: dict[str, float] = json.loads((folder / PART).read_text(encoding="utf-8"))

    def raw(self, columns: Mapping[str, Array]) -> Array:
        return np.where(is_stacked(columns), linear(columns, self.weights), columns["fast"])

    def predict(self, columns: Mapping[str, Array]) -> Array:
        return bounded(self.raw(columns), columns)
