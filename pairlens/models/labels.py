"""A user's model of format 1: from features to a number on their scale, or their yes or no."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pairlens.models.regressor import linear, logistic
from pairlens.ragged import Array
from pairlens.records import Folder

PART = "labels.json"


@dataclass(frozen=True)
class Labeller:
    """A linear model, whose features are first held within the `ranges` seen in training.

    `scale` is the least and the greatest label. With a `threshold` it is the user's words for no
    and yes, and the linear model gives the log odds of yes.
    """

    weights: dict[str, float]
    ranges: dict[str, list[float]]
    scale: list[Any]
    threshold: float | None = None

    @classmethod
    def load(cls, folder: Folder) -> Labeller:
        return cls(**json.loads((folder / PART).read_text(encoding="utf-8")))

    def save(self, folder: Path) -> None:
        (folder / PART).write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")

    def predict(self, columns: Mapping[str, Array]) -> Array:
        """The label, or the probability of yes."""
        held = {n: np.clip(columns[n], low, high) for n, (low, high) in self.ranges.items()}
        raw = linear(held, self.weights)
        return np.asarray(np.clip(raw, *self.scale) if self.threshold is None else logistic(raw))
