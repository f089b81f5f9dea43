"""What is known of a word without its context, and what tells it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from pairlens.records import Span
from pairlens.text.language import Language
from pairlens.text.wordnet import WordNet

PENN_TAGS = (
    "? . CC CD DT EX IN JJ JJR JJS MD NN NNS NNP NNPS POS PRP PRP$ RB RBR RP TO UH VB VBD "
    "VBG VBN VBP VBZ WDT WP WRB"
).split()


class Form(NamedTuple):
    """A spelling. Those with one `key` are the same word: `rose` and `rises`, `5` and `five`.

    A `known` word is in the dictionary. Of a typo, `normal` is the word that was meant.
    """

    language: Language
    text: str
    normal: str
    key: str
    bases: tuple[int, ...] = ()
    penn: int = 0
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


class Lexicon(ABC):
    """Cuts texts into words, and looks those up. `language` is what the methods may assume."""

    language: Language
    wordnet: WordNet

    @abstractmethod
    def form(self, text: str) -> Form:
        """One word, as it is written."""

    def language_of(self, text: str) -> Language:
        return self.language

    @abstractmethod
    def spans(self, text: str) -> list[Span]:
        """At least one, for any text."""

    @abstractmethod
    def forms(self, text: str) -> list[Form]:
        """The words as they stand."""

    @abstractmethod
    def read(self, text: str, raw: bool) -> tuple[list[Span], Sequence[Hashable]]:
        """The words' spans, and for each all that `look_up` needs to know of it."""

    @abstractmethod
    def look_up(self, word: Any) -> Form: ...
