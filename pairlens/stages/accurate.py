"""The stages that `accurate` adds to `fast`: a cross-encoder's rating, and a score from both."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from pairlens.embedding import cross_encoder
from pairlens.models import regressor
from pairlens.models.folder import in_both_routes
from pairlens.ragged import Array
from pairlens.stages.canonical import canonical_pairs, feature_columns, feature_table
from pairlens.stages.score import score_stage, score_table
from pairlens.stages.stage import PAIRS, Shard, Stage

# A pair is rated again with its texts swapped if the first rating is more than `_DOUBT` from the
# score of `fast`, or within `_MIDDLE`, where the order of the texts matters most.
_DOUBT, _MIDDLE = 0.5, (1.5, 4)


def _rate(shard: Shard, chosen: Array, first: Array, second: Array) -> Array:
    """NaN for the pairs that are not chosen. Each distinct pair is rated once."""
    texts, ratings = shard.get(canonical_pairs).texts, np.full(len(chosen), np.nan)
    distinct, number = np.unique(np.stack([first, second], 1)[chosen], axis=0, return_inverse=True)
    pairs = [(texts[a], texts[b]) for a, b in distinct.tolist()]
    if pairs:
        ratings[chosen] = shard.model.load(cross_encoder.CrossEncoder).rate(pairs)[number]
    return ratings


def cross(shard: Shard) -> pa.Table:
    pairs, columns = shard.get(canonical_pairs), feature_columns(shard, "features", "gmm")
    fast = np.clip(shard.model.load(regressor.Regressor).raw(columns), 0, 5)
    worth_reading = (fast >= regressor.UNRELATED) & (columns["same_text"] == 0)
    first = _rate(shard, worth_reading & (not shard.model.is_multilingual), pairs.a, pairs.b)
    doubtful = (np.abs(first - fast) > _DOUBT) | ((first >= _MIDDLE[0]) & (first <= _MIDDLE[1]))
    second = _rate(shard, doubtful, pairs.b, pairs.a)
    passes = np.isfinite([first, second]).sum(axis=0)
    rating = np.where(passes, np.nansum([first, second], axis=0) / np.maximum(passes, 1), fast)
    return feature_table(shard, {"fast": fast, "cross_encoder": rating, "cross_passes": passes})


def score(shard: Shard) -> pa.Table:
    columns = feature_columns(shard, "features", "cross")
    if shard.model.is_multilingual:  # The cross-encoder reads English only.
        return score_table(shard, regressor.bounded(columns["fast"], columns))
    return score_table(shard, shard.model.load(regressor.Stack).predict(columns))


_PARTS = (*in_both_routes(*regressor.PARTS), *cross_encoder.PARTS)
CROSS = Stage("cross", 2, cross, (PAIRS, "features", "gmm"), _PARTS, "features")
SCORE = score_stage(1, score, ("cross",), (regressor.STACK,))
