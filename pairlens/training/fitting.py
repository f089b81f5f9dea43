"""What the trained parts share: features of labelled pairs, and seeded fits."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
from safetensors.numpy import save

from pairlens.embedding.encoder import Encoder
from pairlens.evaluation.datasets import Rated
from pairlens.linear import logistic, ridge
from pairlens.models.folder import Model
from pairlens.models.gmm import stacked
from pairlens.ragged import Array
from pairlens.recipes import shard_of
from pairlens.stages.canonical import canonical_pairs, feature_columns
from pairlens.stages.languages import Router, fixed_router
from pairlens.stages.pairs import number_pairs, shard_cuts
from pairlens.stages.stage import Shard
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.text.words import read_words

Columns = dict[str, Array]


def shards_of(
    model: Model, pairs: Sequence[Rated], router: Router | None = None
) -> Iterator[tuple[Shard, Array]]:
    """Each shard, with the gold values of its ok pairs."""
    a, b, gold = zip(*pairs, strict=True)
    for rows in shard_cuts(a, b):
        shard = shard_of(model, number_pairs(a[rows], b[rows], router or fixed_router(model)))
        yield shard, np.array(gold[rows])[shard.get(canonical_pairs).pair]


def teacher_vectors(model: Model, texts: Sequence[str]) -> Array:
    """The sentence vector of each English text."""
    lexicon, encoder = model.load(EnglishLexicon), model.load(Encoder)
    batches = (texts[start : start + 2000] for start in range(0, len(texts), 2000))
    return np.concatenate([encoder.encode(read_words(b, lexicon)).sentence for b in batches])


def joined(parts: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def rows_of(columns: Columns, rows: Array) -> Columns:
    return {name: values[rows] for name, values in columns.items()}


def features_of(model: Model, pairs: Sequence[Rated], *stages: str) -> Columns:
    """The features of the ok pairs, and their `gold`."""
    return joined(
        [feature_columns(s, *stages) | {"gold": gold} for s, gold in shards_of(model, pairs)]
    )


def similarities(model: Model, pairs: Sequence[Rated], router: Router | None = None) -> Columns:
    """`similarity`, the bare `cosine`, whether `flagged`, and `gold`, for the ok pairs."""
    parts = []
    for shard, gold in shards_of(model, pairs, router):
        scored = shard.table("score").take(shard.get(canonical_pairs).pair)
        flagged = np.array([bool(flags) for flags in scored["flags"].to_pylist()], bool)
        cosine = shard.table("features")["cosine"].to_numpy()
        similarity = scored["similarity"].to_numpy()
        parts.append({"similarity": similarity, "cosine": cosine, "flagged": flagged, "gold": gold})
    return joined(parts)


SEED = 2017


def boost(data: lightgbm.Dataset, rounds: int, **settings: Any) -> lightgbm.Booster:
    defaults = {"learning_rate": 0.06, "feature_fraction": 0.3, "max_bin": 63, "lambda_l2": 5}
    # One thread: the result is then the same anywhere, and a busy machine does not stall it.
    fixed = {"seed": SEED, "deterministic": True, "force_col_wise": True, "num_threads": 1}
    return lightgbm.train({**defaults, **settings, **fixed, "verbosity": -1}, data, rounds)


def save_trees(booster: lightgbm.Booster, path: Path) -> None:
    path.write_text(booster.model_to_string(), encoding="utf-8", newline="\n")


def save_weights(weights: dict[str, Array], path: Path) -> None:
    path.write_bytes(save(weights))


def fit_probe(rows: Array, targets: Array, penalty: float) -> Array:
    """The weights of a ridge regression on vectors, with no intercept, as models store them."""
    return np.ascontiguousarray(ridge(rows, targets, penalty, intercept=False).weights, np.float32)


def signed_logistic(
    columns: Columns,
    signs: Mapping[str, int],
    gold: Array,
    penalty: float,
    weight: Array | None = None,
) -> dict[str, float]:
    """Logistic regression on the features that `signs` names, standardised."""
    rows, own = stacked(columns, list(signs)), [*signs.values()]
    fit = logistic(rows, gold, penalty, signs=own, row_weights=weight, least_spread=1e-6)
    return fit.named(signs)
