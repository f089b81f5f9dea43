"""The shipped grader: the share of the points that an answer earns, before any teacher's marks."""

from __future__ import annotations

import json
from collections.abc import Mapping

import numpy as np

from pairlens.models.regressor import linear
from pairlens.ragged import Array
from pairlens.records import Folder

PART = "credit.json"
_FOR_WORDS = 0.5
# An answer says nothing of the key if its best link, its entailment and its credit are under these.
_WEAK_LINK, _UNENTAILED, _LITTLE = 0.35, 0.05, 0.4


class Credit:
    """A linear model. An answer earns nothing up to 0, and all from 1 on."""

    def __init__(self, folder: Folder) -> None:
        self._weights: dict[str, float] = json.loads((folder / PART).read_bytes())

    def of(self, answers: Mapping[str, Array]) -> Array:
        credit, entailed = linear(answers, self._weights), answers["a_makes"]
        # A few of the key's words earn half at most. More needs its sense, or most of them.
        most = _FOR_WORDS + np.maximum(entailed**0.5, answers["b_unasked_cover"] ** 2)
        unlinked = answers["b_unasked_best"] < _WEAK_LINK
        says_nothing = unlinked & (entailed < _UNENTAILED) & (credit < _LITTLE)
        return np.asarray(np.minimum(credit, np.where(says_nothing, 0, most)))
