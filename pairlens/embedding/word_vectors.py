"""Static word vectors: read from a word2vec or GloVe file, and kept in a model folder."""

from __future__ import annotations

import json
import zlib
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from safetensors.numpy import load_file, save

from pairlens.errors import InputError
from pairlens.ragged import Array
from pairlens.records import Folder

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

# Both formats list the commonest words first, so the rest of a larger file matters little.
MOST_WORDS = 200_000
SAMPLE = "models/word2vec_sample/pruned.word2vec.txt"


def require_gensim() -> None:
    if find_spec("gensim") is None:
        raise InputError(
            "This needs gensim, which is installed with pairlens on Python 3.11 to 3.13 only. "
            "Train under one of those; the trained models work under any."
        )


def vector_file(path: Path | None) -> Path:
    """The file to read: `path`, or else NLTK's sample of the Google News vectors."""
    require_gensim()
    if path is None:
        import nltk

        try:
            return Path(str(nltk.data.find(SAMPLE)))
        except LookupError as error:
            raise InputError(
                "NLTK lacks word2vec_sample. Run `pairlens datasets fetch` or "
                "`python -m nltk.downloader word2vec_sample`, or give a file of word vectors."
            ) from error
    if not path.is_file():
        raise InputError(
            f"There is no file {path}. Give a word2vec or GloVe file, or leave the option out."
        )
    return path


def load_vectors(path: Path | None) -> KeyedVectors:
    """The first `MOST_WORDS` of a word2vec file (text or binary) or a GloVe file, maybe gzipped."""
    path = vector_file(path)
    from gensim.models import KeyedVectors
    from gensim.utils import open as open_any

    try:
        with open_any(str(path), "rb") as file:
            counts, start = file.readline(100_000).split(), file.read(4096)
        header = len(counts) == 2 and all(count.isdigit() for count in counts)
        binary = header and any(byte < 9 for byte in start)
        vectors = KeyedVectors.load_word2vec_format(
            str(path),
            binary=binary,
            no_header=not header,
            limit=MOST_WORDS,
            unicode_errors="replace",
        )
        if not vectors.vectors.size:
            raise ValueError("it holds no vectors")
    except (ValueError, TypeError, EOFError, OSError, zlib.error) as error:
        raise InputError(
            f"{path} cannot be read as word vectors ({str(error)[:80]}). Give a word2vec file "
            "(text or binary) or a GloVe file, plain or gzipped. Unpack a zip archive first."
        ) from error
    return vectors


def parts(stem: str) -> tuple[str, str]:
    """The files of the vectors saved under this name."""
    return f"{stem}.safetensors", f"{stem}-words.json"


class WordVectors:
    """Vectors in half precision, which need no gensim."""

    def __init__(self, words: Sequence[str], matrix: Array) -> None:
        self.words, self.matrix = list(words), np.ascontiguousarray(matrix, np.float16)
        self._rows = {word: row for row, word in enumerate(self.words)}

    @classmethod
    def of(cls, vectors: KeyedVectors) -> WordVectors:
        return cls(vectors.index_to_key, vectors.vectors)

    @classmethod
    def load(cls, folder: Folder, stem: str) -> WordVectors:
        matrix, words = (folder / name for name in parts(stem))
        return cls(json.loads(words.read_bytes()), load_file(matrix)["vectors"])

    def save(self, folder: Path, stem: str) -> None:
        matrix, words = (folder / name for name in parts(stem))
        matrix.write_bytes(save({"vectors": self.matrix}))
        words.write_text(json.dumps(self.words), encoding="utf-8")

    def row(self, *spellings: str) -> int:
        """The row of the first of these spellings that is known, or -1."""
        return next((self._rows[word] for word in spellings if word in self._rows), -1)

    def take(self, rows: Array | Sequence[int]) -> Array:
        """The vectors in these rows, as float32. Row -1 gives zeros."""
        at = np.asarray(rows, np.int64)
        return np.asarray(self.matrix[at].astype(np.float32) * (at >= 0)[:, None])

    def lookup(self, words: Sequence[str]) -> Array:
        """A vector for each word: as spelt, in lower case or capitalised, or else zeros."""
        return self.take([self.row(word, word.lower(), word.capitalize()) for word in words])
