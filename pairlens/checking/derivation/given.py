"""What a derivation starts from, and what it gives."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from pairlens.checking.derivation.tables.table import Table, tables_of
from pairlens.records import Span
from pairlens.text.language import Language
from pairlens.text.lexicon import Lexicon
from pairlens.text.statement import Statement
from pairlens.text.values.fields import caption_of, statement_values
from pairlens.text.values.parser import find_values
from pairlens.text.values.value import Value


class Method(StrEnum):
    VALUE = "value"  # Stated, perhaps in another form, or not accounted for.
    ARITHMETIC = "arithmetic"
    BOUND = "bound"
    TABLE = "table"
    LITERAL = "literal"
    CALL = "call"


class Outcome(StrEnum):
    """Only `REFUTES` and `PROVES` overrule the judge, so they must be exact."""

    PROVES = "proves"  # The whole claim holds.
    AGREES = "agrees"  # A part of the claim holds.
    INFORMS = "informs"  # A fact that the judge needs. It may speak either way.
    DOUBTS = "doubts"  # The claim seems wrong, if it has been understood.
    REFUTES = "refutes"


class Derivation(NamedTuple):
    """`shown` is for the user, and `statement` is a sentence that the judge reads as evidence.

    `about` has the words of the claim that it bears out or finds at fault. `uses` numbers
    statements of the sources.
    """

    method: Method
    outcome: Outcome
    shown: str = ""
    statement: str = ""
    about: tuple[str, ...] = ()
    uses: tuple[int, ...] = ()
    chance: float = 1


class Stated(NamedTuple):
    """A value, and the number of the statement that has it."""

    value: Value
    statement: int


class Sources:
    """The texts that claims are checked against. Their statements are numbered throughout."""

    def __init__(
        self, texts: Sequence[str], parsed: Mapping[str, Sequence[Statement]], lexicon: Lexicon
    ) -> None:
        self.texts, self.lexicon = texts, lexicon
        self.statements = [statement for text in texts for statement in parsed[text]]
        # For each statement, the number of its text.
        self.index = [number for number, text in enumerate(texts) for _ in parsed[text]]
        self._parsed, self._content_words = parsed, dict[str, set[str]]()

    @cached_property
    def values(self) -> list[list[Value]]:
        """Of each statement, with spans in its words."""
        found = []
        for text in self.texts:
            language, statements = self.lexicon.language_of(text), self._parsed[text]
            caption = caption_of(statements, language)
            found += [statement_values(own, caption, language) for own in statements]
        return found

    @cached_property
    def stated(self) -> list[Stated]:
        return [Stated(value, at) for at, own in enumerate(self.values) for value in own]

    @cached_property
    def tables(self) -> list[Table]:
        return tables_of(self.statements, self.values, self.lexicon)

    def content_words(self, text: str) -> set[str]:
        if text not in self._content_words:
            self._content_words[text] = {f.key for f in self.lexicon.forms(text) if f.content}
        return self._content_words[text]

    @cached_property
    def words(self) -> list[set[str]]:
        """The content words of each statement and of its context."""
        return [self.content_words(" ".join((*own.context, own.words))) for own in self.statements]

    @cached_property
    def _rarity(self) -> dict[str, float]:
        counts = Counter(word for own in self.words for word in own)
        return {word: math.log(1 + len(self.words) / count) for word, count in counts.items()}

    def overlaps(self, text: str) -> list[float]:
        """For each statement, the weight of the words that it shares with this text."""
        wanted, rarity = self.content_words(text), self._rarity
        # A plain sum would depend on the order of the set, and that differs between processes.
        return [math.fsum(rarity[word] for word in own & wanted) for own in self.words]

    def passage(self, at: int) -> dict[str, object]:
        """A statement as a claim's evidence."""
        (start, end, *_), index = self.statements[at], self.index[at]
        return {"text": self.texts[index][start:end], "span": [start, end], "index": index}

    def statements_at(self, index: int, span: Span) -> list[int]:
        """Those that overlap this span of a text."""
        return [
            at
            for at, own in enumerate(self.statements)
            if self.index[at] == index and own.start < span[1] and span[0] < own.end
        ]


@dataclass(frozen=True)
class Claim:
    """`written` has its markup and `words` has none. `evidence` numbers statements of the sources.

    `before` and `after` have the words of the claims beside it.
    """

    written: str
    words: str
    lead_in: str
    question: str
    language: Language
    evidence: tuple[int, ...] = ()
    before: str = ""
    after: str = ""

    @property
    def values(self) -> tuple[Value, ...]:
        return find_values(self.words, self.language)

    @property
    def asked(self) -> tuple[Value, ...]:
        """The values that the user gave."""
        return find_values(self.question, self.language)
