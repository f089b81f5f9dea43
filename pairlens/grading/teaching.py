"""A teacher's marks correct the estimate of each point. The fewer they are, the less they move it.

All marks together show how lenient the teacher is. Those for one point then correct the answers
that are like them. A point that earned nothing says that an answer is wrong, and not that the
teacher is strict, so it lowers only the answers that are nearer to it than to any right one.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit, logit, ndtr

from pairlens.grading.feedback import Point
from pairlens.grading.memory import Memory
from pairlens.linear import logistic, ridge
from pairlens.ragged import Array

Columns = Mapping[str, Array]
# The shipped grader counts as much as so many marks: for its leniency, and for its errors.
_PRIOR_MARKS, _PRIOR_ERRORS = 2.5, 10
_RIDGE = 0.7
# With no marks to go by: the usual distance from a teacher's mark, and the chance that a teacher
# gives something for any attempt, where the key does not spell out its points.
_SPREAD, _GENEROUS = 0.33, 0.6
# A wrong answer starts to lower another at the first nearness, and does so fully at the second.
_LIKE = (0.45, 0.85)


def point_marks(points: Sequence[Point], share: float) -> list[float]:
    """What a teacher's `share` of an answer's worth gives each point. The likeliest earn first."""
    left, found = share * len(points), [np.nan] * len(points)
    if np.isnan(share):
        return found
    for at in sorted(range(len(points)), key=lambda at: -points[at].share):
        found[at] = round(min(left, 1), 6)
        left -= min(left, 1)
    return found


def _lenient(share: Array, coverage: Array) -> Array:
    """The ways in which a teacher's marks may differ from these in all questions alike."""
    within = np.clip(share, 0, 1)
    return np.column_stack(
        [1 - within, 2 * within * (1 - within), np.ones(len(share)) / 2, coverage - within]
    )


def _chance_right(share: Array, step: Array, spread: float) -> Array:
    """That the teacher's mark is within half a step, or a tenth of the points if that is more."""
    mark, reach = np.round(np.clip(share, 0, 1) / step) * step, np.maximum(step / 2, 0.1)
    low, high = (
        np.where(mark <= reach, -np.inf, mark - reach),
        np.where(mark >= 1 - reach, np.inf, mark + reach),
    )
    return np.asarray(
        np.clip(ndtr((high - share) / spread) - ndtr((low - share) / spread), 0.02, 0.94)
    )


def _rows(columns: Columns, chosen: Array) -> dict[str, Array]:
    return {name: values[chosen] for name, values in columns.items()}


def _lowered(texts: Columns, share: Array, taught: Array) -> Array:
    """What each loses of the share that its nearest marked answer wrongly had."""
    known = ~np.isnan(taught)
    keys = np.unique(texts["question"], return_index=True)[1]
    marked = {
        name: np.concatenate([texts[name][known], texts.get(f"key_{name}", texts[name])[keys]])
        for name in ("question", "reference", "text", "words", "vector")
    }
    wrongly = np.append(np.clip(share, 0, 1)[known] * (taught[known] == 0), np.zeros(len(keys)))
    recalled = Memory.fit(marked, wrongly, wrongly[:, None])[0].recall(texts)
    return np.asarray(wrongly[recalled.nearest] * np.interp(recalled.nearness, _LIKE, (0, 1)))


def corrected(points: Columns, taught: Array) -> tuple[Array, Array]:
    """Each point's share, and the chance that it is right. `taught` is NaN where it has no mark.

    `points` has `credit`, the `step` between marks, and the `question` that names the point. Only
    a `divisible` one gains by leniency. It may be its key's `only` one. It has the answer's `words`
    and `vector`, and the point's own as `key_words` and `key_vector`.
    """
    credit, step, known = points["credit"], points["step"], ~np.isnan(taught)
    if not known.any():
        is_low = (np.clip(credit, 0, 1) < step / 2) * points["divisible"] * points["only"]
        return credit, _chance_right(credit, step, _SPREAD) * (1 - _GENEROUS * is_low)
    # Past the ends of the scale, a credit only says how sure it is.
    share = np.clip(credit, 0, 1) + 0.2 * np.clip(credit - np.clip(credit, 0, 1), -1, 1)
    texts = {**points, "reference": points["question"], "text": points["words"]}
    ways, earning = (
        _lenient(share, points["coverage"]) * points["divisible"][:, None],
        known & (taught > 0),
    )
    # A wrong answer speaks against leniency, and for no strictness.
    is_generous = (taught == 0)[:, None] * np.array([1, 0, 0, 0]) + earning[:, None]
    gaps = np.where(earning, taught - share, 0)[known]
    leniency = ridge((ways * is_generous)[known], gaps, _PRIOR_MARKS, intercept=False)
    share = share + leniency.predict(ways)
    # Nor does the memory learn from a wrong answer more than not to raise those like it.
    gaps = np.where(earning, taught - share, 0)[known, None]
    memory, left_out = Memory.fit(_rows(texts, known), taught[known], gaps, _RIDGE)
    unseen = share[known] + left_out.correction[:, 0]
    share = share + memory.recall(texts).correction[:, 0]
    share = share - _lowered(texts, share, taught)
    return share, _calibrated(share, step, unseen, taught[known], step[known])


def _calibrated(share: Array, step: Array, unseen: Array, gold: Array, their_step: Array) -> Array:
    """By how near the `unseen` estimates came to the teacher's marks."""
    errors = np.sum((np.clip(unseen, 0, 1) - gold) ** 2)
    spread = float(np.sqrt((errors + _PRIOR_ERRORS * _SPREAD**2) / (len(gold) + _PRIOR_ERRORS)))
    rounded = np.round(np.clip(unseen, 0, 1) / their_step) * their_step
    is_right = np.abs(rounded - gold) <= np.maximum(their_step / 2, 0.1) + 1e-9
    odds = logit(_chance_right(unseen, their_step, spread))
    fit = logistic(np.ones((len(odds), 1)), is_right, 1, offset=odds, intercept=False)
    shift = np.clip(fit.weights[0], -3, 3)
    return np.asarray(np.minimum(expit(logit(_chance_right(share, step, spread)) + shift), 0.94))
