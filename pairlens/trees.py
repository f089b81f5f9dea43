"""Boosted trees, read from LightGBM's text format."""

from __future__ import annotations

import re
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from pairlens.errors import InputError, PairlensError
from pairlens.ragged import Array

# A row leaves the trees once its class leads by this margin, which later trees seldom undo.
_EARLY_STOP = {"pred_early_stop_freq": 5, "pred_early_stop_margin": 4}


def lightgbm_library() -> ModuleType:
    """Imports LightGBM, which is slow to import and needs the system's OpenMP."""
    try:
        import lightgbm
    except OSError as error:
        raise PairlensError(
            f"LightGBM cannot be loaded ({str(error).splitlines()[0]}). It needs the OpenMP "
            "library: `apt-get install libgomp1` on Debian and Ubuntu, `dnf install libgomp` on "
            "Fedora, or `brew install libomp` on a Mac."
        ) from error
    return lightgbm


def _is_whole(text: bytes) -> bool:
    """LightGBM trusts the sizes in a file's header, and crashes if the trees do not fit them."""
    sizes = re.search(rb"^tree_sizes=([\d ]*)\n\n", text, re.MULTILINE)
    if not sizes or b"\0" in text or b"end of parameters" not in text:
        return False
    return text.startswith(b"end of trees", sizes.end() + sum(map(int, sizes[1].split())))


class Trees:
    """`early_stop` is quicker, for a classifier whose surest probabilities need not be exact."""

    def __init__(self, path: Path, early_stop: bool = False) -> None:
        lightgbm, text = lightgbm_library(), path.read_bytes().replace(b"\r\n", b"\n")
        damaged = InputError(f"{path} is damaged. Copy, export or train it again.")
        if not _is_whole(text):
            raise damaged
        try:
            self._booster = lightgbm.Booster(model_str=text.decode())
        except (lightgbm.basic.LightGBMError, ValueError) as error:
            raise damaged from error
        self._path = path
        self._options = {"pred_early_stop": early_stop, **_EARLY_STOP}
        self._classes: int = self._booster.num_model_per_iteration()
        self.features: list[str] = self._booster.feature_name()

    def predict(self, rows: Array) -> Array:
        found = self._run(rows, self._classes)
        return found if self._classes > 1 else found[:, 0]

    def contributions(self, rows: Array) -> Array:
        """What each feature adds to each row's prediction. The last column is the base."""
        return self._run(rows, self._classes * (len(self.features) + 1), pred_contrib=True)

    def _run(self, rows: Array, width: int, **options: Any) -> Array:
        if not len(rows):
            return np.zeros((0, width))
        given = np.ascontiguousarray(rows, np.float64)
        if given.shape[1] != len(self.features):
            raise InputError(f"{self._path} does not fit the model's other parts. Train it again.")
        found = self._booster.predict(
            given, num_threads=1, verbosity=-1, **self._options, **options
        )
        return np.reshape(found, (len(rows), width))
