"""The features of a pair, as named columns. Internal."""

from __future__ import annotations

import numpy as np

from pairlens.similarity.alignment.phrases import Columns


def either_way(a: Columns, b: Columns) -> Columns:
    """Two-sided features as their lesser and greater value, which do not depend on the order."""
    columns = {}
    for name in a:
        columns[f"{name}_min"] = np.minimum(a[name], b[name])
        columns[f"{name}_max"] = np.maximum(a[name], b[name])
    return columns
