"""Stage tables for labelled pairs, computed in memory."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from pairlens.evaluation.datasets import Rated
from pairlens.models.folder import Model
from pairlens.ragged import Array
from pairlens.stages.canonical import feature_columns, work
from pairlens.stages.pairs import number_pairs, shard_cuts
from pairlens.stages.shard import Shard

Columns = dict[str, Array]


def shards_of(model: Model, pairs: Sequence[Rated]) -> Iterator[tuple[Shard, Array]]:
    """Each shard, with the gold values of its ok pairs."""
    a, b, gold = zip(*pairs, strict=True)
    for rows in shard_cuts(a, b):
        shard = Shard(model, number_pairs(a[rows], b[rows], english=True))
        yield shard, np.array(gold[rows])[shard.get(work).pair]


def joined(parts: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def rows_of(columns: Columns, rows: Array) -> Columns:
    return {name: values[rows] for name, values in columns.items()}


def features_of(model: Model, pairs: Sequence[Rated], *stages: str) -> Columns:
    """The features of the ok pairs, and their `gold`."""
    return joined(
        [feature_columns(s, *stages) | {"gold": gold} for s, gold in shards_of(model, pairs)]
    )


def similarities(model: Model, pairs: Sequence[Rated]) -> Columns:
    """`similarity`, the bare `cosine`, whether `flagged`, and `gold`, for the ok pairs."""
    parts = []
    for shard, gold in shards_of(model, pairs):
        scored = shard.table("score").take(shard.get(work).pair)
        flagged = np.array([bool(flags) for flags in scored["flags"].to_pylist()], bool)
        cosine = shard.table("features")["cosine"].to_numpy()
        similarity = scored["similarity"].to_numpy()
        parts.append({"similarity": similarity, "cosine": cosine, "flagged": flagged, "gold": gold})
    return joined(parts)
