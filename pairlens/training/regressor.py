"""Fits the GMM and the regressor of `fast`."""

from __future__ import annotations

import json
from pathlib import Path

import lightgbm
import numpy as np

from pairlens.linear import logistic, out_of_fold, ridge
from pairlens.models import regressor
from pairlens.models.gmm import Mixture, stacked
from pairlens.ragged import Array
from pairlens.training.fitting import Columns, boost, rows_of, save_trees

MIXED = ("cosine matching_lexical matching_top interpretable cover_noun_min cover_verb_min").split()
MIXED += ["length_ratio", "missing_max"]
ORDERED = (
    "crossing order_kept order_turns sense_middle sense_middle_worst sense_top sense_top_worst "
    "moved moved_in_list moved_names moved_adjectives moved_verbs moved_chunks retagged "
    "chunk_strength_max chunks_rel flag_swap"
).split()
# Trees fit best near their training text, and the linear model steadies them away from it.
_LINEAR_SHARE = 0.35


def fit_linear(
    columns: Columns, names: list[str], strength: float | Array, target: str = "gold"
) -> dict[str, float]:
    """Ridge regression on standardised features, as weights for `regressor.linear`."""
    return ridge(stacked(columns, names), columns[target], strength, least_spread=1e-3).named(names)


def with_mixture(columns: Columns, features: list[str], folder: Path) -> Columns:
    """Saves the GMM, and adds its out-of-fold `gmm` to the columns."""
    gold = columns["gold"]

    def expected(fitted: Array, held: Array) -> Array:
        mixture = Mixture.fit(rows_of(columns, fitted), features, gold[fitted])
        return mixture.predict(rows_of(columns, held))["gmm"]

    Mixture.fit(columns, features, gold).save(folder)
    return columns | {"gmm": out_of_fold(np.arange(len(gold)), expected)}


def symmetric(columns: Columns) -> list[str]:
    """The features that a similarity may be learnt from."""
    return [n for n in columns if n[:2] not in ("a_", "b_") and n not in ("gold", "same_text")]


def fit_order(folder: Path, reordered: Columns) -> None:
    """The log odds that a new word order has changed the sense. `gold` is 1 where it has not."""
    weights = logistic(stacked(reordered, ORDERED), 1 - reordered["gold"], 0.05).named(ORDERED)
    (folder / regressor.ORDER).write_text(json.dumps(weights, indent=1), encoding="utf-8")


def fit_regressor(folder: Path, rated: Columns, large: bool = False) -> None:
    """`large` trees suit pairs of several kinds."""
    rated = with_mixture(rated, MIXED, folder)
    names = symmetric(rated)
    weights = {name: _LINEAR_SHARE * w for name, w in fit_linear(rated, names, 100).items()}
    (folder / regressor.LINEAR).write_text(json.dumps(weights, indent=1), encoding="utf-8")
    typical = {name: round(float(rated[name].mean()), 4) for name in names}
    (folder / regressor.TYPICAL).write_text(json.dumps(typical, indent=1), encoding="utf-8")
    rest = rated["gold"] - regressor.linear(rated, weights)
    data = lightgbm.Dataset(stacked(rated, names), rest, feature_name=names)
    rounds, leaves, rate = (400, 20, 0.06) if large else (350, 12, 0.03)
    settings = {"learning_rate": rate, "min_data_in_leaf": 30, "feature_fraction": 0.2}
    trees = boost(data, rounds, num_leaves=leaves, **settings)
    save_trees(trees, folder / regressor.TREES)
