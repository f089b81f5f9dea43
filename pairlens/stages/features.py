"""Stage: a column for each feature of the shipped models."""

from __future__ import annotations

import pyarrow as pa

from pairlens.ragged import Array
from pairlens.similarity.alignment.windows import Windows
from pairlens.similarity.features.links import flag_features, link_features
from pairlens.similarity.features.order import order_features
from pairlens.similarity.features.words import (
    finding_features,
    letter_features,
    same_texts,
    word_features,
)
from pairlens.stages import align_chunks
from pairlens.stages.canonical import canonical_pairs, feature_table
from pairlens.stages.flags import findings_by_window, raised, with_equivalents
from pairlens.stages.stage import Shard, Stage


def _of_pairs(name: str, values: Array, windows: Windows) -> Array:
    """A long pair has a flag if any window has, and is a rewording if all are."""
    mean = windows.mean(values, name[0] if name[:2] in ("a_", "b_") else "ab")
    return mean > 0 if name.startswith("flag_") else mean == 1 if name == "reworded" else mean


def features(shard: Shard) -> pa.Table:
    """Computes the model's features of each pair."""
    known, pairs = shard.get(with_equivalents), shard.get(canonical_pairs)
    findings, words, windows = shard.get(findings_by_window), known.grid.words, known.grid.windows
    texts = pairs.a[windows.pair], pairs.b[windows.pair]
    columns = word_features(known) | order_features(known) | letter_features(words, *texts)
    columns |= finding_features(findings, len(windows.pair))
    columns |= link_features(known, align_chunks.links_by_window(shard), texts)
    columns |= flag_features(known, raised(findings))
    of_pairs = {name: _of_pairs(name, values, windows) for name, values in columns.items()}
    return feature_table(shard, of_pairs | {"same_text": same_texts(words, pairs.a, pairs.b)})


STAGE = Stage("features", 7, features, (*align_chunks.NEEDS, "align_chunks"), gives="features")
