"""Learns where the check errs, from answers that its network was not tuned on."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from pairlens.checking import uncertainty
from pairlens.checking.verdict import THRESHOLD
from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import Judged
from pairlens.linear import logistic
from pairlens.models.folder import Model, open_model
from pairlens.stages.stage import Shard
from pairlens.stages.verdict import judged_rows
from pairlens.training import written
from pairlens.training.claims import check_shards, examples, fold_of
from pairlens.training.steps import writes

# These features tell most of what can be told, so the others' weights are held near 0.
_TELLING, _RIDGE, _OTHERS_RIDGE = ("1", "margin", "unexplained", "untuned"), 1, 60
# For each length of answer: the set that its limit is chosen on, and the share that is set aside.
_SET_ASIDE = {"short": ("dev twins", 0.31), "long": ("ragtruth", 0.38)}
_RAGTRUTH_TASKS = ("QA", "Summary", "Data2txt")


class Verdict(NamedTuple):
    features: dict[str, float]
    length: str
    is_wrong: bool


def verdicts(rows: Sequence[Judged], shards: Iterable[tuple[int, Shard]]) -> Iterator[Verdict]:
    """On those of the rows that have claims."""
    for first, shard in shards:
        for row, found in zip(rows[first:], judged_rows(shard), strict=False):
            if (own := found.get("deciding")) and own.claims:
                features = uncertainty.features(own.claims, own.support, THRESHOLD)
                yield Verdict(features, uncertainty.length_of(own.claims), own.passes != row.passed)


def _held_out(model: Model, data: Path) -> dict[str, list[Verdict]]:
    def judged(rows: list[Judged], by: Model = model, against: str = "source") -> list[Verdict]:
        return list(verdicts(rows, check_shards(by, rows, against)))

    given = (own.row for own in examples(model, data) if not own.edited and own.twins < 0)
    unseen, dev = [row for row in given if not fold_of(row)], written.twins("dev")
    twins = [row for own in written.twins("train") for row in own[:2] if not fold_of(row)]
    # English rows on the route of other languages show how an untuned network errs.
    untuned = [row for own in dev[::3] for row in own[:2]]
    untuned += [row for row in unseen if row.group == "QA"]
    return {
        "dev twins": judged([row for own in dev for row in own[:2]]),
        "twins": judged(twins),
        "ragtruth": judged([row for row in unseen if row.group in _RAGTRUTH_TASKS]),
        "others": judged([row for row in unseen if row.group not in _RAGTRUTH_TASKS]),
        "references": judged(datasets.evouna(data, "train")[1::11], against="reference"),
        "untuned": judged(untuned, model.multilingual),
    }


def fit_uncertainty(folder: Path, sets: Mapping[str, Sequence[Verdict]]) -> None:
    given = [own for found in sets.values() for own in found]
    names = sorted({name for own in given for name in own.features})

    def rows(found: Sequence[Verdict]) -> np.ndarray:
        return np.array([[own.features.get(name, 0) for name in names] for own in found])

    # If support were calibrated, the log odds of an error would be minus the margin.
    prior = np.array([-float(name in ("pass margin", "fail margin")) for name in names])
    wrong = np.array([own.is_wrong for own in given], float)
    ridges = np.array([_RIDGE if name.endswith(_TELLING) else _OTHERS_RIDGE for name in names])
    fit, limits = logistic(rows(given), wrong, ridges, prior=prior, intercept=False), {}
    for length, (name, share) in _SET_ASIDE.items():
        chances = expit(fit.predict(rows([own for own in sets[name] if own.length == length])))
        limits[length] = round(float(np.quantile(chances, 1 - share)), 3)
    weights = dict(zip(names, fit.weights.round(4).tolist(), strict=True))
    stored = json.dumps({"limits": limits, "weights": weights}, indent=1)
    (folder / uncertainty.PART).write_text(stored + "\n", encoding="utf-8")


@writes(uncertainty.PART)
def uncertainty_step(folder: Path, data: Path) -> None:
    fit_uncertainty(folder, _held_out(open_model(folder), data))
