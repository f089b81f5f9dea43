"""A claim: what a text asserts in one place, and where its words stand in that text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import StrEnum
from functools import cache

from pairlens.records import Span
from pairlens.text.language import Language, any_of
from pairlens.text.lexicon import Lexicon
from pairlens.text.long_words import with_stand_ins
from pairlens.text.markup import Cleaned
from pairlens.text.statement import Layout


class Kind(StrEnum):
    STATEMENT = "statement"
    SHORT_ANSWER = "short answer"  # A reference such as "1989", which asserts nothing by itself.
    YES = "yes"  # The answer to the row's question.
    NO = "no"
    ABSENCE = "absence"  # That the sources lack something.
    REFUSAL = "refusal"  # No claim: it marks a text that declines.


@dataclass(frozen=True)
class Assertion:
    """A claim, as a span of the row's `index`th text.

    A model reads `lead_in`, which is its headings or its question, and then its plain `words`.
    `chatter` is the chance that it is only small talk. `is_part` marks an item of a reference
    that lists several.
    """

    index: int
    start: int
    end: int
    words: str
    lead_in: str = ""
    kind: Kind = Kind.STATEMENT
    layout: Layout = Layout.SENTENCE
    chatter: float = 0.0
    is_part: bool = False

    @property
    def reading(self) -> str:
        return f"{self.lead_in} {self.words}".strip()


@cache
def yes_or_no(language: Language) -> re.Pattern[str]:
    """Matches an opening such as "Yes,"."""
    words = any_of(language.YES_WORDS | language.NO_WORDS)
    return re.compile(rf"\W*({words}) ?(?:[,.!;:–—。，、！।،]|- |$)", re.IGNORECASE)


def polarity(words: str, language: Language) -> Kind | None:
    """Whether a text opens with a yes or a no."""
    if not (found := yes_or_no(language).match(words)):
        return None
    return Kind.YES if found[1].lower() in language.YES_WORDS else Kind.NO


def verdict_in(words: str, question: str, language: Language) -> Kind | None:
    """The yes or the no that these words amount to, as "That's correct" or "You can't" do."""
    bare = words.strip(" ,.!;:-–—").lower().replace("’", "'")
    found = re.fullmatch(language.VERDICT, bare)
    if not found and "?" in question:
        found = re.fullmatch(language.SHORT_REPLY, bare)
    if not found:
        return polarity(words, language) if yes_or_no(language).fullmatch(words) else None
    if opening := polarity(bare, language):
        return opening
    is_denied = bool(re.search(r"n't|not\b", bare))
    is_no = bool(found.groupdict().get("no")) or bare.endswith(" no")
    return Kind.NO if is_denied != is_no else Kind.YES


def located(words: str, spans: Sequence[Span], written: str, lexicon: Lexicon) -> list[Span | None]:
    """Where each of these spans of the plain words stands in the text as it was written."""
    short = with_stand_ins(Cleaned.unchanged(written))
    theirs = lexicon.spans(short.text)
    ours = [words[start:end].casefold() for start, end in spans]
    others = [short.text[start:end].casefold().replace("’", "'") for start, end in theirs]
    found: list[Span | None] = [None] * len(spans)
    for at, there, size in SequenceMatcher(None, ours, others, False).get_matching_blocks():
        found[at : at + size] = [short.given(*span) for span in theirs[there : there + size]]
    return found
