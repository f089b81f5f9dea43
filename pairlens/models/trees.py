"""Boosted trees in LightGBM's text format."""

from __future__ import annotations

import sys
from importlib import import_module
from pathlib import Path

import numpy as np

from pairlens.errors import InputError
from pairlens.ragged import Array


def import_lightgbm_alone() -> None:
    """For our commands: LightGBM would import scikit-learn for a wrapper that they never use."""
    if "sklearn" not in sys.modules:
        sys.modules["sklearn"] = None  # type: ignore[assignment]
        try:
            import_module("lightgbm")
        finally:
            del sys.modules["sklearn"]


class Trees:
    def __init__(self, path: Path) -> None:
        import lightgbm  # Takes a second, which a fully cached run is spared.

        try:
            self._booster = lightgbm.Booster(model_str=path.read_text(encoding="utf-8"))
        except (lightgbm.basic.LightGBMError, UnicodeError) as error:
            raise InputError(f"{path} is damaged. Copy, export or train it again.") from error
        self.features: list[str] = self._booster.feature_name()

    def predict(self, rows: Array) -> Array:
        if not len(rows):
            classes = self._booster.num_model_per_iteration()
            return np.zeros((0, classes) if classes > 1 else 0)
        return np.asarray(self._booster.predict(rows, num_threads=1))

    def contributions(self, rows: Array) -> Array:
        """What each feature adds to each row's prediction. The last column is the base."""
        return np.asarray(self._booster.predict(rows, pred_contrib=True, num_threads=1))
