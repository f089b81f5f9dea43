"""A teacher's marks correct the shipped grader. The fewer they are, the less they move it.

All marks together show how lenient the teacher is. Those of one question then correct the answers
that are like them. Marks are shares of their questions' points.
"""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from scipy.special import expit, logit, ndtr

from pairlens.grading.memory import Memory
from pairlens.linear import logistic, ridge
from pairlens.ragged import Array

# The shipped grader counts as much as so many marks: for its leniency, and for its errors.
_PRIOR_MARKS, _PRIOR_ERRORS = 1.0, 10
_RIDGE = 1.2
# The usual distance from a teacher's mark, with no marks to go by.
_SPREAD = 0.33


def _lenient(share: Array) -> Array:
    """The ways in which a teacher's marks may differ from these in all questions alike."""
    within = np.clip(share, 0, 1)
    return np.column_stack([1 - within, 2 * within * (1 - within), np.ones(len(share)) / 2])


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


def corrected(answers: Mapping[str, Array], taught: Array) -> tuple[Array, Array]:
    """Each answer's share, and the chance that it is right. `taught` is NaN where it has no mark.

    `answers` has `credit`, `question`, `words`, `vector`, and the `step` between marks.
    """
    credit, step, known = answers["credit"], answers["step"], ~np.isnan(taught)
    if not known.any():
        return credit, _chance_right(credit, step, _SPREAD)
    # Past the ends of the scale, a credit only says how sure it is.
    share = np.clip(credit, 0, 1) + 0.2 * np.clip(credit - np.clip(credit, 0, 1), -1, 1)
    ways, gold = _lenient(share), taught[known]
    leniency = ridge(ways[known], gold - share[known], _PRIOR_MARKS, intercept=False)
    share = share + leniency.predict(ways)
    texts = {**answers, "reference": answers["question"], "text": answers["words"]}
    marked = {name: values[known] for name, values in texts.items()}
    memory, left_out = Memory.fit(marked, gold, (gold - share[known])[:, None], _RIDGE)
    unseen = share[known] + left_out.correction[:, 0]
    share = share + memory.recall(texts).correction[:, 0]

    errors = np.sum((np.clip(unseen, 0, 1) - gold) ** 2)
    spread = float(np.sqrt((errors + _PRIOR_ERRORS * _SPREAD**2) / (len(gold) + _PRIOR_ERRORS)))
    rounded = np.round(np.clip(unseen, 0, 1) / step[known]) * step[known]
    is_right = np.abs(rounded - gold) <= np.maximum(step[known] / 2, 0.1) + 1e-9
    odds = logit(_chance_right(unseen, step[known], spread))
    fit = logistic(np.ones((len(odds), 1)), is_right, 1, offset=odds, intercept=False)
    shift = np.clip(fit.weights[0], -3, 3)
    return share, np.minimum(expit(logit(_chance_right(share, step, spread)) + shift), 0.94)
