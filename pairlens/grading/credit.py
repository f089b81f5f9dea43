"""The credit: the share of a point that an answer earns, before any teacher's marks."""

from __future__ import annotations

import json
from collections.abc import Mapping

import numpy as np

from pairlens.models.regressor import linear
from pairlens.ragged import Array
from pairlens.records import Folder

PART = "point-credit.json"


def credit_features(answers: Mapping[str, Array]) -> dict[str, Array]:
    """Where the judge is sure, it counts for more than the words do."""
    made = answers["a_makes"]
    surely_made, surely_unmade = (
        np.interp(made, (0.7, 0.95), (0, 1)),
        np.interp(made, (0.03, 0.15), (1, 0)),
    )
    return {**answers, "surely_made": surely_made, "surely_unmade": surely_unmade}


class Credit:
    """A linear model. An answer earns nothing up to 0, and all from 1 on."""

    def __init__(self, folder: Folder) -> None:
        self._weights: dict[str, float] = json.loads((folder / PART).read_bytes())

    def of(self, answers: Mapping[str, Array]) -> Array:
        return linear(credit_features(answers), self._weights)
