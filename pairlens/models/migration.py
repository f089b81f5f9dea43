"""All that is known of older model formats. A model is migrated in memory, never on disk."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from pairlens.models.regressor import linear, logistic
from pairlens.ragged import Array
from pairlens.records import FLAGS, Folder

# Parts that a model may be too old to have. A shipped model then supplies them.
_LATER_PARTS = re.compile(
    r"(?:calculations|point-credit|flags|entailment|roles|framing|screen|support|relevance|multilingual"
    r"|judge|tuned|uncertainty)\b.*"
)
# These suit only the entailment model that they were fitted to.
JUDGE_PARTS = (
    "judge.json",
    *(
        f"tuned-{part}.safetensors"
        for part in ("adapters", "ranges", "reply-adapters", "point-adapters")
    ),
)
_OLD_JUDGE = ("head.safetensors", "screen-words.txt", "screen-claims.txt", *JUDGE_PARTS)
_OLD_RELEVANCE = ("relevance.json", "multilingual-relevance.json")
LABELLER, OLD_CREDIT = "labels.json", "credit.json"


def migrate_card(stored: dict[str, Any]) -> dict[str, Any]:
    """The card with every entry that today's code reads."""
    card = dict(stored)
    card.setdefault("sha256", {})
    if int(card["format"]) < 4:
        # What a user's labels taught, in support.json, now adjusts the shipped judge. A model on
        # another entailment model keeps its own.
        superseded = [*_OLD_RELEVANCE, *(() if "judge.json" in card["sha256"] else _OLD_JUDGE)]
        kept = {name: own for name, own in card["sha256"].items() if name not in superseded}
        card |= {"superseded": superseded, "sha256": kept}
    if card.get("labels", {}).get("entailment") and "points" not in card["labels"]:
        card["labels"] = {**card["labels"], "implication": True}
    if "labels" in card and (int(card["format"]) < 2 or "classes" not in card["labels"]):
        lacking = {"classes": False, "remembers": False, "entailment": False}
        card["labels"] = {**card["labels"], **lacking, "labeller": True}
    return card


def supplied(part: str, shipped: Path) -> Path | None:
    """The shipped file that stands in for a part which a model never had."""
    models = ("six-layers", "fast", "check") if _LATER_PARTS.fullmatch(part) else ()
    paths = (shipped / model / part for model in models)
    return next((path for path in paths if path.is_file()), None)


def flag_thresholds(proposals: Mapping[str, Array]) -> tuple[Array, Array]:
    """For the flags' trees of format 2, which store none, and have learnt no codes or signs.

    Any sign is a flag there, and so is a name or a number that is all that differs.
    """
    entity, number = (proposals["kind"] == FLAGS.index(flag) for flag in ("entity", "number"))
    alone = (entity | number) & (proposals["far_coverage"] >= 0.97)
    sign = (proposals["sign"] > 0) & (proposals["near_coverage"] >= 0.6)
    least = np.select([alone | sign, entity, number], [0, 0.57, 0.56], 0.5)
    return least, least


def old_credit(folder: Folder, answers: Mapping[str, Array]) -> Array:
    """The feature `credit` as the graders of format 3 learnt it: a few words earn half at most."""
    credit = linear(answers, json.loads((folder / OLD_CREDIT).read_bytes()))
    entailed = answers["a_entails"]
    most = 0.5 + np.maximum(entailed**0.5, answers["b_unasked_cover"] ** 2)
    says_nothing = (answers["b_unasked_best"] < 0.35) & (entailed < 0.05) & (credit < 0.4)
    return np.asarray(np.minimum(credit, np.where(says_nothing, 0, most)))


@dataclass(frozen=True)
class Labeller:
    """What a trained model of format 1 has in place of a grader: a linear model alone.

    It cannot be turned into a grader, whose guards and calibration would change its labels.

    Features are clipped to the `ranges` seen in training. `scale` is the least and the greatest
    label. With a `threshold`, it is the user's words for no and yes, and the linear model gives
    the log odds of yes.
    """

    weights: dict[str, float]
    ranges: dict[str, list[float]]
    scale: list[Any]
    threshold: float | None = None

    @classmethod
    def load(cls, folder: Folder) -> Labeller:
        return cls(**json.loads((folder / LABELLER).read_text(encoding="utf-8")))

    def predict(self, features: Mapping[str, Array]) -> dict[str, pa.Array]:
        """The columns of the `predict` stage. They are null where a row's features are NaN."""
        clipped = {n: np.clip(features[n], low, high) for n, (low, high) in self.ranges.items()}
        raw = linear(clipped, self.weights)
        unscored = np.isnan(raw)
        if self.threshold is None:
            label = pa.array(np.clip(raw, *self.scale).round(3), mask=unscored)
            return {"predicted_label": label, "predicted_number": label}
        probability = logistic(raw).round(3)
        yes = pa.array((probability >= self.threshold).astype(int), mask=unscored)
        return {
            "predicted_label": pa.array(self.scale).take(yes),
            "probability": pa.array(probability, mask=unscored),
            "predicted_number": yes.cast(pa.float64()),
        }
