"""Fits the shipped grader, on SciEntsBank and Beetle; for other languages, on SAF too."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pairlens.embedding import tuned
from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import Marked
from pairlens.grading import credit
from pairlens.models.folder import MULTILINGUAL, Model, open_model
from pairlens.models.regressor import linear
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
from pairlens.training.points import is_held_out, real_answers, tune_on_points, written_answers
from pairlens.training.steps import writes

# None grows with an answer's mere length.
_SIGNS = dict.fromkeys(
    "similarity b_coverage b_cover_blend b_cover_pull b_unasked_cover b_unasked_same "
    "b_unasked_best a_unasked_best a_makes a_makes_odds".split(),
    1,
) | dict.fromkeys(("a_denies", "b_unasked_gap"), -1)
_RIDGE_PER_ANSWER = 0.03
# These percentiles of the answers without full marks, and of those with them, get 0 and 1.
_NOTHING, _ALL = 15, 60


def has_data(data: Path) -> bool:
    return (data / "semeval2013/scientsbank-train.csv").is_file()


def _features(model: Model, rows: Sequence[Marked]) -> Columns:
    stages, parts = (*FAST.stages, *points.STAGES), []
    stages += unpadded_stages(stages)
    questions, a, b, shares, _ = zip(*rows, strict=True)
    for at in shard_cuts(a, b):
        pairs = number_pairs(a[at], b[at], fixed_router(model), questions=questions[at])
        usable, answers = answers_of(Shard(model, pairs, stages), feature_stages(stages))
        parts.append(answers | {"gold": np.array(shares[at])[usable]})
    return joined_answers(parts)


def fit_credit(folder: Path, answers: Columns) -> None:
    """The log odds of a right answer, stretched so that a partly right one gets a share."""
    gold = answers["gold"]
    weights = signed_logistic(answers, _SIGNS, gold, _RIDGE_PER_ANSWER * len(gold))
    odds = linear(answers, weights)
    low, high = np.percentile(odds[gold < 0.5], _NOTHING), np.percentile(odds[gold == 1], _ALL)
    weights["1"] -= low
    stretched = {name: round(float(weight / (high - low)), 4) for name, weight in weights.items()}
    (folder / credit.PART).write_text(json.dumps(stretched, indent=1) + "\n", encoding="utf-8")


@writes(tuned.POINT_ADAPTERS)
def points_step(folder: Path, data: Path) -> None:
    model = open_model(folder)
    given = real_answers(data), written_answers("train"), model.digest(tuned.ADAPTERS)
    tune_on_points(folder, data, work_folder(model, given))


@writes(credit.PART)
def credit_step(folder: Path, data: Path) -> None:
    """On answers that the judge was not tuned on."""
    rows = [row for row in real_answers(data) if is_held_out(row.question)] + written_answers("dev")
    fit_credit(folder, _features(open_model(folder), rows))


@writes(credit.PART, prefix=MULTILINGUAL)
def multilingual_credit_step(folder: Path, data: Path) -> None:
    rows = real_answers(data)[::12] + datasets.saf(data, "train")[::3]
    with multilingual_parts(folder) as parts:
        fit_credit(parts, _features(open_model(folder).multilingual, rows))
