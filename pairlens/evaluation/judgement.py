"""A model's scores set against labels: figures, the cosine's beside them, and the worst rows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pairlens.evaluation.measures import Measure, graded, intervals, on_scale, yes_or_no
from pairlens.ragged import Array


@dataclass(frozen=True)
class Judgement:
    """Of the rows that are ok and labelled. `scores` come from the result column `measured`.

    `baseline` is the bare cosine, or for a check's `support` the share of words that overlap.
    """

    measured: str
    scores: Array
    baseline: Array
    gold: Array
    binary: bool

    @classmethod
    def of(cls, columns: Mapping[str, Array], gold: Array, binary: bool) -> Judgement:
        """A user's model is judged by its own output, if that is for this kind of label."""
        if "support" in columns:
            scores, overlap = columns["support"], columns["word_overlap"]
            low, span = (0, 1) if binary else (gold.min(), np.ptp(gold))
            return cls("support", low + span * scores, low + span * overlap, gold, binary)
        own = "probability" if binary else "predicted_label"
        measured = own if own in columns else "similarity"
        scores, cosine = columns[measured].astype(float), columns["cosine"].astype(float)
        if not binary:
            scores = scores if measured == own else on_scale(scores, gold)
            cosine = on_scale(5 * np.maximum(cosine, 0), gold)
        return cls(measured, scores, cosine, gold, binary)

    @property
    def measure(self) -> Measure:
        return yes_or_no if self.binary else graded

    def figures(self) -> dict[str, Any]:
        ours, baseline = (
            self.measure(values, self.gold)
            | {"intervals": intervals(self.measure, values, self.gold)}
            for values in (self.scores, self.baseline)
        )
        return ours | {"word_overlap" if self.measured == "support" else "cosine": baseline}

    def worst(self, count: int) -> Array:
        """The rows furthest from their label, or furthest on the wrong side of the threshold."""
        off = np.abs(self.scores - self.gold)
        if self.binary:
            past = self.scores - yes_or_no(self.scores, self.gold)["threshold"]
            off = np.where((past >= 0) != self.gold, np.abs(past) + 1, 0)
        return np.argsort(-off, kind="stable")[: min(count, np.count_nonzero(off))]
