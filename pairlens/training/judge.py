"""Fits all that gives a claim its risk: the screen, the tuned network, and the judge over both."""

from __future__ import annotations

import hashlib
import json
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pyarrow.parquet as pq
from scipy.optimize import minimize_scalar
from scipy.special import expit

from pairlens.checking import judge, verdict
from pairlens.checking.claims import Kind
from pairlens.embedding import entailment, tuned
from pairlens.evaluation.measures import pass_or_fail
from pairlens.linear import logistic
from pairlens.models.folder import Model, open_model
from pairlens.models.gmm import stacked
from pairlens.ragged import Array, Ragged
from pairlens.stages import derive, entail, evidence, screen
from pairlens.training.claims import Claims, Example, claims_table
from pairlens.training.fitting import SEED, boost, save_trees, signed_logistic

_log = logging.getLogger("pairlens")
_SCREEN_FOLDS, _RIDGE = 2, 20
# Most words are supported, so the trees see only this share of those.
_SUPPORTED_WORDS = 0.25
# The features of the judge over an untuned network, with the sign of their weights.
_UNTUNED = dict.fromkeys(
    "screen not_entailed contradicted far unlike_in_context scattered new_letters missing_number "
    "unmatched_if_translated".split(),
    1,
) | {"translated": 0}
# Those over the tuned network, with the weight that holds until the data says otherwise. Few
# held-out claims have any one doubt.
_TUNED = {"not_entailed": 1, "screen": 0.2, "unlikely_calculation": 0.2}
_TUNED |= dict.fromkeys(("long_answer", "screen_if_long", "not_entailed_if_long"), 0)
_TUNED |= {
    name: 1.5 if "doubts" in name else -0.3 for name in derive.FEATURES if name not in _TUNED
}
_TUNED_RIDGE = 1.5


def _trees(
    rows: Array, gold: Array, weight: Array, fold: Array, path: Path, **settings: Any
) -> Array:
    """Saves trees of all the rows that have a weight, and returns out-of-fold predictions."""

    def fit(used: Array) -> lightgbm.Booster:
        data = lightgbm.Dataset(rows[used], gold[used], weight=weight[used])
        return boost(data, objective="cross_entropy", min_data_in_leaf=40, lambda_l2=10, **settings)

    found, fold = np.zeros(len(rows)), fold % _SCREEN_FOLDS
    for n in range(_SCREEN_FOLDS):
        found[fold == n] = fit((fold != n) & (weight > 0)).predict(rows[fold == n])
    save_trees(fit(weight > 0), path)
    return found


def fit_screen(folder: Path, claims: Claims) -> tuple[Array, Array]:
    """Returns the out-of-fold risks of the claims and of their words."""
    features, gold = claims.described, claims.word_gold
    owner, sampled = (
        features.of_claim.owner,
        np.random.default_rng(SEED).random(len(gold)) < _SUPPORTED_WORDS,
    )
    weight = claims.weight[owner] * ((gold == 1) + (gold == 0) * sampled / _SUPPORTED_WORDS)
    given = features.word_rows(), gold, weight, claims.fold[owner], folder / judge.WORD_TREES
    words = _trees(*given, rounds=200, learning_rate=0.07, num_leaves=24)
    targets = claims.targets(np.maximum(features.of_claim.max(words), 0.01))
    given = (
        features.claim_rows(words),
        targets,
        claims.weight,
        claims.fold,
        folder / judge.CLAIM_TREES,
    )
    return _trees(*given, rounds=200, learning_rate=0.04, num_leaves=16), words


def work_folder(model: Model, given: object) -> Path:
    """Where a run keeps its progress. The name changes with all that the claims depend on."""
    from huggingface_hub.constants import HF_ASSETS_CACHE

    stages = [
        (own.version, *map(model.digest, own.parts)) for own in (evidence.STAGE, derive.STAGE)
    ]
    key = hashlib.sha256(repr((stages, given)).encode()).hexdigest()[:16]
    (found := Path(HF_ASSETS_CACHE, "pairlens", f"tuning-{key}")).mkdir(parents=True, exist_ok=True)
    return found


def fit_judge(folder: Path, given: Sequence[Example]) -> float:
    """Saves the screen, the adapters and the judge. Returns the power that joins a row's risks."""
    from pairlens.training.tuning import tune_entailment  # It needs torch.

    work = work_folder(open_model(folder), given)
    if not (kept := work / "claims.parquet").exists():
        pq.write_table(claims_table(open_model(folder), given), work / "partial")
        (work / "partial").replace(kept)
    claims = Claims(pq.read_table(kept), given, (Kind.STATEMENT, Kind.YES, Kind.NO))
    risks, _ = fit_screen(folder, claims)
    tune_entailment(folder, claims, risks, work)
    # The judge is fitted on the claims that the network has not seen.
    unseen = np.flatnonzero((claims.fold == 0) & screen.is_doubtful(claims.table, risks))
    model, table = open_model(folder), claims.table.take(unseen)
    prompts = entail.prompts_of(model, table, for_tuned=True)
    read = model.load(tuned.TunedEntailment).judge([prompt[:2] for prompt in prompts])
    columns = entail.judge_features(table, read, risks[unseen])
    rows, prior = stacked(columns, list(_TUNED)).astype(float), np.array([*_TUNED.values()], float)
    risks[unseen] = expit(columns["not_entailed"])
    gold, weight = claims.targets(risks)[unseen], claims.weight[unseen]
    fit = logistic(rows, gold, _TUNED_RIDGE, prior=prior, row_weights=weight)
    _save_judge(folder, fit.named(_TUNED))
    risks[unseen] = expit(fit.predict(rows))
    return _power(claims, risks)


def _save_judge(folder: Path, weights: Mapping[str, float]) -> None:
    rounded = {name: round(weight, 4) for name, weight in weights.items()}
    (folder / judge.LINEAR).write_text(json.dumps(rounded, indent=1) + "\n", encoding="utf-8")


def fit_linear_judge(
    folder: Path, model: Model, given: Sequence[Example], shift: float = 0, sharpness: float = 1
) -> None:
    """Over an untuned network. Its weights keep their signs, so they hold in any language."""
    claims = Claims(claims_table(model, given), given, [Kind.STATEMENT])
    risks = np.full(len(claims.table), 0.5)
    if not model.is_multilingual:
        risks = model.load(judge.Screen).risks(claims.described)[0]
    prompts = entail.prompts_of(model, claims.table, for_tuned=False)
    read = model.load(entailment.Entailment).judge([prompt[:2] for prompt in prompts])
    columns = entail.judge_features(claims.table, read, risks)
    gold = claims.targets(expit(columns["not_entailed"] / 2))
    fitted = signed_logistic(columns, _UNTUNED, gold, _RIDGE, claims.weight)
    fitted["1"] += shift
    _save_judge(folder, {name: sharpness * weight for name, weight in fitted.items()})


def _power(claims: Claims, risks: Array) -> float:
    """That under which the labels of the held-out rows are likeliest."""
    of_row = Ragged.groups(claims.row, len(claims.given)).lists()
    rows = [
        n
        for n, own in enumerate(of_row)
        if own and not (claims.fold[own[0]] or claims.given[n].edited)
    ]
    passed, groups, weight = map(
        np.array,
        zip(
            *((e.row.passed, e.row.group, e.weight) for e in map(claims.given.__getitem__, rows)),
            strict=True,
        ),
    )

    def supports(power: float) -> Array:
        joint = np.array(
            [verdict.joint_support((1 - risks[of_row[n]]).tolist(), power) for n in rows]
        )
        return np.asarray(np.clip(joint * ~claims.is_settled[rows], 0.01, 0.99))

    def loss(power: float) -> float:
        return float(-weight @ np.log(np.where(passed, supports(power), 1 - supports(power))))

    power = round(float(minimize_scalar(loss, bounds=(1, 3), method="bounded").x), 3)
    for group in np.unique(groups):
        if 0 < (gold := passed[groups == group]).mean() < 1:
            figures = pass_or_fail(
                supports(power)[groups == group], gold.astype(float), verdict.THRESHOLD
            )
            _log.warning("%d held-out rows of %s: %s", len(gold), group, figures)
    return power
