"""What raised and lowered each score: the regressor's contributions, in plain groups."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache

import numpy as np

from pairlens.models.folder import Model
from pairlens.models.gmm import stacked
from pairlens.models.regressor import Regressor, Stack, disorder, is_stacked
from pairlens.ragged import Array

START = "A typical pair"
_MEANING, _ORDER = "Overall meaning", "Word order"
# A feature belongs to the first group whose pattern it matches.
_GROUPS = {
    "Numbers and names": "number|_name_|entity|pronoun",
    "Negation and opposites": "negat|antonym|oppo|conflict",
    _ORDER: "crossing|order|sense|moved|retagged|swap",
    "What only one side says": "missing|worst|new_content|alone|noali|specific",
    "How the phrases match": "chunk|interpretable",
    "Length": "words_|ratio",
    _MEANING: "cosine|gmm|_top|_middle|_pull",
    "Shared and related words": "",
}


@cache
def _group(feature: str) -> str:
    return next(group for group, pattern in _GROUPS.items() if re.search(pattern, feature))


def of_fast(model: Model, columns: Mapping[str, Array]) -> list[dict[str, float]]:
    """For each row of features, amounts that add up to its `similarity`, if there are any."""
    return _by_row(columns, _of_fast(model.load(Regressor), columns))


def of_accurate(model: Model, columns: Mapping[str, Array]) -> list[dict[str, float]]:
    parts = _of_fast(model.load(Regressor), columns)
    if model.is_multilingual:
        return _by_row(columns, parts)
    return _by_row(columns, _of_accurate(model.load(Stack), columns, parts))


def _by_row(columns: Mapping[str, Array], parts: dict[str, Array]) -> list[dict[str, float]]:
    rest, found = columns["similarity"] - sum(parts.values()), []
    flagged = np.any([values for name, values in columns.items() if name[:5] == "flag_"], axis=0)
    for at, values in enumerate(np.stack(list(parts.values()), axis=1).tolist()):
        bound = "The same thing said" if rest[at] > 0 else "A flag's ceiling"
        limited = columns["reworded"][at] if rest[at] > 0 else flagged[at]
        own = dict(zip(parts, values, strict=True))
        own[bound if limited else "Keeping within 0 to 5"] = float(rest[at])
        found.append({} if np.isnan(rest[at]) else own)
    return found


def _of_fast(regressor: Regressor, columns: Mapping[str, Array]) -> dict[str, Array]:
    names, typical = regressor.trees.features, regressor.typical
    *shares, start = regressor.trees.contributions(stacked(columns, names)).T
    parts: dict[str, Array] = defaultdict(lambda: np.zeros(len(start)))
    parts[START] = start + regressor.weights["1"]
    for name, share in zip(names, shares, strict=True):
        weight = regressor.weights[name]
        parts[START] += weight * typical[name]
        parts[_group(name)] += share + weight * (columns[name] - typical[name])
    parts[_ORDER] -= disorder(columns, regressor.order)
    return dict(parts)


def _of_accurate(
    stack: Stack, columns: Mapping[str, Array], parts: dict[str, Array]
) -> dict[str, Array]:
    """The reasons of `fast` keep their share of the weight, and the rest is the cross-encoder's."""
    rated = is_stacked(columns)
    share = np.where(rated, stack.weights["fast"], 1)
    scaled = {name: values * (1 if name == START else share) for name, values in parts.items()}
    others = np.where(rated, stack.raw(columns) - sum(scaled.values()), 0)
    return scaled | {"The cross-encoder's reading": others}
