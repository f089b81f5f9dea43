"""How alike each word of A is to each word of B, for all the pairs of a shard.

The methods that read a grid take each window of a long pair for a pair of its own.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pairlens.embedding.encoder import DEPTHS, Vectors
from pairlens.ragged import Array, Ragged, offsets_of
from pairlens.similarity.alignment.windows import Windows
from pairlens.text.wordnet import Relation, WordNet
from pairlens.text.words import Words


class Cells:
    """One matrix for each pair, of A's items by B's, laid end to end in a flat array."""

    def __init__(self, a: Ragged, b: Ragged) -> None:
        self.a, self.b = a, b
        self.offsets = offsets_of(a.lengths * b.lengths)
        self._origin = self.offsets[:-1] - a.first * b.lengths - b.first

    def at(self, pair: Array, a: Array, b: Array) -> Array:
        return np.asarray(self._origin[pair] + a * self.b.lengths[pair] + b)

    def positions(self, pair: Array, a: Array, b: Array) -> tuple[Array, Array]:
        """Of these items, each within its side of its pair."""
        return a - self.a.first[pair], b - self.b.first[pair]

    def items(self) -> tuple[Array, Array, Array]:
        """The pair, A's item and B's item of every cell."""
        across = self.b.take(self.a.owner)
        return self.a.owner[across.owner], self.a.values[across.owner], across.values

    def matrices(self, values: Array) -> Iterator[Array]:
        """Views of `values`, a pair at a time."""
        bounds = self.offsets.tolist()
        for pair, width in enumerate(self.b.lengths.tolist()):
            yield values[bounds[pair] : bounds[pair + 1]].reshape(-1, width)

    def products(self, vectors: Array) -> Array:
        """Dot products, a pair at a time, so that BLAS rounds them alike in any shard."""
        out = np.empty(self.offsets[-1], np.float32)
        starts = zip(self.a.first.tolist(), self.b.first.tolist(), strict=True)
        for (a, b), matrix in zip(starts, self.matrices(out), strict=True):
            rows, columns = matrix.shape
            np.dot(vectors[a : a + rows], vectors[b : b + columns].T, out=matrix)
        return out


@dataclass(frozen=True)
class WordGrid:
    """`similarity` has the cosine at each depth, `lexical` (the table's, raised by WordNet) and
    their `blend`. `relation` holds `Relation` bits."""

    words: Words
    vectors: Vectors
    cells: Cells
    similarity: dict[str, Array]
    relation: Array
    windows: Windows

    @property
    def cosine(self) -> Array:
        return self.windows.cosine

    @property
    def is_mixed(self) -> Array:
        """Whether each pair's texts are known to be in two languages."""
        codes = self.words.each(lambda form: form.language.code or "")
        a, b = codes[self.cells.a.first], codes[self.cells.b.first]
        return np.asarray((a != b) & (a != "") & (b != ""))


def _floors() -> Array:
    floors, bits = np.full(128, -1, np.float32), np.arange(128)
    floors[bits & (Relation.NARROWER | Relation.BROADER) > 0] = 0.55
    floors[bits & Relation.KIN > 0] = 0.65
    floors[bits & Relation.SYNONYM > 0] = 0.8
    floors[bits & Relation.SAME > 0] = 1
    return floors


_FLOORS = _floors()


def word_grid(words: Words, vectors: Vectors, wordnet: WordNet, windows: Windows) -> WordGrid:
    cells = Cells(windows.a, windows.b)
    similarity = {depth: cells.products(getattr(vectors, depth)) for depth in DEPTHS}
    _, left, right = cells.items()
    bases = [form.bases for form in words.forms]
    relation = wordnet.relations(bases, words.form[left], words.form[right])
    relation[words.key[left] == words.key[right]] = Relation.SAME
    # The encoder gives one vector to all words outside its vocabulary.
    unknown_word = (vectors.unknown[left] | vectors.unknown[right]) & (relation != Relation.SAME)
    for cosines in similarity.values():
        cosines[unknown_word] = 0
    similarity["lexical"] = np.maximum(similarity["table"], _FLOORS[relation])
    similarity["blend"] = (similarity["lexical"] + similarity["middle"] + similarity["top"]) / 3
    return WordGrid(words, vectors, cells, similarity, relation, windows)
