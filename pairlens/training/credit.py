"""Fits the shipped grader: its judge of points, and the credit over that."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pairlens.embedding import tuned
from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import Marked
from pairlens.grading import credit
from pairlens.linear import minimise
from pairlens.models.folder import MULTILINGUAL, Model, open_model
from pairlens.models.gmm import stacked
from pairlens.models.regressor import linear
from pairlens.ragged import Array
from pairlens.recipes import FAST
from pairlens.stages import points
from pairlens.stages.answers import answers_of, joined_answers, unpadded_stages
from pairlens.stages.languages import fixed_router
from pairlens.stages.pairs import number_pairs, shard_cuts
from pairlens.stages.predict import feature_stages
from pairlens.stages.stage import Shard
from pairlens.training.cards import multilingual_parts
from pairlens.training.fitting import Columns, signed_logistic
from pairlens.training.judge import work_folder
from pairlens.training.points import real_answers, tune_on_points, written_answers
from pairlens.training.steps import writes

# With the sign of their weights. None grows with an answer's mere length.
_OF_WORDS = dict.fromkeys(
    "similarity b_coverage b_cover_blend b_unasked_cover b_unasked_same b_unasked_best "
    "a_unasked_best".split(),
    1,
) | {"b_unasked_gap": -1}
_OF_JUDGE = {"a_makes": 1, "surely_made": 1, "surely_unmade": -1, "a_denies": -1}
_WORDS_RIDGE, _JUDGE_RIDGE = 0.5, 0.02
# Against the correlation with teachers: the weight of errors, and of what right answers lack.
_ERRORS, _LACKING = 0.7, 0.2
_RIDGE_PER_ANSWER = 0.1
# Over an untuned network, these percentiles of the wrong and of the right answers get 0 and 1.
_NOTHING, _ALL = 25, 50


def has_data(data: Path) -> bool:
    return (data / "semeval2013/scientsbank-train.csv").is_file() and (
        data / datasets.MOHLER
    ).is_file()


def _features(model: Model, rows: Sequence[Marked]) -> Columns:
    stages, parts = (*FAST.stages, *points.STAGES), []
    stages += unpadded_stages(stages)
    questions, a, b, shares, _ = zip(*rows, strict=True)
    for at in shard_cuts(a, b):
        pairs = number_pairs(a[at], b[at], fixed_router(model), questions=questions[at])
        usable, answers = answers_of(Shard(model, pairs, stages), feature_stages(stages))
        parts.append(answers | {"gold": np.array(shares[at])[usable]})
    return joined_answers(parts)


def fit_credit(folder: Path, judged: Columns, marked: Columns) -> None:
    """`judged` answers are right, partly right or wrong, and the credit should say the same.

    `marked` ones have teachers' marks. Teachers differ in leniency, so only their order counts.
    """
    signs, both = _OF_WORDS | _OF_JUDGE, joined_answers([judged, marked])
    rows = stacked(credit.credit_features(both), list(signs)).astype(float)
    mean, spread, count = rows.mean(axis=0), rows.std(axis=0), len(judged["gold"])

    def loss(weights: Array) -> float:
        shares = np.clip(0.6 + weights[-1] + (rows - mean) / spread @ weights[:-1], 0, 1)
        ours, theirs = np.split(shares * (both["guard"] == 0), [count])
        errors, lacking = (
            np.mean((ours - judged["gold"]) ** 2),
            1 - ours[judged["gold"] == 1].mean(),
        )
        return float(
            _ERRORS * errors + _LACKING * lacking - np.corrcoef(theirs, marked["gold"])[0, 1]
        )

    ridges = [_WORDS_RIDGE if name in _OF_WORDS else _JUDGE_RIDGE for name in signs]
    *scaled, shift = minimise(loss, np.array([*ridges, 0]), [*signs.values(), 0])
    weights = dict(zip(signs, scaled / spread, strict=True))
    weights["1"] = 0.6 + shift - mean / spread @ scaled
    _save(folder, weights)


def fit_untuned_credit(folder: Path, answers: Columns) -> None:
    """The log odds of a right answer, stretched so that a partly right one gets a share."""
    gold, signs = answers["gold"], _OF_WORDS | {"a_makes": 1, "a_denies": -1}
    weights = signed_logistic(answers, signs, gold, _RIDGE_PER_ANSWER * len(gold))
    odds = linear(answers, weights)
    low, high = np.percentile(odds[gold < 0.5], _NOTHING), np.percentile(odds[gold == 1], _ALL)
    weights["1"] -= low
    _save(folder, {name: weight / (high - low) for name, weight in weights.items()})


def _save(folder: Path, weights: dict[str, float]) -> None:
    rounded = {name: round(float(weight), 4) for name, weight in weights.items()}
    (folder / credit.PART).write_text(json.dumps(rounded, indent=1) + "\n", encoding="utf-8")


@writes(tuned.POINT_ADAPTERS)
def points_step(folder: Path, data: Path) -> None:
    model = open_model(folder)
    given = real_answers(data), written_answers("train"), model.digest(tuned.ADAPTERS)
    tune_on_points(folder, data, work_folder(model, given))


@writes(credit.PART)
def credit_step(folder: Path, data: Path) -> None:
    """On answers that the judge was not tuned on."""
    model = open_model(folder)
    marked = _features(model, datasets.mohler_marks(data, last_assignment=3))
    fit_credit(folder, _features(model, written_answers("dev")), marked)


@writes(credit.PART, prefix=MULTILINGUAL)
def multilingual_credit_step(folder: Path, data: Path) -> None:
    model = open_model(folder).multilingual
    rows = written_answers("dev") + datasets.saf(data, "train")[::8]
    with multilingual_parts(folder) as parts:
        fit_untuned_credit(parts, _features(model, rows))
