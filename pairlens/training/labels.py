"""Learns a user's labels on top of a model's similarity and features."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pairlens.errors import InputError
from pairlens.evaluation.judgement import Judgement
from pairlens.evaluation.measures import (
    Figures,
    balanced_threshold,
    classified,
    decisions,
    is_right,
    review_curve,
    tolerance_of,
)
from pairlens.grading.grader import DESCRIPTIVE, Grader, nothing_recalled
from pairlens.grading.mark_ranges import seen_ranges
from pairlens.grading.memory import Memory, Recalled
from pairlens.linear import multinomial, out_of_fold
from pairlens.ragged import Array
from pairlens.records import FLAGS
from pairlens.training.fitting import Columns, rows_of
from pairlens.training.general import CONTRADICTING, general_model

LEAST_ROWS, LEAST_GROUPS, LEAST_OF_EACH = 20, 3, 3
LEAST_GAIN = 0.005
# With fewer questions, the general model's strength is chosen in the user's own folds.
_LEAST_QUESTIONS = 5
# What `dedupe` reaches without a trained model.
_PRECISION = 0.85


@dataclass(frozen=True)
class Labels:
    """What kind of label is learnt. `words` are the classes, or the user's for no and yes."""

    words: list[Any] | None
    yes_or_no: bool


@dataclass(frozen=True)
class Learnt:
    """The figures are of predictions for rows that the fit had not seen."""

    grader: Grader
    trained: Figures
    untrained: Figures
    cosine: Figures
    in_use: Figures
    review: list[Figures]
    helped: bool
    duplicates: dict[str, Any] | None


def check_rows(gold: Array, groups: Array, classes: bool) -> None:
    if len(gold) < LEAST_ROWS:
        raise InputError(
            f"Training needs at least {LEAST_ROWS} labelled rows that can be scored, and there "
            f"are {len(gold)}. Label more; 200 or so make a difference."
        )
    if len(set(groups)) < LEAST_GROUPS:
        raise InputError(
            f"--group needs at least {LEAST_GROUPS} groups. Add some, or leave it out."
        )
    if not np.ptp(gold) or (classes and np.sort(np.bincount(gold.astype(int)))[-2] < LEAST_OF_EACH):
        raise InputError(
            f"Nearly all rows have the same label. Add at least {LEAST_OF_EACH} with another."
        )


def _softmax_weights(inputs: Array, gold: Array, count: int) -> list[list[float]]:
    """Multinomial logistic regression. A class that these rows lack gets almost no chance."""
    weights, present = np.zeros((inputs.shape[1] + 1, count)), np.unique(gold).astype(int)
    weights[-1] = np.where(np.isin(np.arange(count), present), 0, -6)
    if len(present) > 1:
        weights[:, present] = np.vstack(multinomial(inputs, gold, 0.025))
    return list(weights.tolist())


def fit(answers: Columns, gold: Array, groups: Array, labels: Labels, names: list[str]) -> Grader:
    """A grader of these features. Calibration and threshold come from out-of-fold predictions."""
    words, similarity = labels.words, answers["similarity"]
    several = words is not None and not labels.yes_or_no
    ends = np.unique(gold) if words else np.array([gold.min(), gold.max()])
    if words:  # The best class is the one that covers most of its reference.
        ends = ends[np.argsort([answers["b_cover_blend"][gold == end].mean() for end in ends])]
    elif np.cov(similarity, gold)[0, 1] < 0:
        ends = ends[::-1]
    scale, tolerance = words or sorted(ends.tolist()), 0 if words else tolerance_of(gold)
    worst, best = float(ends[0]), float(ends[-1])
    marks = {} if words else seen_ranges(answers, gold, worst)
    grader = Grader(scale, bool(words), {}, [], worst, best, tolerance, {}, mark_ranges=marks)
    targets = np.eye(len(words or ()))[gold.astype(int)] if several else gold[:, None]
    if not words:  # Full marks for any question are learnt as the best of the scale.
        targets = worst + (targets - worst) / np.maximum(grader.worth(answers), 1e-9)[:, None]
    by_question = len(set(answers["question"])) >= _LEAST_QUESTIONS
    folds = answers["question"].astype(str) if by_question else groups
    unseen, weights, ranges = general_model(answers, names, targets, folds)
    grader = replace(grader, ranges=ranges, weights=weights.tolist())

    def calibration(general: Array, recalled: Recalled) -> list[list[float]]:
        outcome = gold
        if not words:
            outcome = is_right(grader.marks(answers, general, recalled), gold, tolerance)
        inputs = grader.calibration_inputs(general, recalled)
        return _softmax_weights(inputs, outcome, len(scale))

    general, recalled = unseen, nothing_recalled(unseen)
    new = known = calibration(general, recalled)
    if any(answers["question"]) and not {"a_echo", "credit"}.isdisjoint(names):
        if by_question:  # Those folds held whole questions out, and the memory is of known ones.
            general = general_model(answers, names, targets, groups).unseen
        memory, recalled = Memory.fit(answers, gold, targets - general)
        grader, known = replace(grader, memory=memory), calibration(general, recalled)
    grader = replace(grader, calibration={"new": new, "known": known})
    if not labels.yes_or_no or not np.ptp(gold):
        return replace(grader, threshold=0.5) if labels.yes_or_no else grader
    probability = grader.chances(general, recalled)[:, 1].round(3)
    threshold = balanced_threshold(probability, gold)
    # Halfway to the next row down: the same decisions here, and some room for other rows.
    below = probability[probability < threshold].max(initial=0)
    threshold = round(float(threshold + below) / 2 + 4e-4, 3)
    return replace(grader, threshold=min(max(threshold, 0.05), 0.95))


def _cross_validated(
    answers: Columns, gold: Array, groups: Array, labels: Labels, names: list[str]
) -> Array:
    """Each row's label, confidence and probability, from a grader that has not seen its group."""

    def graded(fitted: Array, held: Array) -> Array:
        if not np.ptp(gold[fitted]):
            return np.tile([gold[fitted][0], 0, gold[fitted][0]], (held.sum(), 1))
        grader = fit(rows_of(answers, fitted), gold[fitted], groups[fitted], labels, names)
        grades = grader.grade(rows_of(answers, held))
        return np.column_stack([grades.label, grades.confidence, grades.probability])

    return out_of_fold(groups, graded).T


def learn(answers: Columns, gold: Array, groups: Array, labels: Labels) -> Learnt:
    words, names = labels.words, [name for name in answers if name not in DESCRIPTIVE]
    check_rows(gold, groups, words is not None)
    label, confidence, probability = _cross_validated(answers, gold, groups, labels, names)
    if words and not labels.yes_or_no:
        unguarded = answers | {"guard": np.zeros_like(answers["guard"])}
        untrained, cosine = (
            classified(_cross_validated(unguarded, gold, groups, labels, [name])[0], gold)
            for name in ("similarity", "cosine")
        )
        trained, main = classified(label, gold), "accuracy"
    else:
        before = Judgement.of(answers, gold, words)
        untrained, cosine = (before.measure(v, gold) for v in (before.scores, before.baseline))
        trained = before.measure(probability if words else label, gold)
        trained |= classified(label, gold) if words else {}
        main = "auc" if words else "pearson"
    if not (helped := trained[main] >= untrained[main] + LEAST_GAIN):
        names = [
            name
            for name in names
            if name in (("credit",) if "credit" in names else ("similarity", *CONTRADICTING))
        ]
        label, confidence, probability = _cross_validated(answers, gold, groups, labels, names)
    grader = fit(answers, gold, groups, labels, names)
    in_use: Figures = {}
    if grader.threshold is not None:
        in_use = decisions(probability, gold, grader.threshold)
    elif not words:
        given = grader.grade(answers).label
        in_use = {"least": float(given.min()), "greatest": float(given.max())}
        in_use["tolerance"] = grader.tolerance
    review = review_curve(is_right(label, gold, grader.tolerance), confidence)
    duplicates = _safe_yes(probability, gold, answers) if labels.yes_or_no else None
    return Learnt(grader, trained, untrained, cosine, in_use, review, helped, duplicates)


def _is_precise(right: int, count: int) -> bool:
    """Whether the lower end of the 80% Wilson interval reaches the precision that is asked."""
    from scipy.stats import binomtest

    return bool(count) and binomtest(right, count).proportion_ci(0.8, "wilson").low >= _PRECISION


def _safe_yes(probability: Array, gold: Array, answers: Columns) -> dict[str, Any] | None:
    """From which chance on a yes is precise enough to drop a row, if there is such a chance.

    `flags` are those that the labels show to part nothing.
    """
    for threshold in np.unique(probability.round(3)).tolist():
        said = probability >= threshold
        if gold[said].sum() >= _PRECISION * said.sum() and _is_precise(
            int(gold[said].sum()), said.sum()
        ):
            flagged = {flag: said & (answers[f"flag_{flag}"] > 0) for flag in FLAGS}
            return {
                "threshold": threshold,
                "precision": round(float(gold[said].mean()), 3),
                "flags": [
                    f for f, own in flagged.items() if _is_precise(int(gold[own].sum()), own.sum())
                ],
            }
    return None
