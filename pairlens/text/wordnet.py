"""The compact WordNet table of a model: base forms, and how two words relate."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pairlens.ragged import Array, Ragged
from pairlens.records import Folder
from pairlens.text.english import English

PART = "wordnet.parquet"
SYNSETS = 120_000
CLASSES = "nvar"
_RELATING = ("senses", "above", "parents", "opposites", "kin")
_FEW_WORDS = 60

_RULES = [
    (1 << CLASSES.index(kind), ending, instead)
    for kind, rules in English.INFLECTIONS.items()
    for ending, instead in (rule.split(":") for rule in rules.split())
]
_ENDINGS = tuple({ending: None for _, ending, _ in _RULES})


class Relation(IntEnum):
    """Bits of how a word of A relates to a word of B."""

    SAME = 1
    SYNONYM = 2
    ANTONYM = 4
    NARROWER = 8
    BROADER = 16
    SIBLING = 32
    KIN = 64


class WordNet:
    @classmethod
    def read(cls, folder: Folder) -> WordNet:
        return cls(pq.ParquetFile(folder / PART).read(use_threads=False).combine_chunks())

    @classmethod
    def empty(cls) -> WordNet:
        """For a language that has none: it relates no words."""
        lists = dict.fromkeys(("bases", *_RELATING), pa.array([[]], pa.list_(pa.int32())))
        return cls(pa.table({"word": [""], "count": [0], "classes": [0], "name": [False]} | lists))

    def __init__(self, table: pa.Table) -> None:
        self.words: list[str] = table["word"].to_pylist()
        self._rows = {word: row for row, word in enumerate(self.words)}
        self.counts: list[int] = table["count"].to_pylist()
        self.classes: list[int] = table["classes"].to_pylist()
        self.names: list[bool] = table["name"].to_pylist()
        self._lists = {
            name: Ragged(np.from_dlpack(column.values), np.from_dlpack(column.offsets))
            for name in ("bases", *_RELATING)
            for column in table[name].chunks
        }

    def bases(self, word: str) -> tuple[int, ...]:
        """The rows of the words that this one may be a form of, the commonest first."""
        found = []
        if (row := self._rows.get(word)) is not None:
            irregular = self._lists["bases"]
            found = irregular.values[irregular.offsets[row] : irregular.offsets[row + 1]].tolist()
            found += [row] if self.classes[row] else []
        may_be_inflected = len(word) > 3 and word.endswith(_ENDINGS) and not word.endswith("ss")
        for kind, ending, instead in _RULES if may_be_inflected else ():
            if word.endswith(ending):
                base = self._rows.get(word.removesuffix(ending) + instead)
                # `owner` and `customer` are no comparatives.
                noun = ending == "er" and row is not None and self.classes[row] == 1
                if base is not None and self.classes[base] & kind and not noun:
                    found.append(base)
        return tuple(sorted(set(found), key=lambda base: (-self.counts[base], base)))

    def kinds(self, bases: Sequence[int]) -> set[int]:
        """The synsets that a word is a kind of, up to a few levels above it."""
        above = self._lists["above"]
        spans = (above.values[above.offsets[base] : above.offsets[base + 1]] for base in bases)
        return {synset for span in spans for synset in span.tolist()}

    def relatives(self, bases: Sequence[Sequence[int]]) -> dict[str, Any]:
        """The synsets that these words mean, are kinds of, oppose and derive from, as matrices."""
        rows = Ragged.of(bases)
        return {name: self._lists[name].merge(rows).matrix(SYNSETS) for name in _RELATING}

    def relations(self, bases: Sequence[Sequence[int]], a: Array, b: Array) -> Array:
        """`Relation` bits between words `a[i]` and `b[i]`, of the words with these base forms."""
        if not any(bases):
            return np.zeros(len(a), np.uint8)
        rows = Ragged.of(bases)
        lists = [self._lists[name].merge(rows) for name in _RELATING]
        # Sparse products have a fixed cost that would be most of the time of a single pair.
        few = len(rows) <= _FEW_WORDS
        senses, above, parents, opposites, kin = (
            _dense(lists) if few else (synsets.matrix(SYNSETS) for synsets in lists)
        )
        meant = senses.T if few else senses.T.tocsr()
        narrower, opposite, related = above @ meant, opposites @ meant, kin @ meant
        first, *others = (
            found.astype(bool).astype(np.uint8) * np.uint8(bit)
            for bit, found in (
                (Relation.SYNONYM, senses @ meant),
                (Relation.ANTONYM, opposite + opposite.T),
                (Relation.NARROWER, narrower),
                (Relation.BROADER, narrower.T),
                (Relation.SIBLING, parents @ parents.T),
                (Relation.KIN, related + related.T),
            )
        )
        bits = sum(others, first)
        if not few:
            bits.sum_duplicates()
        return np.asarray(bits[a, b], np.uint8) if len(a) else np.zeros(0, np.uint8)


def _dense(lists: list[Ragged]) -> Iterator[Any]:
    """Each list as a matrix, with a column for each synset that occurs."""
    occurring = np.unique(np.concatenate([synsets.values for synsets in lists]))
    for synsets in lists:
        matrix = np.zeros((len(synsets), len(occurring)), np.float32)
        matrix[synsets.owner, np.searchsorted(occurring, synsets.values)] = 1
        yield matrix
