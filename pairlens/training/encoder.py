"""Pins the encoder, and measures the ranges that its 8-bit form is scaled to."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pairlens.embedding import encoder
from pairlens.embedding.checkpoint import Checkpoint
from pairlens.embedding.network import Network, graph_of
from pairlens.ragged import Array, Ragged
from pairlens.text.lexicon import Lexicon
from pairlens.text.words import read_words
from pairlens.training.fitting import save_weights

MINILM = {
    "repository": "sentence-transformers/all-MiniLM-L6-v2",
    "revision": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "files": ["config.json", "model.safetensors", "tokenizer.json"],
}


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


def calibrate_encoder(folder: Path, texts: Sequence[str]) -> None:
    (folder / encoder.PIN).write_text(json.dumps(MINILM, indent=2) + "\n", encoding="utf-8")
    checkpoint = Checkpoint.read(folder / encoder.PIN)
    paragraphs = [" ".join(texts[start : start + 25]) for start in range(0, len(texts), 100)]
    single_words = sorted({text.split()[-2] for text in texts[::10] if len(text.split()) > 1})
    words = read_words([*texts, *paragraphs, *single_words], Lexicon(folder))
    measure_ranges(
        checkpoint, encoder.WordTokenizer(checkpoint).windows(words)[0], folder / encoder.RANGES
    )
