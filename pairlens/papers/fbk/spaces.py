"""Section 2.2, word embedding: three vector spaces, and a chunk as the mean of its words."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pairlens.embedding.word_vectors import WordVectors, load_vectors, parts
from pairlens.ragged import Array, Ragged, ratio
from pairlens.records import Folder
from pairlens.text.words import Words

SIZE = 100
NAMES = ("word2vec", "news", "glove")
PARTS = tuple(part for name in NAMES for part in parts(name))


class Spaces:
    def __init__(self, folder: Folder) -> None:
        self._spaces = [WordVectors.load(folder, name) for name in NAMES]

    def of(self, words: Words, table: Array) -> list[Array]:
        """Each word's vector in each space. The encoder's `table` stands in for an empty one."""
        spelt = [form.text for form in words.forms]
        return [s.lookup(spelt)[words.form] if s.words else table for s in self._spaces]


def chunk_means(chunks: Ragged, vectors: Array) -> Array:
    """The element-wise mean over the words that have a vector."""
    known = chunks.sum(np.asarray(vectors.any(axis=1)))
    return ratio(chunks.pool(vectors), known[:, None]).astype(np.float32)


def train_word2vec(folder: Path, sentences: Sequence[Sequence[str]], seed: int) -> None:
    """Mikolov et al. (2013), on one thread so that the seed decides the result."""
    from gensim.models import Word2Vec

    model = Word2Vec(sentences, vector_size=SIZE, min_count=3, alpha=0.05, seed=seed, workers=1)
    WordVectors.of(model.wv).save(folder, "word2vec")


def copy_vectors(folder: Path, news: Path | None, glove: Path | None) -> None:
    third = WordVectors.of(load_vectors(glove)) if glove else WordVectors([], np.zeros((0, 1)))
    third.save(folder, "glove")
    WordVectors.of(load_vectors(news)).save(folder, "news")
