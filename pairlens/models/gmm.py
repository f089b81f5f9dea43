"""One Gaussian for each similarity level (Maharjan et al. 2017, 3.2.3)."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pairlens.ragged import Array, project
from pairlens.records import Folder

PART = "gmm.json"
LEVELS = 6


def stacked(columns: Mapping[str, Array], names: Sequence[str]) -> Array:
    """These features as a matrix, with a row for each pair."""
    return np.stack([columns[name] for name in names], axis=1, dtype=np.float64)


@dataclass(frozen=True)
class Mixture:
    """`whiteners` are the Cholesky factors of the levels' precision matrices."""

    features: list[str]
    weights: Array
    means: Array
    whiteners: Array

    @classmethod
    def fit(
        cls, columns: Mapping[str, Array], features: Sequence[str], gold: Array, ridge: float = 1e-3
    ) -> Mixture:
        from sklearn.mixture import GaussianMixture

        rows, level = stacked(columns, features), np.clip(np.round(gold), 0, LEVELS - 1)
        fits = [GaussianMixture(reg_covar=ridge).fit(rows[level == n]) for n in range(LEVELS)]
        return cls(
            list(features),
            np.array([np.mean(level == n) for n in range(LEVELS)]),
            np.array([fit.means_[0] for fit in fits]),
            np.array([fit.precisions_cholesky_[0] for fit in fits]),
        )

    @classmethod
    def load(cls, folder: Folder) -> Mixture:
        saved = json.loads((folder / PART).read_text(encoding="utf-8"))
        return cls(saved.pop("features"), **{name: np.array(v) for name, v in saved.items()})

    def save(self, folder: Path) -> None:
        saved = {name: np.asarray(value).tolist() for name, value in vars(self).items()}
        (folder / PART).write_text(json.dumps(saved), encoding="utf-8")

    def predict(self, columns: Mapping[str, Array]) -> dict[str, Array]:
        """`gmm_0` to `gmm_5`, the memberships, which sum to 1; and `gmm`, the expected level."""
        rows, logs = stacked(columns, self.features), []
        for weight, mean, whitener in zip(self.weights, self.means, self.whiteners, strict=True):
            distance = (project(rows - mean, whitener) ** 2).sum(axis=1)
            logs.append(np.log(weight) + np.log(np.diag(whitener)).sum() - distance / 2)
        odds = [np.exp(log - np.max(logs, axis=0)) for log in logs]
        memberships = [odd / sum(odds) for odd in odds]
        expected = np.asarray(sum(level * share for level, share in enumerate(memberships)))
        return {"gmm": expected} | {f"gmm_{n}": share for n, share in enumerate(memberships)}
