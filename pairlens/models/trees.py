"""Boosted trees in LightGBM's text format, run through LightGBM's C API.

Its Python package imports scikit-learn, which takes a second that only training has to spend.
"""

from __future__ import annotations

import ctypes
import ctypes.util
import re
import weakref
from functools import cache
from importlib.metadata import files
from pathlib import Path

import numpy as np

from pairlens.errors import InputError, PairlensError
from pairlens.ragged import Array

# Constants of the C API.
_FLOAT64, _PREDICTIONS, _CONTRIBUTIONS = 1, 0, 3
# A row leaves the trees once its class leads by this margin, which later trees seldom undo.
_EARLY_STOP = b" pred_early_stop=true pred_early_stop_freq=5 pred_early_stop_margin=4"


@cache
def lightgbm_library() -> ctypes.CDLL:
    """A wheel holds the library, which needs the system's OpenMP. conda installs it apart."""
    held = [file.locate() for file in files("lightgbm") or () if file.stem == "lib_lightgbm"]
    found = [str(path) for path in held if Path(path).suffix in (".so", ".dylib", ".dll")]
    try:
        return ctypes.CDLL(
            found[0] if found else ctypes.util.find_library("_lightgbm") or "lib_lightgbm"
        )
    except OSError as error:
        raise PairlensError(
            f"LightGBM cannot be loaded ({str(error).splitlines()[0]}). It needs the OpenMP "
            "library: `apt-get install libgomp1` on Debian and Ubuntu, `dnf install libgomp` on "
            "Fedora, or `brew install libomp` on a Mac."
        ) from error


def _is_whole(text: bytes) -> bool:
    """LightGBM trusts the sizes in a file's header, and crashes if the trees do not fit them."""
    sizes = re.search(rb"^tree_sizes=([\d ]*)\n\n", text, re.MULTILINE)
    if not sizes or b"\0" in text or b"end of parameters" not in text:
        return False
    return text.startswith(b"end of trees", sizes.end() + sum(map(int, sizes[1].split())))


class Trees:
    """`early_stop` is quicker, for a classifier whose surest probabilities need not be exact."""

    def __init__(self, path: Path, early_stop: bool = False) -> None:
        self._options = b"num_threads=1 verbosity=-1" + _EARLY_STOP * early_stop
        library, text = lightgbm_library(), path.read_bytes().replace(b"\r\n", b"\n")
        self._path, self._booster, iterations = path, ctypes.c_void_p(), ctypes.c_int()
        if not _is_whole(text) or library.LGBM_BoosterLoadModelFromString(
            text, ctypes.byref(iterations), ctypes.byref(self._booster)
        ):
            raise InputError(f"{path} is damaged. Copy, export or train it again.")
        weakref.finalize(self, library.LGBM_BoosterFree, self._booster).atexit = False
        header = dict(re.findall(r"(\w+)=(.*)", text.partition(b"\n\n")[0].decode()))
        self.features: list[str] = header["feature_names"].split()
        self._classes = int(header["num_class"])

    def predict(self, rows: Array) -> Array:
        found = self._run(rows, _PREDICTIONS, self._classes)
        return found if self._classes > 1 else found[:, 0]

    def contributions(self, rows: Array) -> Array:
        """What each feature adds to each row's prediction. The last column is the base."""
        return self._run(rows, _CONTRIBUTIONS, self._classes * (len(self.features) + 1))

    def _run(self, rows: Array, kind: int, width: int) -> Array:
        given, found = np.ascontiguousarray(rows, np.float64), np.zeros((len(rows), width))
        row_major, first_iteration, all_iterations = 1, 0, -1
        if len(rows) and lightgbm_library().LGBM_BoosterPredictForMat(
            self._booster,
            given.ctypes.data_as(ctypes.c_void_p),
            _FLOAT64,
            *given.shape,
            row_major,
            kind,
            first_iteration,
            all_iterations,
            self._options,
            ctypes.byref(ctypes.c_int64()),
            found.ctypes.data_as(ctypes.c_void_p),
        ):
            raise InputError(f"{self._path} does not fit the model's other parts. Train it again.")
        return found
