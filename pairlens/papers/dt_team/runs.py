"""The three runs of section 4: which features each reads, and its stored regressor."""

from __future__ import annotations

import json
from collections.abc import Mapping

import numpy as np

from pairlens.models.gmm import stacked
from pairlens.models.regressor import linear
from pairlens.papers.dt_team.lexical import CLASSES, COUNTED
from pairlens.ragged import Array
from pairlens.records import Folder
from pairlens.trees import Trees

PART = "run.txt"
_R2 = "dssm cdssm gmm res_vec encoder_lr sim_vec align noun_wa".split()
RUNS = {
    "dt-r1": "overlap_pen ppdb_wa_pen_ua dssm dssm_lr noali abs_diff_all_tkns mmr_all_tkns".split(),
    "dt-r2": _R2,
    "dt-r3": [*_R2, "w2v_wa", "ppdb_wa", "overlap"],
}
# What the GMM reads: groups 7, 8, 9, 10 and 14.
MIXED = ["interpretable", *(f"{name}_wa" for name in CLASSES), "noun_verb_mult"]
MIXED += [f"{measure}_{name}" for measure in ("abs_diff", "mmr") for name in COUNTED]


class RunRegressor:
    """The part holds a linear model's weights as JSON, or trees as LightGBM's text."""

    def __init__(self, folder: Folder) -> None:
        text = (folder / PART).read_text(encoding="utf-8")
        self.model: dict[str, float] | Trees = (
            json.loads(text) if text.startswith("{") else Trees(folder / PART)
        )

    def predict(self, columns: Mapping[str, Array]) -> Array:
        """Within 0 to 5, and 5 for the same text, which no regressor reaches by itself."""
        if isinstance(self.model, Trees):
            raw = self.model.predict(stacked(columns, self.model.features))
        else:
            raw = linear(columns, self.model)
        return np.where(columns["same_text"], 5, np.clip(raw, 0, 5))
