"""What became of each point of a key. A mark is their sum, and feedback lists exactly those."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from pairlens.grading.guards import Guard
from pairlens.grading.quiz import in_steps
from pairlens.similarity.alignment.explanation import quoted

RIGHT = "This says what is expected."
SURPLUS = "This names more than is asked for."
OF_GUARD = {
    Guard.NO_ANSWER: "This does not attempt the question.",
    Guard.COPIED_QUESTION: "This only repeats the question.",
    Guard.UNRELATED: "This is not about the question.",
    Guard.SWAPPED: "This has two things the wrong way round.",
}
_MOST_CHARACTERS = 400
# One of several points is made from this estimate on, and partly made from this.
MADE, _PARTLY = 0.7, 0.5
# A key's only point earns its estimate from this on. Less comes of shared words alone.
_LEAST_EARNING = 0.2
# A pupil is told that a point is missing, or denied, only if that is beyond much doubt.
_SURELY_MISSING, SURELY_DENIED = 0.15, 0.7


class Outcome(StrEnum):
    """Each value heads its points in the feedback. The last three earn nothing."""

    MADE = "Right"
    PARTLY = "Partly credited"
    DENIED = "Contradicts"
    MISSING = "Missing"
    DOUBTED = "Not credited"


class Point(NamedTuple):
    """`share` is of the point's worth. As an estimate, it may pass 0 or 1.

    `sure` is the chance that it is right, if it is no estimate. A teacher's marks correct only
    estimates. A point that is not `divisible`, such as a term, earns all or nothing.
    `coverage` is the share of its words that the answer has, or has others for. `judged` is the
    tuned judge's chance that it is made, whatever the words say.
    """

    text: str
    share: float
    sure: float | None = None
    is_denied: bool = False
    divisible: bool = True
    coverage: float = 0
    judged: float = 1


def _outcome(point: Point, earned: float) -> Outcome:
    if earned:
        return Outcome.MADE if earned == 1 else Outcome.PARTLY
    if point.is_denied:
        return Outcome.DENIED
    return Outcome.MISSING if point.share < _SURELY_MISSING else Outcome.DOUBTED


def _earned(point: Point) -> float:
    return 1 if point.share >= MADE else 0.5 * (point.share >= _PARTLY and point.divisible)


def marked(
    points: Sequence[Point], surplus: int, worth: float, step: float
) -> tuple[float, list[Outcome]]:
    """Each `surplus` item of a list counts as a point that is missing.

    Rounding gives full marks only if all points are made, and none only if none earns anything.
    """
    earned = [*map(_earned, points)]
    if len(points) == 1 and points[0].divisible:
        estimate = min(points[0].share, 1) if points[0].share >= _LEAST_EARNING else 0
        earned = [in_steps(float(estimate), worth, step) / worth]
    share = sum(earned) / (len(points) + surplus)
    mark = in_steps(share, worth, step)
    if 0 < share < 1:
        mark = min(max(mark, step), worth - step)
    return mark, [*map(_outcome, points, earned)]


def outcomes_for(points: Sequence[Point], share: float | None, is_best: bool) -> list[Outcome]:
    """Those that agree with a label: a `share` of a scale, or else a class."""
    if is_best:
        return [Outcome.MADE] * len(points)
    earned = [*map(_earned, points)] if share is None or share > 0 else [0.0] * len(points)
    if min(earned) == 1:
        weakest = int(np.argmin([point.share for point in points]))
        earned[weakest] = 0.5 if share else 0
    if share and share >= _PARTLY and not any(earned):
        earned[int(np.argmax([point.share for point in points]))] = 0.5
    return [*map(_outcome, points, earned)]


def expected(reference: str) -> str:
    return f"The expected answer is {quoted(reference, _MOST_CHARACTERS)}"


def feedback(points: Sequence[Point], outcomes: Sequence[Outcome], remark: str = "") -> str:
    """Quotes each point whole, under its outcome."""
    if all(own is Outcome.MADE for own in outcomes) and remark != SURPLUS:
        return RIGHT
    quotes: dict[Outcome, list[str]] = {outcome: [] for outcome in Outcome}
    for point, outcome in zip(points, outcomes, strict=True):
        quotes[outcome].append(quoted(point.text.rstrip("."), _MOST_CHARACTERS))
    parts = [f"{heading}: {', '.join(own)}." for heading, own in quotes.items() if own]
    return " ".join([*parts, remark] if remark == SURPLUS else [remark, *parts]).strip()
