"""What is known of a word without its context. Each spelling is looked up once."""

from __future__ import annotations

import math
import re
import unicodedata
from functools import cached_property, lru_cache
from typing import NamedTuple

import pyarrow.parquet as pq

from pairlens.records import Folder
from pairlens.text import wordnet
from pairlens.text.english import FUNCTION_WORDS, NOT_FUNCTION_WORDS, SHORT_FORMS, WORD_PREFIXES
from pairlens.text.numbers import number_key, version_key
from pairlens.text.spelling import Speller
from pairlens.text.tokens import OPERATORS, normal_form

PART = "lexicon.parquet"
PARTS = (PART, wordnet.PART)
PENN_TAGS = (
    "? . CC CD DT EX IN JJ JJR JJS MD NN NNS NNP NNPS POS PRP PRP$ RB RBR RP TO UH VB VBD "
    "VBG VBN VBP VBZ WDT WP WRB"
).split()
_NUMBER = PENN_TAGS.index("CD")
_VERSION = re.compile(r"v\d+(?:\.\d+)+")
_MAY_BE_TYPO = re.compile(r"[a-z]{3,24}|[A-Z][a-z]{6,24}")
_AFFIXED = re.compile(rf"(?:{'|'.join(WORD_PREFIXES)})(.{{4,}})")


class Form(NamedTuple):
    """A spelling. Those with one `key` are the same word: `rose` and `rises`, `5` and `five`.

    A `known` word is in the dictionary. Of a typo, `normal` is the word that was meant.
    """

    text: str
    normal: str
    key: str
    bases: tuple[int, ...]
    penn: int
    number: bool = False
    function: bool = False
    mark: bool = False
    name: bool = False
    base_words: tuple[str, ...] = ()
    known: bool = True

    @property
    def lemmas(self) -> tuple[str, ...]:
        """Every word that this may be a form of: `left` is also `leave`."""
        return (self.normal, *self.base_words)

    @property
    def content(self) -> bool:
        return not (self.function or self.mark)


class Lexicon:
    def __init__(self, folder: Folder) -> None:
        table = pq.ParquetFile(folder / PART).read(use_threads=False)
        self._tags = dict(zip(table["word"].to_pylist(), table["tag"].to_pylist(), strict=True))
        self.wordnet = wordnet.WordNet(folder)
        self.form = lru_cache(maxsize=100_000)(self._form)

        self.corrected = lru_cache(maxsize=100_000)(self._corrected)

    def _corrected(self, text: str) -> Form:
        """The word that was meant. With a capital it may be a name, and needs more cause."""
        form = self.form(text)
        if form.known or not _MAY_BE_TYPO.fullmatch(text):
            return form
        if (derived := _AFFIXED.fullmatch(form.normal)) and self.wordnet.bases(derived[1]):
            return form
        meant = self._speller.meant(form.normal, strict=not text.islower())
        if not meant or not (text.islower() or self._frequency(meant)):
            return form
        return self.form(meant)._replace(text=text, known=False)

    @cached_property
    def _speller(self) -> Speller:
        listed = {word for word in self._tags if word.islower()} | {*self.wordnet.words}
        return Speller((word for word in listed if word.isalpha()), self._frequency)

    def _frequency(self, word: str) -> float:
        counts = (self.wordnet.counts[base] for base in self.wordnet.bases(word))
        return math.inf if word in FUNCTION_WORDS else max(counts, default=0)

    def _form(self, text: str) -> Form:
        normal = normal_form(text)
        short = SHORT_FORMS.get(normal, normal)
        if _VERSION.fullmatch(normal):
            return Form(text, normal[1:], version_key(normal[1:]), (), _NUMBER, number=True)
        if number := number_key(normal):
            return Form(text, normal, number, (), _NUMBER, number=True)
        if not any(letter.isalnum() for letter in short):
            # Operators and emoji carry meaning, as words do.
            sign = unicodedata.category(normal[-1]) in ("Sm", "So", "Sc") or normal in OPERATORS
            return Form(
                text, normal, OPERATORS.get(normal, normal), (), PENN_TAGS.index("."), mark=not sign
            )
        if len(text) == 1 and text.isupper() and text != "I":
            return Form(text, normal, normal, (), PENN_TAGS.index("NNP"), name=True)
        lower = self._tags.get(normal)
        penn = self._tags.get(text, lower) or self._tags.get(normal.title(), 0)
        if short in FUNCTION_WORDS and text not in NOT_FUNCTION_WORDS:
            return Form(text, normal, short, (), lower or penn, function=True)
        plain = short.replace(".", "").replace("-", "")
        bases = self.wordnet.bases(short) or self.wordnet.bases(plain)
        key = self.wordnet.words[bases[0]] if bases and short == plain else plain
        name = self.wordnet.names[bases[0]] if bases else lower is None and penn > 0
        spelt = tuple(self.wordnet.words[base] for base in bases)
        known = bool(bases or penn) or short != normal
        return Form(text, normal, key, bases, penn, name=name, base_words=spelt, known=known)
