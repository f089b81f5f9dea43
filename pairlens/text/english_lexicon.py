"""English words, with their base forms, tags and typos. Each spelling is looked up once."""

from __future__ import annotations

import math
import re
import unicodedata
from functools import cached_property

import pyarrow.parquet as pq

from pairlens.caching import weak_lru_cache
from pairlens.records import Folder, Span
from pairlens.text import wordnet
from pairlens.text.english import ENGLISH, English
from pairlens.text.graphemes import without_skin_tone
from pairlens.text.lexicon import PENN_TAGS, Form, Lexicon
from pairlens.text.spelling import Speller
from pairlens.text.symbols import spellings
from pairlens.text.tokens import OPERATORS, normal_form, word_spans
from pairlens.text.values.english_numbers import number_key, version_key

PART = "lexicon.parquet"
PARTS = (PART, wordnet.PART)
_NUMBER = PENN_TAGS.index("CD")
_VERSION = re.compile(r"v\d+(?:\.\d+)+")
_MAY_BE_TYPO = re.compile(r"[a-z]{3,24}|[A-Z][a-z]{6,24}")
_AFFIXED = re.compile(rf"(?:{'|'.join(English.WORD_PREFIXES)})(.{{4,}})")


class EnglishLexicon(Lexicon):
    language = ENGLISH

    def __init__(self, folder: Folder) -> None:
        table = pq.ParquetFile(folder / PART).read(use_threads=False)
        self._tags = dict(zip(table["word"].to_pylist(), table["tag"].to_pylist(), strict=True))
        self.wordnet = wordnet.WordNet.read(folder)
        self._forms = weak_lru_cache(self._form, 100_000)
        self._corrections = weak_lru_cache(self._corrected, 100_000)

    def form(self, text: str) -> Form:
        return self._forms(text)

    def spans(self, text: str) -> list[Span]:
        return word_spans(text)

    def forms(self, text: str) -> list[Form]:
        return [self.form(text[start:end]) for start, end in word_spans(text)]

    def read(self, text: str, raw: bool) -> tuple[list[Span], list[tuple[str, bool]]]:
        spans = word_spans(text)
        return spans, spellings(text, spans, raw)

    def look_up(self, word: tuple[str, bool]) -> Form:
        text, may_be_typo = word
        return self._corrections(text) if may_be_typo else self._forms(text)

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
        return math.inf if word in English.FUNCTION_WORDS else max(counts, default=0)

    def _form(self, text: str) -> Form:
        normal = normal_form(text)
        short = English.SHORT_FORMS.get(normal, normal)
        if _VERSION.fullmatch(normal):
            return Form(
                ENGLISH, text, normal[1:], version_key(normal[1:]), (), _NUMBER, number=True
            )
        if number := number_key(normal):
            return Form(ENGLISH, text, normal, number, (), _NUMBER, number=True)
        if not any(letter.isalnum() for letter in short):
            # Operators and emoji carry meaning, as words do.
            sign = normal in OPERATORS or any(
                unicodedata.category(part) in ("Sm", "So", "Sc") for part in normal
            )
            return Form(
                ENGLISH,
                text,
                normal,
                OPERATORS.get(normal, without_skin_tone(normal)),
                (),
                PENN_TAGS.index("."),
                mark=not sign,
            )
        if len(text) == 1 and text.isupper() and text != "I":
            return Form(ENGLISH, text, normal, normal, (), PENN_TAGS.index("NNP"), name=True)
        lower = self._tags.get(normal)
        penn = self._tags.get(text, lower) or self._tags.get(normal.title(), 0)
        if short in English.FUNCTION_WORDS and text not in English.NOT_FUNCTION_WORDS:
            return Form(ENGLISH, text, normal, short, (), lower or penn, function=True)
        plain = short.replace(".", "").replace("-", "")
        bases = self.wordnet.bases(short) or self.wordnet.bases(plain)
        key = self.wordnet.words[bases[0]] if bases and short == plain else plain
        name = self.wordnet.names[bases[0]] if bases else lower is None and penn > 0
        spelt = tuple(self.wordnet.words[base] for base in bases)
        known = bool(bases or penn) or short != normal
        return Form(
            ENGLISH, text, normal, key, bases, penn, name=name, base_words=spelt, known=known
        )
