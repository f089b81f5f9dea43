"""Boosted trees in LightGBM's text format."""

from __future__ import annotations

import re
import sys
from importlib import import_module
from pathlib import Path

import numpy as np

from pairlens.errors import InputError, PairlensError
from pairlens.ragged import Array


def require_lightgbm() -> None:
    """Imports LightGBM, whose wheels need the system's OpenMP library and do not bring it."""
    try:
        import_module("lightgbm")
    except OSError as error:
        raise PairlensError(
            f"LightGBM cannot be loaded ({str(error).splitlines()[0]}). It needs the OpenMP "
            "library: `apt-get install libgomp1` on Debian and Ubuntu, `dnf install libgomp` on "
            "Fedora, or `brew install libomp` on a Mac."
        ) from error


def import_lightgbm_alone() -> None:
    """For our commands: LightGBM would import scikit-learn for a wrapper that they never use."""
    if "sklearn" not in sys.modules:
        sys.modules["sklearn"] = None  # type: ignore[assignment]
        try:
            require_lightgbm()
        finally:
            del sys.modules["sklearn"]


def _is_whole(text: str) -> bool:
    """LightGBM trusts the sizes in a file's header, and crashes if the trees do not fit them."""
    sizes = re.search(r"^tree_sizes=([\d ]*)\n\n", text, re.MULTILINE)
    if not sizes or "\0" in text or "end of parameters" not in text:
        return False
    return text.startswith("end of trees", sizes.end() + sum(map(int, sizes[1].split())))


class Trees:
    def __init__(self, path: Path) -> None:
        require_lightgbm()  # Takes a second, which a fully cached run is spared.
        import lightgbm

        try:
            if not _is_whole(text := path.read_text(encoding="utf-8")):
                raise ValueError("its trees do not fit its header")
            self._booster = lightgbm.Booster(model_str=text)
        except (lightgbm.basic.LightGBMError, ValueError) as error:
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
