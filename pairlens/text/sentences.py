"""Sentence splitting."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from pairlens.records import Span
from pairlens.text.english import ABBREVIATIONS, NUMBERING_ABBREVIATIONS

# A longer sentence is cut, at a comma where there is one. Transcripts may have no full stops.
MAX_WORDS, MAX_CHARACTERS = 70, 700

# A line, with those that continue it in a hard-wrapped paragraph.
LINE = re.compile(r"[^\n\r]+(?:(?<![.!?:])\r?\n(?=[a-z][a-z, ])(?![^\n:]{0,20}:)[^\n\r]+)*")
_STOP = re.compile(r"""(?<![.!?])[.!?]{1,5}["'”’)\]]{0,3}(?=\s|[A-Z][a-z]|["“][A-Z])""")
_LAST_WORD = re.compile(r"(?:\w['’])?[\w.]*$")
_NEXT = re.compile(r"\s*(.?)", re.DOTALL)
_CUT_WORD = re.compile(rf"\S{{1,{MAX_CHARACTERS // 7}}}")
# The spaces that a tokeniser leaves: "he did n't go , ( he said ) ."
_TOKENISED = re.compile(r" (?=[.,;!?)](?: |$)|(?:n't|'s|'re|'ve|'ll|'d|'m) )|(?<=[($£€]) ")


def tidy(words: str) -> str:
    """On one line, and with spaces and apostrophes as they are usually written."""
    return _TOKENISED.sub("", " ".join(words.split()).replace("’", "'"))


def sentence_spans(text: str, start: int, end: int) -> Iterator[Span]:
    """The sentences of this part of the text, which is one line."""
    cased = not text[start:end].islower()
    stops = [stop.end() for stop in _STOP.finditer(text, start, end) if _ends(text, stop, cased)]
    for first, last in pairwise([start, *stops, end]):
        yield from short_spans(text, first, last)


def _ends(text: str, stop: re.Match[str], cased: bool) -> bool:
    word = _LAST_WORD.findall(text[max(stop.start() - 12, 0) : stop.start()])[0].lower()
    following = _NEXT.findall(text[stop.end() : stop.end() + 20])[0]
    if not word:  # Tokenised text has a space before its full stops.
        return True
    if cased and following.islower():
        return False
    if not stop[0].startswith("."):
        return True
    initial = word.rpartition(".")[2].isalpha() and len(word.rpartition(".")[2]) == 1
    numbering = word in NUMBERING_ABBREVIATIONS and following.isdigit()
    return not (initial or numbering or word in ABBREVIATIONS)


def short_spans(text: str, start: int, end: int) -> Iterator[Span]:
    """The span without its outer spaces, in parts if it is too long. Nothing if it has no word."""
    words = [word.span() for word in _CUT_WORD.finditer(text, start, end)]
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
