"""Fits the chunker on the chunks of the iSTS training pairs."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import lightgbm
import numpy as np

from pairlens.embedding.encoder import WIDTH
from pairlens.evaluation.datasets import Aligned
from pairlens.models.folder import open_model
from pairlens.ragged import Array
from pairlens.stages import chunk, embed
from pairlens.stages.ists import given_openings, ists_shard, line_of
from pairlens.text import chunker
from pairlens.text.tagger import Tag, Tagger
from pairlens.text.words import Words
from pairlens.training.fitting import boost, out_of_fold, ridge, save_trees, save_weights


def opening_rows(words: Words, vectors: Array, tags: Array) -> Array:
    """What `chunker.probe_opening` reads, as a matrix."""
    steps = np.eye(len(Tag) ** 2, dtype=np.float32)[
        words.shifted(tags, -1, Tag.MARK) * len(Tag) + tags
    ]
    return np.hstack([vectors, words.shifted(vectors, -1, 0), steps])


def fit_opening(rows: Array, opens: Array) -> dict[str, Array]:
    weights = ridge(rows, opens.astype(np.float32), 1.0)
    return {
        "opening": np.ascontiguousarray(weights[: 2 * WIDTH].reshape(2, WIDTH).T),
        "opening_tags": weights[2 * WIDTH :].reshape(len(Tag), len(Tag)),
    }


def fit_chunker(folder: Path, pairs: Sequence[Aligned]) -> None:
    model = open_model(folder)
    a, b = ([line_of(pair.chunks[side]) for pair in pairs] for side in (0, 1))
    shard = ists_shard(model, a, b, chunked=True)
    words, vectors = shard.get(embed.words), shard.get(embed.vectors).middle
    tags, opens = shard.get(chunk.chunks).tags, given_openings(shard)
    rows, inside = opening_rows(words, vectors, tags), words.of_text.place > 0

    def probed(fitted: Array, held: Array) -> Array:
        weights = fit_opening(rows[fitted & inside], opens[fitted & inside])
        return np.asarray(chunker.probe_opening(words, vectors, tags, weights)[held])

    general = chunker.probe_opening(words, vectors, tags, model.load(Tagger).weights)
    # Neighbouring texts are a pair, and so alike that they must share a fold.
    probes = [general, out_of_fold(words.of_text.owner // 8, probed)]
    features = chunker.opening_features(words, vectors, tags, probes)
    data = lightgbm.Dataset(
        features[inside], opens[inside], categorical_feature=chunker.CATEGORICAL
    )
    trees = boost(
        data, 100, objective="binary", num_leaves=24, learning_rate=0.09, min_data_per_group=20
    )
    save_trees(trees, folder / chunker.TREES)
    save_weights(fit_opening(rows[inside], opens[inside]), folder / chunker.PROBE)
