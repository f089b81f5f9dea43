"""Sentence splitting."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from pairlens.records import Span
from pairlens.text.english import English
from pairlens.text.graphemes import head
from pairlens.text.identification import is_foreign

# A longer sentence is cut, at a comma where there is one. Transcripts may have no full stops.
MAX_WORDS, MAX_CHARACTERS = 70, 700
# The characters on each side of a full stop that tell its language.
_CONTEXT = 100

# A line, with those that continue it in a hard-wrapped paragraph. Such a line starts in lower case,
# or follows a word that cannot end a sentence. It may be indented.
_OPEN_END = "|".join(rf"(?<= {word})" for word in sorted(English.NEVER_LAST))
LINE = re.compile(
    rf"[^\n\r]+(?:(?:(?<![.!?:])\r?\n(?=[ \t]*[a-z][a-z, ])|(?:{_OPEN_END})\r?\n(?=[ \t]*[\w$€£]))"
    r"(?![^\n:]{0,20}:|[ \t]*(?:\d{1,2}|[a-z])[.)] )[^\n\r]+)*"
)
# The stops of other scripts. Each ends a sentence, with or without a space after it.
WIDE_STOPS = "。！？｡।॥؟۔։።။"
_STOP = re.compile(
    r"""(?<![.!?])[.!?]{1,5}["'”’)\]»]{0,3}(?=\s|[A-Z][a-z]|["“][A-Z])"""
    rf"""|[{WIDE_STOPS}]+["”’)」』）]*"""
)
# Outside English: an ordinal such as "3.", or a short word without a vowel such as "bzw.".
_MAY_BE_SHORT = re.compile(r"\d{1,2}|[b-df-hj-np-tv-xz]{2,4}|ca|inkl|[бв-джзк-нп-тф-щ]{1,3}")
_LAST_WORD = re.compile(r"(?:\w['’])?[\w.]*$")
_NEXT = re.compile(r"\s*(.?)", re.DOTALL)
_SPACELESS = re.compile(r"\S+")
# A run without spaces, as in Chinese, may be cut after each piece of so many characters.
_PIECE = MAX_CHARACTERS // 7
# The spaces that a tokeniser leaves: "he did n't go , ( he said ) ."
_TOKENISED = re.compile(r" (?=[.,;!?)](?: |$)|(?:n't|'s|'re|'ve|'ll|'d|'m) )|(?<=[($£€]) ")


def tidy(words: str) -> str:
    """On one line, and with spaces and apostrophes as they are usually written."""
    return _TOKENISED.sub("", " ".join(words.split()).replace("’", "'"))


def has_stop(words: str) -> bool:
    return words.endswith((".", *WIDE_STOPS))


def sentence_ends(text: str, start: int, end: int) -> list[int]:
    """The place after each stop that ends a sentence, in this part of one line."""
    cased = not text[start:end].islower()
    return [stop.end() for stop in _STOP.finditer(text, start, end) if _ends(text, stop, cased)]


def sentence_spans(text: str, start: int, end: int) -> Iterator[Span]:
    """The sentences of this part of one line. A very long one comes in parts."""
    for first, last in pairwise([start, *sentence_ends(text, start, end), end]):
        yield from short_spans(text, first, last)


def _ends(text: str, stop: re.Match[str], cased: bool) -> bool:
    word = _LAST_WORD.findall(text[max(stop.start() - 12, 0) : stop.start()])[0].lower()
    following = _NEXT.findall(text[stop.end() : stop.end() + 20])[0]
    if stop[0][0] in WIDE_STOPS:
        return True
    if not word:  # Tokenised text has a space before its full stops.
        return True
    if cased and following.islower():
        return False
    if not stop[0].startswith("."):
        return True
    last = word.rpartition(".")[2]
    initial = len(last) == 1 and last.islower()
    numbering = word in English.NUMBERING_ABBREVIATIONS and following.isdigit()
    if initial or numbering or word in English.ABBREVIATIONS:
        return False
    around = text[max(stop.start() - _CONTEXT, 0) : stop.end() + _CONTEXT]
    return not (_MAY_BE_SHORT.fullmatch(word) and is_foreign(around))


def _pieces(text: str, start: int, end: int) -> Iterator[Span]:
    for run in _SPACELESS.finditer(text, start, end):
        first, last = run.span()
        while last - first > _PIECE:
            size = len(head(text[first : first + _PIECE + 1], _PIECE)) or _PIECE
            yield first, first + size
            first += size
        yield first, last


def short_spans(text: str, start: int, end: int) -> Iterator[Span]:
    """The span without its outer spaces, in parts if it is too long. Nothing if it has no word."""
    words = list(_pieces(text, start, end))
    at = 0
    while at < len(words):
        count = sum(e - words[at][0] <= MAX_CHARACTERS for _, e in words[at : at + MAX_WORDS])
        if at + count < len(words):
            late = range(count, count // 3, -1)
            count = next(
                (n for n in late if text[words[at + n - 1][1] - 1] in ",;"), -(-2 * count // 3)
            )
        span = words[at][0], words[at + count - 1][1]
        if any(map(str.isalnum, text[slice(*span)])):
            yield span
        at += count
