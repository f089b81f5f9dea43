"""Stage: a column for each feature of the shipped models."""

from __future__ import annotations

import pyarrow as pa

from pairlens.features.links import flag_features, link_features
from pairlens.features.order import order_features
from pairlens.features.words import letter_features, word_features, wording_features
from pairlens.stages import align_chunks
from pairlens.stages.canonical import as_computed, canonical_pairs, feature_table
from pairlens.stages.flags import raised, with_equivalents
from pairlens.stages.stage import Shard, Stage


def features(shard: Shard) -> pa.Table:
    """Computes the model's features of each pair."""
    known, pairs = shard.get(with_equivalents), shard.get(canonical_pairs)
    findings = as_computed(shard, "flags")
    columns = word_features(known) | order_features(known)
    columns |= letter_features(known.grid.words, pairs.a, pairs.b)
    columns |= wording_features(known.grid.words, pairs.a, pairs.b, findings)
    columns |= link_features(known, as_computed(shard, "align_chunks"), (pairs.a, pairs.b))
    columns |= flag_features(known, raised(findings))
    return feature_table(shard, columns)


STAGE = Stage("features", 3, features, (*align_chunks.NEEDS, "align_chunks"), gives="features")
