"""Chunks, as the iSTS task cuts them: a preposition joins its noun phrase, `not` its verb."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from safetensors.numpy import load_file

from pairlens.ragged import Array, Ragged, project
from pairlens.records import Folder
from pairlens.text import tagger
from pairlens.text.english import English
from pairlens.text.tagger import Tag
from pairlens.text.words import Words
from pairlens.trees import Trees

TREES = "chunker.txt"
PROBE = "chunker.safetensors"
PARTS = (TREES, PROBE, tagger.PART)
LONGEST = 12
KINDS = ("NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "O")

_KIND_OF_HEAD = np.array([0, 0, 1, 1, 3, 4, 0, 0, 0, 5, 6, 1, 0, 6])
_HEAD_RANK = np.array([5, 5, 6, 4, 3, 2, 3, 3, 1, 1, 1, 3.5, 0, 0])
_CLOSED = {word: n for n, word in enumerate([*sorted(English.FUNCTION_WORDS), *",.-\"':$%("], 1)}


@dataclass(frozen=True)
class Chunks:
    """Chunks are numbered through all the texts, and hold every word between them."""

    tags: Array
    words: Ragged
    of_text: Ragged

    @classmethod
    def starting_at(cls, opens: Array, tags: Array, words: Words) -> Chunks:
        starts = np.flatnonzero(opens | (words.of_text.position == 0))
        inside = Ragged(np.arange(len(tags)), np.append(starts, len(tags)))
        return cls(tags, inside, Ragged.groups(words.of_text.owner[starts], len(words.texts)))

    @classmethod
    def of_single_words(cls, words: Words) -> Chunks:
        """For a language without a tagger. Tags only tell content from the rest."""
        kinds = [words.mark, words.each(lambda form: form.number), words.content]
        tags = np.select(kinds, [Tag.MARK, Tag.NUMBER, Tag.NOUN], Tag.DETERMINER)
        return cls.starting_at(np.ones(len(tags), bool), tags, words)

    @cached_property
    def head(self) -> Array:
        return heads(self.words, self.tags)

    @cached_property
    def kind(self) -> Array:
        """Each chunk's index in `KINDS`."""
        kind = _KIND_OF_HEAD[self.tags[self.head]]
        governed = (self.tags[self.words.first] == Tag.PREPOSITION) & np.isin(kind, (0, 3))
        return np.where(governed, KINDS.index("PP"), kind)


def heads(phrases: Ragged, tags: Array) -> Array:
    """The head word of each phrase: its last verb, else its last noun, and so on."""
    rank = _HEAD_RANK[tags[phrases.values]] + phrases.position * 1e-5
    return np.asarray(phrases.values[phrases.argmax(rank)])


def probe_opening(words: Words, vectors: Array, tags: Array, weights: dict[str, Array]) -> Array:
    """A linear probe's score of whether each word opens a chunk, from it and the word before."""
    own, before = project(vectors, weights["opening"]).T
    by_tags = weights["opening_tags"][words.shifted(tags, -1, Tag.MARK), tags]
    return np.asarray(own + words.shifted(before, -1, 0) + by_tags)


def opening_features(words: Words, vectors: Array, tags: Array, probes: list[Array]) -> Array:
    closed = words.each(lambda form: _CLOSED.get(form.normal, 0))
    near = np.einsum("ij,ij->i", vectors, words.shifted(vectors, -1, 0))
    position, size = words.of_text.position, words.of_text.lengths[words.of_text.owner]
    verbs = np.cumsum(np.isin(tags, (Tag.VERB, Tag.AUXILIARY)))
    columns = [words.shifted(tags, by) for by in range(-3, 3)]
    for values in (words.penn, closed, words.capital.astype(int), near, *probes):
        columns += [words.shifted(values, by) for by in (-1, 0, 1)]
    columns += [position, size - position, verbs - verbs[words.of_text.first][words.of_text.owner]]
    return np.stack(columns, axis=1, dtype=np.float32)


CATEGORICAL = list(range(12))


class Chunker:
    def __init__(self, folder: Folder) -> None:
        self._tagger = tagger.Tagger(folder)
        self._probe = load_file(folder / PROBE)
        self._trees = Trees(folder / TREES, early_stop=True)

    def chunk(self, words: Words, vectors: Array) -> Chunks:
        tags = self._tagger.tag(words, vectors)
        probes = [
            probe_opening(words, vectors, tags, weights)
            for weights in (self._tagger.weights, self._probe)
        ]
        opens = self._trees.predict(opening_features(words, vectors, tags, probes)) > 0.5
        opens |= words.opens_paragraph
        stop = words.each(lambda form: form.normal in ".!?;")
        found = Chunks.starting_at(opens | stop | words.shifted(stop, -1, 0), tags, words)
        return Chunks.starting_at(found.words.position % LONGEST == 0, tags, words)
