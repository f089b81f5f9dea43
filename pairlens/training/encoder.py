"""Pins an encoder, measures the ranges that its 8-bit form is scaled to, and adapts its vectors."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pairlens.embedding import encoder
from pairlens.embedding.checkpoint import Checkpoint
from pairlens.embedding.encoder import Vectors
from pairlens.embedding.network import Network, graph_of
from pairlens.embedding.word_tokens import WordTokenizer
from pairlens.ragged import Array, Ragged
from pairlens.text.lexicon import Lexicon
from pairlens.text.words import read_words
from pairlens.training.fitting import fit_probe, save_weights

MINILM = {
    "repository": "sentence-transformers/all-MiniLM-L6-v2",
    "revision": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "files": ["config.json", "model.safetensors", "tokenizer.json"],
}


def write_pin(path: Path, pin: Mapping[str, Any]) -> Checkpoint:
    path.write_text(json.dumps(pin, indent=2) + "\n", encoding="utf-8")
    return Checkpoint.read(path)


def measure_ranges(checkpoint: Checkpoint, sequences: Ragged, path: Path) -> None:
    """Writes the least and greatest value that each dense layer's inputs take."""
    graph = graph_of(checkpoint, {})
    seen: list[list[Array]] = []
    Network(graph.serialised(list(graph.taps.values()))).run(
        sequences,
        lambda _, taps: seen.append([np.stack([t.min((0, 1)), t.max((0, 1))]) for t in taps]),
    )
    ranges = {}
    for name, batches in zip(graph.taps, zip(*seen, strict=True), strict=True):
        ranges[name] = np.stack([np.min(batches, axis=0)[0], np.max(batches, axis=0)[1]])
    save_weights(ranges, path)


def calibrate_encoder(
    checkpoint: Checkpoint, lexicon: Lexicon, texts: Sequence[str], path: Path
) -> None:
    paragraphs = [" ".join(texts[start : start + 25]) for start in range(0, len(texts), 100)]
    single_words = sorted({text.split()[-2] for text in texts[::10] if len(text.split()) > 1})
    words = read_words([*texts, *paragraphs, *single_words], lexicon)
    measure_ranges(checkpoint, WordTokenizer(checkpoint).windows(words)[0], path)


def centring(vectors: Vectors) -> dict[str, Array]:
    """An adapter that takes off what all words share. Unrelated words then have a cosine near 0."""
    return {f"{depth}.mean": getattr(vectors, depth).mean(axis=0) for depth in encoder.DEPTHS}


def linear_map(given: Array, wanted: Array) -> dict[str, Array]:
    """By ridge regression. It keeps the spread of `wanted`, which a regression would shrink."""
    mean, bias = given.mean(axis=0), wanted.mean(axis=0)
    matrix = fit_probe(given - mean, wanted - bias, 1e-2 * len(given) * given.var(axis=0).mean())
    matrix *= (wanted - bias).std() / ((given - mean) @ matrix).std()
    return {"mean": mean, "matrix": matrix, "bias": bias}
