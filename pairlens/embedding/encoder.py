"""Word vectors at three depths, word weights and a sentence vector, from one encoder pass."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from safetensors.numpy import load_file

from pairlens.embedding import backends
from pairlens.embedding.checkpoint import Checkpoint
from pairlens.embedding.word_tokens import WordTokenizer
from pairlens.ragged import Array, Ragged, project, unit
from pairlens.records import Folder
from pairlens.text.words import Words

PIN = "encoder.json"
RANGES = backends.ENCODER_RANGES
# For each depth and the sentence, a `mean` to take off and perhaps a `matrix` and a `bias`.
# They make an encoder's vectors like those that the model's other parts were fitted on.
ADAPTER = "encoder-adapter.safetensors"
PARTS = (PIN, RANGES, ADAPTER)
STUDENT = "encoder-student.safetensors"
STUDENT_PARTS = (STUDENT, backends.STUDENT_RANGES)
DEPTHS = ("table", "middle", "top")
# Zipf-Mandelbrot: a word's frequency falls with its rank plus this. The first few weigh the same.
_RANK_OFFSET, _LEAST_RANK = 46, 50


@dataclass(frozen=True)
class Vectors:
    """Unit vectors. `table` is the embedding table's, `middle` and `top` are those layers'.

    `weight` is a word's rarity, and `salience` is its share of the sentence vector.
    """

    table: Array
    middle: Array
    top: Array
    sentence: Array
    weight: Array
    salience: Array
    unknown: Array


class Encoder:
    """Pools the token vectors of any `protocols.EncoderNetwork` into words and sentences."""

    def __init__(self, folder: Folder, checkpoint: Checkpoint | None = None) -> None:
        checkpoint = checkpoint or Checkpoint.read(folder / PIN)
        self._tokenizer = WordTokenizer(checkpoint)
        self._network = backends.load_network(backends.ENCODERS, checkpoint, folder)
        self.width = self._network.width
        self._pooled = {"cls": slice(1), "lasttoken": slice(-1, None)}.get(
            checkpoint.pooling, slice(None)
        )
        self._adapter = load_file(folder / ADAPTER) if (folder / ADAPTER).exists() else {}

    def encode(self, words: Words) -> Vectors:
        width = self.width
        sequences, positions, texts = self._tokenizer.windows(words)
        table, middle, top = depths = np.empty((len(DEPTHS), len(positions), width), np.float32)
        length, sums = (
            np.empty(len(positions), np.float32),
            np.empty((len(texts), width), np.float32),
        )
        first = positions.first
        inside = Ragged.groups(sequences.owner[first], len(texts))

        def keep(rows: Array, outputs: list[Array]) -> None:
            """Pools tokens into words at once, while they are in the processor's cache."""
            held, (_, size, _) = inside.take(rows), outputs[0].shape
            shift = np.arange(len(rows)) * size - sequences.offsets[rows]
            starts = first[held.values] + shift[held.owner]
            pooling = Ragged.ranges(starts, positions.lengths[held.values]).matrix(len(rows) * size)
            for depth, output in zip(depths, outputs, strict=True):
                depth[held.values], length[held.values] = unit(pooling @ output.reshape(-1, width))
            sums[rows] = outputs[-1][:, self._pooled].sum(axis=1)

        self._network.run(sequences, keep)
        sentence, _ = unit(Ragged.groups(texts, len(words.texts)).pool(sums))
        # A token's id gives its frequency rank. A word of several tokens counts as twice as rare.
        rank = positions.max(sequences.values[positions.values]) * np.minimum(positions.lengths, 2)
        rarity = (
            np.log(np.maximum(rank - self._tokenizer.first_word + _RANK_OFFSET, _LEAST_RANK)) / 10
        )
        weight = np.where(words.content, rarity, np.where(words.mark, 1e-3, 0.12))
        salience = length * np.maximum(
            np.einsum("ij,ij->i", top, sentence[words.of_text.owner]), 0.01
        )
        table, middle, top, sentence = map(
            self.adapted, (*DEPTHS, "sentence"), (table, middle, top, sentence)
        )
        return Vectors(
            table, middle, top, sentence, weight, salience, rank == self._tokenizer.unknown
        )

    def adapted(self, name: str, vectors: Array) -> Array:
        if f"{name}.mean" not in self._adapter:
            return vectors
        vectors = vectors - self._adapter[f"{name}.mean"]
        if f"{name}.matrix" in self._adapter:
            vectors = (
                project(vectors, self._adapter[f"{name}.matrix"]) + self._adapter[f"{name}.bias"]
            )
        return unit(vectors)[0]
