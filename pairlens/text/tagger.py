"""Parts of speech: pattern.en's lexicon, corrected in context by a linear probe on the encoder."""

from __future__ import annotations

from enum import IntEnum

import numpy as np
from safetensors.numpy import load_file

from pairlens.ragged import Array, Ragged, project
from pairlens.records import Folder
from pairlens.text.lexicon import PENN_TAGS, Form
from pairlens.text.words import Words

PART = "tagger.safetensors"


class Tag(IntEnum):
    NOUN = 0
    NAME = 1
    VERB = 2
    PARTICIPLE = 3
    ADJECTIVE = 4
    ADVERB = 5
    NUMBER = 6
    PRONOUN = 7
    DETERMINER = 8
    PREPOSITION = 9
    CONJUNCTION = 10
    AUXILIARY = 11
    POSSESSIVE = 12
    MARK = 13


VERBS = frozenset({Tag.VERB, Tag.PARTICIPLE, Tag.AUXILIARY})
TAG_NAMES = [tag.name.lower() for tag in Tag]
CLUES = 3 * len(PENN_TAGS) + 8
TAG_OF_PENN = {
    penn: tag
    for tag, listed in {
        Tag.NOUN: "NN NNS FW SYM $ #",
        Tag.NAME: "NNP NNPS",
        Tag.VERB: "VB VBD VBG VBP VBZ",
        Tag.PARTICIPLE: "VBN",
        Tag.ADJECTIVE: "JJ JJR JJS",
        Tag.ADVERB: "RB RBR RBS RP UH",
        Tag.NUMBER: "CD",
        Tag.PRONOUN: "PRP WP WDT EX",
        Tag.DETERMINER: "DT PDT PRP$ WP$",
        Tag.PREPOSITION: "IN TO",
        Tag.CONJUNCTION: "CC WRB",
        Tag.AUXILIARY: "MD",
        Tag.POSSESSIVE: "POS",
    }.items()
    for penn in listed.split()
}


def usual_tag(form: Form) -> Tag:
    """The lexicon's tag, whatever the context. A capitalised word that it lacks is a name."""
    if form.content and form.text[0].isupper() and (form.name or not form.bases):
        return Tag.NUMBER if form.number else Tag.NAME
    return Tag.MARK if form.mark else TAG_OF_PENN.get(PENN_TAGS[form.penn], Tag.NOUN)


def clues(words: Words) -> Ragged:
    """Which of `CLUES` binary features each word has: nearby lexicon tags, and its shape."""
    size = len(PENN_TAGS)
    shape = (
        words.capital * 4 + (words.of_text.position == 0) * 2 + words.each(lambda form: form.name)
    )
    columns = [
        words.penn,
        size + words.shifted(words.penn, -1, 1),
        2 * size + words.shifted(words.penn, 1, 1),
        3 * size + shape,
    ]
    return Ragged(np.stack(columns, axis=1).ravel(), np.arange(len(shape) + 1) * len(columns))


class Tagger:
    def __init__(self, folder: Folder) -> None:
        self.weights = load_file(folder / PART)

    def tag(self, words: Words, vectors: Array) -> Array:
        logits = project(vectors, self.weights["vector"]) + clues(words).pool(self.weights["clues"])
        logits[:, Tag.MARK] = np.where(words.mark, np.inf, -np.inf)
        return np.asarray(logits.argmax(axis=1))
