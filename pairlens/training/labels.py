"""Learns a user's labels on top of a model's similarity and features."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from pairlens.errors import InputError
from pairlens.evaluation.judgement import Judgement
from pairlens.evaluation.measures import Figures, balanced_threshold, decisions, yes_or_no
from pairlens.models.gmm import stacked
from pairlens.models.labels import Labeller
from pairlens.ragged import Array
from pairlens.training.fitting import Columns, out_of_fold

LEAST_ROWS, LEAST_GROUPS, LEAST_OF_EACH = 20, 3, 3
LEAST_GAIN = 0.005
# With the last strength only the similarity is learnt from.
_STRENGTHS = (3, 30, 100, 300, 1000, 1e12)
# The similarity sums up the symmetric features, so they are held back more than the directed ones.
_SYMMETRIC = 15
# Until the labels say otherwise, each of these costs this share of the scale.
_CONTRADICTING, _COST = ("flag_negation", "flag_antonym", "flag_number", "flag_swap"), 0.3


@dataclass(frozen=True)
class Learnt:
    """The figures are of predictions for rows that the fit had not seen."""

    labeller: Labeller
    trained: Figures
    untrained: Figures
    cosine: Figures
    in_use: Figures
    helped: bool


def check_rows(gold: Array, groups: Array, binary: bool) -> None:
    if len(gold) < LEAST_ROWS:
        raise InputError(
            f"Training needs at least {LEAST_ROWS} labelled rows that can be scored, and there "
            f"are {len(gold)}. Label more; 200 or so make a difference."
        )
    if len(set(groups)) < LEAST_GROUPS:
        raise InputError(
            f"--group needs at least {LEAST_GROUPS} groups. Add some, or leave it out."
        )
    if not np.ptp(gold) or (binary and min(gold.sum(), (1 - gold).sum()) < LEAST_OF_EACH):
        raise InputError(
            f"Nearly all rows have the same label. Add at least {LEAST_OF_EACH} with another."
        )


class _Ridge:
    """Ridge regression on standardised features, which leaves the similarity free."""

    def __init__(self, columns: Columns, gold: Array) -> None:
        self.names, self.gold = list(columns), gold
        self.rows = stacked(columns, self.names)
        light = [name.startswith(("a_", "b_", "flag_")) for name in self.names]
        self.penalty = np.where(light, 1.0, _SYMMETRIC) * [n != "similarity" for n in self.names]
        self.flags = np.isin(self.names, _CONTRADICTING)

    def ranges(self, fitted: Array) -> tuple[Array, Array]:
        rows = self.rows[fitted]
        return rows.min(axis=0), np.where(self.flags, 1, rows.max(axis=0))

    def fits(self, fitted: Array) -> tuple[Array, Array]:
        """A column of weights, and an intercept, for each strength."""
        rows, gold = self.rows[fitted], self.gold[fitted]
        rising = np.sign(np.cov(rows[:, self.names.index("similarity")], gold)[0, 1])
        prior = -_COST * np.ptp(gold) * rising * self.flags
        gold = gold - rows @ prior
        mean, spread = rows.mean(axis=0), np.maximum(rows.std(axis=0), 0.05)
        rows = (rows - mean) / spread
        gram, moment = rows.T @ rows, rows.T @ (gold - gold.mean())
        solved = [
            np.linalg.solve(gram + np.diag(s * self.penalty + 1e-3), moment) for s in _STRENGTHS
        ]
        weights = np.stack(solved, axis=1) / spread[:, None]
        return weights + prior[:, None], gold.mean() - mean @ weights

    def predictions(self, fitted: Array, held: Array) -> Array:
        weights, intercepts = self.fits(fitted)
        return np.asarray(np.clip(self.rows[held], *self.ranges(fitted)) @ weights + intercepts)

    def tried(self, rows: Array, groups: Array) -> tuple[Array, int]:
        """Out-of-fold predictions within these rows for each strength, and the best strength."""
        found = out_of_fold(groups[rows], lambda a, b: self.predictions(rows[a], rows[b]))
        return found, int(np.argmin(((found - self.gold[rows, None]) ** 2).mean(axis=0)))


def learn(columns: Columns, gold: Array, groups: Array, words: list[Any] | None) -> Learnt:
    """`words` are the user's for no and yes, if the labels are 0 and 1."""
    check_rows(gold, groups, words is not None)
    ridge, everything = _Ridge(columns, gold), np.arange(len(gold))

    def nested(fitted: Array, held: Array) -> Array:
        return ridge.predictions(fitted, held)[:, ridge.tried(everything[fitted], groups)[1]]

    before, unseen = Judgement.of(columns, gold, words is not None), out_of_fold(groups, nested)
    untrained, cosine = (before.measure(v, gold) for v in (before.scores, before.baseline))
    trained = before.measure(unseen if words else np.clip(unseen, gold.min(), gold.max()), gold)
    main = "auc" if words else "pearson"
    helped = trained[main] >= untrained[main] + LEAST_GAIN

    tried, best = ridge.tried(everything, groups)
    best = best if helped else -1
    weights, intercept = (part[..., best] for part in ridge.fits(everything))
    kept = [helped or n in ("similarity", *_CONTRADICTING) for n in ridge.names]
    named = dict(compress(zip(ridge.names, weights.tolist(), strict=True), kept))
    ends = np.stack(ridge.ranges(everything), axis=1).tolist()
    ranges = dict(compress(zip(ridge.names, ends, strict=True), kept))
    scale = words or [float(gold.min()), float(gold.max())]
    labeller = Labeller(named | {"1": float(intercept)}, ranges, scale)
    if words:
        labeller, probability = _calibrated(labeller, tried[:, best], gold)
        trained["threshold"] = yes_or_no(probability, gold)["threshold"]
        in_use = decisions(probability, gold, labeller.threshold or 0)
    else:
        given = labeller.predict(columns)
        in_use = {"least": float(given.min()), "greatest": float(given.max())}
    return Learnt(labeller, trained, untrained, cosine, in_use, helped)


def _calibrated(labeller: Labeller, unseen: Array, gold: Array) -> tuple[Labeller, Array]:
    """With log odds by Platt's scaling and a threshold, from out-of-fold probabilities."""
    from sklearn.linear_model import LogisticRegression

    odds = LogisticRegression(C=100).fit(unseen[:, None], gold)
    weights = {name: weight * odds.coef_.item() for name, weight in labeller.weights.items()}
    weights["1"] += odds.intercept_.item()
    probability = odds.predict_proba(unseen[:, None])[:, 1].round(3)
    threshold = balanced_threshold(probability, gold)
    # Halfway to the next row down: the same decisions here, and some room for other rows.
    below = probability[probability < threshold].max(initial=0)
    threshold = round(float(threshold + below) / 2 + 4e-4, 3)
    return replace(labeller, weights=weights, threshold=threshold), probability
