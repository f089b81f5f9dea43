"""The Paraphrase Database (section 3.1): which words are paraphrases of each other."""

from __future__ import annotations

import gzip
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy import sparse

from pairlens.errors import InputError
from pairlens.ragged import Array, Ragged
from pairlens.records import Folder

PART = "ppdb.parquet"
PAIR_LIST = "ppdb/ppdb-1.0-xxxl-lexical.extended.synonyms.uniquepairs"
_REMEDY = "Give PPDB's own file or two words a line, plain or gzipped, or leave --ppdb out."


def read_ppdb(path: Path) -> list[tuple[str, str]]:
    """The pairs of single words in PPDB's own format (`|||`), or in a list of two words a line."""
    pairs = set()
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as f:
            for line in f:
                sides = line.split("|||", 3)[1:3] if "|||" in line else line.split()
                words = " ".join(sides).lower().split()
                if len(sides) == len(words) == 2:
                    pairs.add((min(words), max(words)))
    except (OSError, UnicodeError, EOFError, zlib.error) as error:
        raise InputError(f"{path} cannot be read ({error}). {_REMEDY}") from error
    if not pairs:
        raise InputError(f"{path} holds no pair of single words. {_REMEDY}")
    return sorted(pairs)


def save_ppdb(pairs: Sequence[tuple[str, str]], folder: Path) -> None:
    a, b = zip(*pairs, strict=True)
    pq.write_table(pa.table({"a": a, "b": b}), folder / PART, compression="zstd")


class Paraphrases:
    def __init__(self, folder: Folder) -> None:
        table = pq.ParquetFile(folder / PART).read(use_threads=False)
        words = pc.unique(pa.chunked_array(table["a"].chunks + table["b"].chunks))
        self._rows = {word: row for row, word in enumerate(words.to_pylist())}
        ends = tuple(pc.index_in(table[side], words).to_numpy() for side in "ab")
        listed = sparse.csr_array((np.ones(len(table), np.float32), ends), shape=(len(words),) * 2)
        self._listed = listed + listed.T

    def between(self, spellings: Sequence[Sequence[str]], a: Array, b: Array) -> Array:
        """Whether any spelling of word `a[i]` is listed with any of word `b[i]`."""
        rows = [[self._rows[word] for word in own if word in self._rows] for own in spellings]
        known = Ragged.of(rows).matrix(len(self._rows))
        listed = known @ self._listed @ known.T
        listed.sum_duplicates()
        return np.asarray(listed[a, b] > 0) if len(a) else np.zeros(0, bool)
