"""Word vectors at three depths, word weights and a sentence vector, from one encoder pass."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from pairlens.embedding import backends
from pairlens.embedding.checkpoint import Checkpoint
from pairlens.ragged import Array, Ragged, offsets_of, unit
from pairlens.records import Folder
from pairlens.text.words import Words

PIN = "encoder.json"
RANGES = backends.ENCODER_RANGES
PARTS = (PIN, RANGES)
DEPTHS = ("table", "middle", "top")
# The most tokens that are encoded together. Sentence encoders are trained on no more.
WINDOW = 254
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


class WordTokenizer:
    """Words to the encoder's tokens."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._tokenizer = tokenizer = checkpoint.tokenizer()
        self._start_id, self._end_id = tokenizer.encode("").ids
        self.unknown = tokenizer.token_to_id(tokenizer.model.unk_token) or 0
        # After special tokens and single characters, a vocabulary lists words by frequency.
        vocabulary = (tokenizer.id_to_token(n) or "" for n in range(tokenizer.get_vocab_size()))
        self.first_word = next(n for n, t in enumerate(vocabulary) if len(t) > 1 and t.isalpha())
        self._token_ids = lru_cache(maxsize=100_000)(self._tokenize)

    def _tokenize(self, word: str) -> list[int]:
        if (whole := self._tokenizer.token_to_id(word)) is not None:
            return [whole]
        tokens = self._tokenizer.encode(word, add_special_tokens=False).ids
        return list(tokens[:WINDOW] or [self.unknown])

    def windows(self, words: Words) -> tuple[Ragged, Ragged, Array]:
        """The sequences to encode, the positions of each word's tokens in them, and their texts."""
        tokens = Ragged.of([self._token_ids(form.normal) for form in words.forms]).take(words.form)
        opens = words.of_text.position == 0
        for text in np.flatnonzero(words.of_text.sum(tokens.lengths) > WINDOW).tolist():
            opens[_cuts(words, tokens, text)] = True
        window = np.cumsum(opens) - 1
        positions = Ragged.ranges(tokens.offsets[:-1] + 2 * window + 1, tokens.lengths)
        offsets = offsets_of(np.bincount(window, tokens.lengths).astype(int) + 2)
        values = np.full(offsets[-1], self._end_id)
        values[offsets[:-1]], values[positions.values] = self._start_id, tokens.values
        return Ragged(values, offsets), positions, words.of_text.owner[opens]


def _cuts(words: Words, tokens: Ragged, text: int) -> list[int]:
    """The words at which a long text's windows open: after a sentence's end where there is one."""
    start, end = words.of_text.offsets[text : text + 2]
    cuts = []
    while tokens.offsets[end] - tokens.offsets[start] > WINDOW:
        limit = int(np.searchsorted(tokens.offsets, tokens.offsets[start] + WINDOW, "right")) - 1
        late = range(limit, (start + limit) // 2, -1)
        start = next((at for at in late if words.listed[at - 1].normal in ".!?"), limit)
        cuts.append(start)
    return cuts


class Encoder:
    """Pools the token vectors of any `backends.EncoderNetwork` into words and sentences."""

    def __init__(self, folder: Folder) -> None:
        checkpoint = Checkpoint.read(folder / PIN)
        self._tokenizer = WordTokenizer(checkpoint)
        self._network = backends.load_network(backends.ENCODERS, checkpoint, folder)
        self.width = self._network.width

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
            sums[rows] = outputs[-1].sum(axis=1)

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
        return Vectors(
            table, middle, top, sentence, weight, salience, rank == self._tokenizer.unknown
        )
