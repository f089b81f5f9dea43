"""How well scores agree with a user's labels."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pairlens.ragged import Array

Figures = dict[str, float]
Measure = Callable[[Array, Array], Figures]
RESAMPLES = 1000
# Fewer resamples of a large file keep the work under this many rows.
_MOST_RESAMPLED = 20_000_000


def _ranks(values: Array) -> Array:
    """From 1. Equal values share their mean rank."""
    _, number, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts - 1) / 2)[number])


def _pearson(x: Array, y: Array) -> float:
    return float(np.corrcoef(x, y)[0, 1]) if np.ptp(x) and np.ptp(y) else 0.0


def graded(scores: Array, gold: Array) -> Figures:
    """For labels on a scale. A correlation with a constant is 0."""
    return {
        "pearson": _pearson(scores, gold),
        "spearman": _pearson(_ranks(scores), _ranks(gold)),
        "rmse": float(np.sqrt(np.mean((scores - gold) ** 2))),
    }


def classified(predicted: Array, gold: Array) -> Figures:
    """For classes, by their numbers. Macro F1 is the mean F1 of the classes that occur."""
    right, classes = predicted == gold, np.unique([gold, predicted])
    f1 = [2 * right[gold == n].sum() / np.sum([gold == n, predicted == n]) for n in classes]
    return {"accuracy": float(right.mean()), "macro_f1": float(np.mean(f1))}


def tolerance_of(gold: Array) -> float:
    """How near a grade must be to count as right: half a step, or a tenth of the scale."""
    return float(max(np.median(np.diff(np.unique(gold))) / 2, np.ptp(gold) / 10))


def is_right(predicted: Array, gold: Array, tolerance: float) -> Array:
    return np.asarray(np.abs(predicted - gold) <= tolerance + 1e-9)


def review_curve(right: Array, confidence: Array) -> list[Figures]:
    """The `accuracy` and mean `confidence` of the rest, once the least sure `share` is reviewed."""
    order = np.argsort(confidence, kind="stable")
    rests = {share: order[int(share * len(order)) :] for share in (0, 0.1, 0.2, 0.3)}
    return [
        {"share": s, "accuracy": float(right[r].mean()), "confidence": float(confidence[r].mean())}
        for s, r in rests.items()
    ]


def set_aside_curve(right: Array, doubt: Array) -> tuple[Array, Array]:
    """Rising shares of the most doubtful rows, and the accuracy of the rest. Ties go together."""
    _, number = np.unique(doubt, return_inverse=True)
    kept, kept_right = (np.bincount(number, w).cumsum()[::-1] for w in (None, right))
    return 1 - kept / len(right), kept_right / kept


def threshold_curve(scores: Array, gold: Array) -> dict[str, Array]:
    """Precision, recall and F1 where a score at or above each threshold means yes."""
    thresholds, number = np.unique(scores, return_inverse=True)
    said, right = (np.bincount(number, w)[::-1].cumsum()[::-1] for w in (None, gold))
    return {
        "threshold": thresholds,
        "precision": right / said,
        "recall": right / gold.sum(),
        "f1": 2 * right / (said + gold.sum()),
    }


def yes_or_no(scores: Array, gold: Array) -> Figures:
    """For labels of 1 and 0. `f1` is at the best `threshold`."""
    yes, curve = gold.sum(), threshold_curve(scores, gold)
    best = int(np.argmax(curve["f1"]))
    auc = (_ranks(scores)[gold == 1].sum() - yes * (yes + 1) / 2) / (yes * (len(gold) - yes))
    return {"auc": float(auc), **{name: float(curve[name][best]) for name in ("f1", "threshold")}}


def balanced_threshold(scores: Array, gold: Array) -> float:
    """The one with the best mean F1 of yes and of no. F1 alone would say yes to nearly all."""
    curve, yes = threshold_curve(scores, gold), gold.sum()
    right = curve["recall"] * yes
    wrong = (len(gold) - np.searchsorted(np.sort(scores), curve["threshold"]) - right) + yes - right
    right_no = len(gold) - wrong - right
    of_no = 2 * right_no / np.maximum(2 * right_no + wrong, 1)
    return float(curve["threshold"][np.argmax(curve["f1"] + of_no)])


def decisions(scores: Array, gold: Array, threshold: float) -> Figures:
    """The shares of the yes rows and of the no rows that this threshold gets right."""
    right = (scores >= threshold) == gold
    shares = {"yes_right": right[gold == 1].mean(), "no_right": right[gold == 0].mean()}
    return {"threshold": threshold} | {name: float(share) for name, share in shares.items()}


def decisions_curve(scores: Array, yes: Array) -> dict[str, Array]:
    """The same at each threshold, and the mean of the two shares: the `balanced` accuracy."""
    thresholds = np.unique(scores)
    yes_wrong, no_right = (
        np.searchsorted(np.sort(own), thresholds) / len(own) for own in (scores[yes], scores[~yes])
    )
    shares = {"yes_right": 1 - yes_wrong, "no_right": no_right}
    return {"threshold": thresholds, **shares, "balanced": (1 - yes_wrong + no_right) / 2}


def intervals(measure: Measure, scores: Array, gold: Array) -> dict[str, list[float]]:
    """The middle 95% of each figure over seeded bootstrap samples of the rows."""
    random, found = np.random.default_rng(0), []
    for _ in range(max(100, min(RESAMPLES, _MOST_RESAMPLED // len(gold)))):
        rows = random.integers(len(gold), size=len(gold))
        if np.ptp(gold[rows]):
            found.append(measure(scores[rows], gold[rows]))
    return {
        name: np.percentile([figures[name] for figures in found], [2.5, 97.5]).tolist()
        for name in found[0]
    }


def on_scale(similarity: Array, gold: Array) -> Array:
    """A similarity as a label: as it is if the labels may be 0 to 5, else over their range."""
    if gold.min() >= 0 and 1 < gold.max() <= 5:
        return similarity
    return np.asarray(gold.min() + similarity / 5 * np.ptp(gold))


class Figure(NamedTuple):
    model: str
    dataset: str
    metric: str
    ours: float
    published: float | None = None


def pass_or_fail(scores: Array, gold: Array, threshold: float) -> Figures:
    """For labels of 1 and 0, at a fixed threshold. Balanced accuracy weighs both labels alike."""
    right = (scores >= threshold) == gold
    return {
        "auc": yes_or_no(scores, gold)["auc"],
        "accuracy": float(right.mean()),
        "balanced_accuracy": float(right[gold == 1].mean() + right[gold == 0].mean()) / 2,
    }


def without_unsure(right: Array, unsure: Array, margins: Array) -> dict[str, Any]:
    """The baseline `margin_accuracy` sets aside as many rows, those closest to the threshold."""
    by_margin = np.interp(unsure.mean(), *set_aside_curve(right, -np.abs(margins).round(6)))
    return {
        "unsure": int(unsure.sum()),
        "unsure_share": float(unsure.mean()),
        "sure_accuracy": None if unsure.all() else float(right[~unsure].mean()),
        "margin_accuracy": None if unsure.all() else float(by_margin),
    }
