"""A model's scores set against labels: figures, the cosine's beside them, and the worst rows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pairlens.evaluation.measures import (
    Figures,
    Measure,
    classified,
    decisions_curve,
    graded,
    intervals,
    on_scale,
    yes_or_no,
)
from pairlens.ragged import Array


def advised_threshold(scores: Array, yes: Array) -> float:
    """The one that serves yes and no alike. The best F1 would say yes to nearly all."""
    curve = decisions_curve(scores, yes)
    worse = np.minimum(curve["yes_right"], curve["no_right"])
    return float(curve["threshold"][np.lexsort([curve["balanced"], worse])[-1]])


def _decided(scores: Array, gold: Array) -> Figures:
    """For labels of 1 and 0. `f1` is at the advised `threshold`."""
    threshold = advised_threshold(scores, gold == 1)
    said = scores >= threshold
    f1 = float(2 * gold[said].sum() / (said.sum() + gold.sum()))
    return {"auc": yes_or_no(scores, gold)["auc"], "f1": f1, "threshold": threshold}


@dataclass(frozen=True)
class Judgement:
    """Of the rows that are ok and labelled. `scores` are the result column `measured`, on the
    labels' scale, and `given` is that column as users see it. `words` name the classes.

    `baseline` is the bare cosine; for a check's `support` the share of words that overlap; and for
    classes other than yes and no, the commonest class.
    """

    measured: str
    scores: Array
    given: Array
    baseline: Array
    gold: Array
    words: list[Any] | None

    @classmethod
    def of(cls, columns: Mapping[str, Array], gold: Array, words: list[Any] | None) -> Judgement:
        """A user's model is judged by its own output, if `columns` has that."""
        if "support" in columns:
            scores, overlap = columns["support"], columns["word_overlap"]
            low, span = (0, 1) if words else (gold.min(), np.ptp(gold))
            return cls("support", low + span * scores, scores, low + span * overlap, gold, words)
        measured = next(n for n in ("probability", "predicted_label", "similarity") if n in columns)
        given, baseline = columns[measured].astype(float), columns["cosine"].astype(float)
        scores = given if words or measured != "similarity" else on_scale(given, gold)
        if not words:
            baseline = on_scale(5 * np.maximum(baseline, 0), gold)
        elif measured == "predicted_label":
            baseline = np.full(len(gold), np.bincount(gold.astype(int)).argmax())
        return cls(measured, scores, given, baseline, gold, words)

    @property
    def of_classes(self) -> bool:
        return bool(self.words) and self.measured == "predicted_label"

    @property
    def binary(self) -> bool:
        return bool(self.words) and not self.of_classes

    @property
    def baseline_name(self) -> str:
        name = "word_overlap" if self.measured == "support" else "cosine"
        return "commonest" if self.of_classes else name

    @property
    def measure(self) -> Measure:
        return classified if self.of_classes else _decided if self.binary else graded

    def figures(self) -> dict[str, Any]:
        ours, baseline = (
            self.measure(values, self.gold)
            | {"intervals": intervals(self.measure, values, self.gold)}
            for values in (self.scores, self.baseline)
        )
        return ours | {self.baseline_name: baseline}

    def worst(self, count: int, confidence: Array | None, threshold: float | None) -> Array:
        """The rows furthest from their label or past the threshold, or the surest wrong classes.

        A model without a `threshold` of its own gets the advised one for these rows.
        """
        off = np.abs(self.scores - self.gold)
        if self.of_classes:
            off = (off > 0) * (1 if confidence is None else 1 + confidence)
        elif self.binary:
            if threshold is None:
                threshold = advised_threshold(self.scores, self.gold == 1)
            past = self.scores - threshold
            off = np.where((past >= 0) != self.gold, np.abs(past) + 1, 0)
        return np.argsort(-off, kind="stable")[: min(count, np.count_nonzero(off))]
