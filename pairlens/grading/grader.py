"""A user's trained model: a linear one, its memory of graded answers, calibration and guards."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np

from pairlens.grading import memory as remembering
from pairlens.grading.guards import Guard
from pairlens.grading.mark_ranges import ranges_of
from pairlens.grading.memory import Memory, Recalled
from pairlens.models.gmm import stacked
from pairlens.ragged import Array, project
from pairlens.records import Folder

PART = "grader.json"
# The columns of an answer that are not features.
DESCRIPTIVE = ("text", "words", "vector", "question", "reference", "guard")
# A negated or swapped answer gets at most this share of a scale.
_GUARDED_SHARE = 0.3
# An answer that is this near to a graded one is on the topic, whatever the reference says.
_RELATED_NEARNESS = 0.6
# The confidence in the teacher's own grade, and in that of a plain non-answer.
_SURE = 0.95


@dataclass(frozen=True)
class Grades:
    """`label` is a number, or the position of a class. `probability` is that of class 1."""

    label: Array
    confidence: Array
    probability: Array
    nearest: Array
    guard: Array


@dataclass(frozen=True)
class Grader:
    """With `classes`, `scale` lists them; for yes and no there is a `threshold` too. Otherwise it
    is the least and the greatest label, and a grade within `tolerance` of a label counts as right.

    `ranges` hold the features to what training saw. `weights` has a row for each feature, and a
    last one of intercepts. `calibration` has such rows for answers to a `new` question and to a
    `known` one. `worst` and `best` are labels.

    Questions may be worth different points: `mark_ranges` has the marks seen for each. The linear
    model and the memory work on the whole scale, and `marks` takes that to the question's own.
    """

    scale: list[Any]
    classes: bool
    ranges: dict[str, list[float]]
    weights: list[list[float]]
    worst: float
    best: float
    tolerance: float
    calibration: dict[str, list[list[float]]]
    threshold: float | None = None
    memory: Memory | None = None
    mark_ranges: dict[str, list[float]] = field(default_factory=dict)

    @classmethod
    def load(cls, folder: Folder) -> Grader:
        values = json.loads((folder / PART).read_bytes())
        remembers = values.pop("remembers")
        return cls(**values, memory=Memory.read(folder / remembering.PART) if remembers else None)

    def save(self, folder: Path) -> None:
        values = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "memory"}
        values["remembers"] = bool(self.memory)
        (folder / PART).write_text(json.dumps(values), encoding="utf-8")
        if self.memory:
            self.memory.save(folder)

    def general(self, answers: Mapping[str, Array]) -> Array:
        """The linear model's outputs: one for a number or a yes, else one for each class."""
        rows = np.clip(stacked(answers, list(self.ranges)), *np.array([*self.ranges.values()]).T)
        return _affine(rows, self.weights)

    def worth(self, answers: Mapping[str, Array]) -> Array:
        """For each answer, the share of the scale that its question's best mark reaches."""
        if not self.mark_ranges:
            return np.ones(len(answers["guard"]))
        least, greatest = ranges_of(answers, self.mark_ranges, self.scale)
        top = greatest if self.best > self.worst else least
        return np.asarray((top - self.worst) / (self.best - self.worst))

    def is_best(self, labels: Array, worth: Array) -> Array:
        """Whether these count as full marks, for questions of that `worth`."""
        top = self.worst + worth * (self.best - self.worst)
        return np.asarray((np.abs(labels - top) <= worth * self.tolerance) & (worth > 0))

    def marks(self, answers: Mapping[str, Array], general: Array, recalled: Recalled) -> Array:
        """Numbers within the range of each answer's question, before any guard."""
        on_scale = (general + recalled.correction)[:, 0]
        own = self.worst + self.worth(answers) * (on_scale - self.worst)
        return np.asarray(np.clip(own, *ranges_of(answers, self.mark_ranges, self.scale)))

    def calibration_inputs(self, general: Array, recalled: Recalled) -> Array:
        if self.classes:
            return np.hstack([general, recalled.correction])
        low, high = self.scale
        share = np.clip((general + recalled.correction - low) / (high - low), 0, 1)
        return np.column_stack([share, share**2, share**3, recalled.nearness])

    def grade(self, answers: Mapping[str, Array]) -> Grades:
        general, count = self.general(answers), len(answers["guard"])
        recalled = self.memory.recall(answers) if self.memory else nothing_recalled(general)
        chances, nearest = self.chances(general, recalled), recalled.nearest
        guard, graded = self._guards(answers, recalled)
        junk, guarded = (guard > 0) & (guard <= Guard.WORD_LIST), guard > 0
        if not self.classes:
            label = self.marks(answers, general, recalled)
            span = self.worth(answers) * (self.best - self.worst)
            most = self.worst + np.where(junk, 0, _GUARDED_SHARE * span)
            capped = guarded & ((label - most) * (self.best - self.worst) > 0)
            sure = ~np.isnan(graded) | np.isin(guard, (Guard.NO_ANSWER, Guard.COPIED_QUESTION))
            confidence = np.where(sure, _SURE, chances[:, 1] * np.where(capped, 0.5, 1))
            label = np.where(np.isnan(graded), np.where(capped, most, label), graded)
            return Grades(label, confidence, chances[:, 1], nearest, guard)
        best, before = int(self.best), chances.copy()
        chances[guarded, best] = 0.01 * (1 - chances[guarded, best])
        chances[:, int(self.worst)] += 1e-3 * guarded + junk
        chances /= chances.sum(axis=1, keepdims=True)
        known = np.flatnonzero(~np.isnan(graded))
        chances[known] *= 1 - _SURE
        chances[known, graded[known].astype(int)] += _SURE
        label = chances.argmax(axis=1)
        if self.threshold is not None:
            label = (chances[:, 1].round(3) >= self.threshold).astype(int)
        # Where a guard overrules the model, either may be right.
        doubt = before[:, best] / 2 * (guard > Guard.COPIED_QUESTION)
        confidence = chances[np.arange(count), label] * (1 - doubt)
        return Grades(label, confidence, chances[:, 1], nearest, guard)

    def chances(self, general: Array, recalled: Recalled) -> Array:
        """Of each class; or for a number, that its grade is wrong and that it is right."""
        inputs = self.calibration_inputs(general, recalled)
        new, known = (_affine(inputs, self.calibration[kind]) for kind in ("new", "known"))
        logits = np.where(recalled.nearest[:, None] < 0, new, known)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def _guards(self, answers: Mapping[str, Array], recalled: Recalled) -> tuple[Array, Array]:
        """Each answer's guard, and the last label that the teacher gave to its very words."""
        nearest, nearness = recalled.nearest, recalled.nearness
        guard, graded = answers["guard"].copy(), np.full(len(nearest), np.nan)
        for at in np.flatnonzero(nearest >= 0) if self.memory else ():
            assert self.memory
            rows, words = self.memory.rows_beside(nearest[at]), answers["words"][at]
            theirs, gold = (self.memory.answers[name][rows] for name in ("words", "gold"))
            if (same := theirs == words).any():
                guard[at], graded[at] = Guard.NONE, gold[same][-1]
            elif guard[at] == Guard.UNRELATED and nearness[at] > _RELATED_NEARNESS:
                guard[at] = Guard.NONE
        return guard, graded


def nothing_recalled(general: Array) -> Recalled:
    return Recalled(np.zeros_like(general), np.full(len(general), -1), np.zeros(len(general)))


def _affine(rows: Array, weights: list[list[float]]) -> Array:
    matrix = np.array(weights)
    return np.asarray(project(rows.astype(float), matrix[:-1]) + matrix[-1])
