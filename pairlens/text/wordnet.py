"""The compact WordNet table of a model: base forms, and how two words relate."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from scipy import sparse

from pairlens.ragged import Array, Ragged

PART = "wordnet.parquet"
SYNSETS = 120_000
CLASSES = "nvar"

_ENDINGS = {
    "n": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y",
    "v": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "a": "er: est: er:e est:e",
}
_RULES = [
    (1 << CLASSES.index(kind), ending, instead)
    for kind, rules in _ENDINGS.items()
    for ending, instead in (rule.split(":") for rule in rules.split())
]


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
    def __init__(self, folder: Path) -> None:
        table = pq.ParquetFile(folder / PART).read(use_threads=False).combine_chunks()
        self.words: list[str] = table["word"].to_pylist()
        self._rows = {word: row for row, word in enumerate(self.words)}
        self.counts: list[int] = table["count"].to_pylist()
        self.classes: list[int] = table["classes"].to_pylist()
        self.names: list[bool] = table["name"].to_pylist()
        self._lists = {
            name: Ragged(np.from_dlpack(column.values), np.from_dlpack(column.offsets))
            for name in ("bases", "senses", "above", "parents", "opposites", "kin")
            for column in table[name].chunks
        }

    def bases(self, word: str) -> tuple[int, ...]:
        """The rows of the words that this one may be a form of, the commonest first."""
        found = []
        if (row := self._rows.get(word)) is not None:
            irregular = self._lists["bases"]
            found = irregular.values[irregular.offsets[row] : irregular.offsets[row + 1]].tolist()
            found += [row] if self.classes[row] else []
        for kind, ending, instead in _RULES if len(word) > 3 else ():
            if word.endswith(ending) and not word.endswith("ss"):
                base = self._rows.get(word.removesuffix(ending) + instead)
                # `owner` and `customer` are no comparatives.
                noun = ending == "er" and row is not None and self.classes[row] == 1
                if base is not None and self.classes[base] & kind and not noun:
                    found.append(base)
        return tuple(sorted(set(found), key=lambda base: (-self.counts[base], base)))

    def relations(self, bases: Sequence[Sequence[int]], a: Array, b: Array) -> Array:
        """`Relation` bits between words `a[i]` and `b[i]`, of the words with these base forms."""
        rows = Ragged.of(bases)
        senses, above, parents, opposites, kin = (
            self._lists[name].merge(rows).matrix(SYNSETS)
            for name in ("senses", "above", "parents", "opposites", "kin")
        )
        meant = senses.T.tocsr()
        narrower, opposite, related = above @ meant, opposites @ meant, kin @ meant
        bits = sparse.csr_array((len(rows), len(rows)), dtype=np.uint8)
        for bit, found in (
            (Relation.SYNONYM, senses @ meant),
            (Relation.ANTONYM, opposite + opposite.T),
            (Relation.NARROWER, narrower),
            (Relation.BROADER, narrower.T),
            (Relation.SIBLING, parents @ parents.T),
            (Relation.KIN, related + related.T),
        ):
            bits = bits + found.astype(bool).astype(np.uint8) * np.uint8(bit)
        bits.sum_duplicates()
        return np.asarray(bits[a, b], np.uint8) if len(a) else np.zeros(0, np.uint8)
