"""Word vectors at three depths, word weights and a sentence vector, from one encoder pass."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from pairlens.embedding.checkpoint import Checkpoint
from pairlens.embedding.network import Network
from pairlens.ragged import Array, Ragged, offsets_of, unit
from pairlens.text.words import Words

PIN = "encoder.json"
RANGES = "encoder-ranges.safetensors"
PARTS = (PIN, RANGES)
DEPTHS = ("table", "middle", "top")
WIDTH = 384
WINDOW = 254


@dataclass(frozen=True)
class Vectors:
    """All of length 1. `weight` is a word's rarity; `salience` is its share of the sentence vector."""

    table: Array
    middle: Array
    top: Array
    sentence: Array
    weight: Array
    salience: Array
    unknown: Array


class WordTokenizer:
    """Words to the encoder's pieces."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._tokenizer = Tokenizer.from_file(str(checkpoint.file("tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._opening, self._closing, self.unknown = (
            self._tokenizer.token_to_id(piece) or 0 for piece in ("[CLS]", "[SEP]", "[UNK]")
        )
        self._pieces = lru_cache(maxsize=100_000)(self._spell)

    def _spell(self, word: str) -> list[int]:
        if (whole := self._tokenizer.token_to_id(word)) is not None:
            return [whole]
        pieces = self._tokenizer.encode(word, add_special_tokens=False).ids
        return list(pieces[:WINDOW] or [self.unknown])

    def windows(self, words: Words) -> tuple[Ragged, Ragged, Array]:
        """The sequences to encode, the places of each word's pieces in them, and their texts."""
        pieces = Ragged.of([self._pieces(form.normal) for form in words.forms]).take(words.form)
        opens = words.of_text.position == 0
        for text in np.flatnonzero(words.of_text.sum(pieces.lengths) > WINDOW).tolist():
            opens[_cuts(words, pieces, text)] = True
        window = np.cumsum(opens) - 1
        places = Ragged.ranges(pieces.offsets[:-1] + 2 * window + 1, pieces.lengths)
        offsets = offsets_of(np.bincount(window, pieces.lengths).astype(int) + 2)
        values = np.full(offsets[-1], self._closing)
        values[offsets[:-1]], values[places.values] = self._opening, pieces.values
        return Ragged(values, offsets), places, words.of_text.owner[opens]


def _cuts(words: Words, pieces: Ragged, text: int) -> list[int]:
    """The words at which a long text's windows open: after a sentence's end where there is one."""
    start, end = words.of_text.offsets[text : text + 2]
    cuts = []
    while pieces.offsets[end] - pieces.offsets[start] > WINDOW:
        limit = int(np.searchsorted(pieces.offsets, pieces.offsets[start] + WINDOW, "right")) - 1
        late = range(limit, (start + limit) // 2, -1)
        start = next((at for at in late if words.listed[at - 1].normal in ".!?"), limit)
        cuts.append(start)
    return cuts


class Encoder:
    def __init__(self, folder: Path) -> None:
        checkpoint = Checkpoint.read(folder / PIN)
        self._tokenizer = WordTokenizer(checkpoint)
        self._network = Network.quantised(
            checkpoint,
            folder / RANGES,
            lambda graph: [graph.table, graph.layers[3], graph.layers[-1]],
        )

    def encode(self, words: Words) -> Vectors:
        sequences, places, texts = self._tokenizer.windows(words)
        table, middle, top = depths = np.empty((len(DEPTHS), len(places), WIDTH), np.float32)
        length, sums = np.empty(len(places), np.float32), np.empty((len(texts), WIDTH), np.float32)
        first = places.first
        inside = Ragged.groups(sequences.owner[first], len(texts))

        def keep(rows: Array, outputs: list[Array]) -> None:
            """Pools pieces into words at once, while they are in the processor's cache."""
            held, (_, size, _) = inside.take(rows), outputs[0].shape
            shift = np.arange(len(rows)) * size - sequences.offsets[rows]
            starts = first[held.values] + shift[held.owner]
            pooling = Ragged.ranges(starts, places.lengths[held.values]).matrix(len(rows) * size)
            for depth, output in zip(depths, outputs, strict=True):
                depth[held.values], length[held.values] = unit(pooling @ output.reshape(-1, WIDTH))
            sums[rows] = outputs[-1].sum(axis=1)

        self._network.run(sequences, keep)
        sentence, _ = unit(Ragged.groups(texts, len(words.texts)).pool(sums))
        # The vocabulary lists whole words from the commonest on, so a piece's number is its rank.
        rank = places.max(sequences.values[places.values]) * np.minimum(places.lengths, 2)
        rarity = np.log(np.maximum(rank - 1950, 50)) / 10
        weight = np.where(words.content, rarity, np.where(words.mark, 1e-3, 0.12))
        salience = length * np.maximum(
            np.einsum("ij,ij->i", top, sentence[words.of_text.owner]), 0.01
        )
        return Vectors(
            table, middle, top, sentence, weight, salience, rank == self._tokenizer.unknown
        )
