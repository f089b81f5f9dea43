"""A quiz as it is graded: its questions, and each pupil's answers with their marks."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import NamedTuple

from pairlens.duplicates.passages import fingerprint
from pairlens.grading.formulas import differs_in_case

_BLANK = re.compile(r"[\s.?–—-]*")
# Up to so many points, a question is marked in halves.
_HALVES_UP_TO = 10


class Question(NamedTuple):
    """`accepted` are the key's answers, of which a pupil needs one."""

    text: str
    accepted: tuple[str, ...]
    points: float


@dataclass(frozen=True)
class Answer:
    """`row` counts the pupils from 0, and `number` the quiz's columns of answers from 1.

    In Moodle, pupils may get different questions under one number.
    """

    row: int
    number: int
    question: Question
    text: str

    @property
    def is_blank(self) -> bool:
        return bool(_BLANK.fullmatch(self.text))

    @property
    def identity(self) -> tuple[Question, str]:
        """What equal answers share."""
        is_other = any(differs_in_case(self.text, key) for key in self.question.accepted)
        return self.question, self.text.strip() if is_other else fingerprint(self.text)


class Mark(NamedTuple):
    """`mark` is None if the answer could not be read. `marked_by` is `teacher` or `model`."""

    mark: float | None
    confidence: float
    feedback: str
    marked_by: str = "model"


def step_of(points: float, given: list[float]) -> float:
    """The usual step between marks, or a finer one if the teacher's `given` marks have it."""
    usual = 1.0 if points > _HALVES_UP_TO else 0.5
    if points < 1 or points % usual:
        usual = 0.5 if points > 1 and not points % 0.5 else points / 2
    return 0.25 if usual == 0.5 and any(mark % 0.5 == 0.25 for mark in given) else usual


def in_steps(share: float, points: float, step: float) -> float:
    return round(min(math.floor(share * points / step + 0.5) * step, points), 6)
