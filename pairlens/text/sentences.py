"""A text's sentences and list items, each with the words that introduce it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from pairlens.text.english import ABBREVIATIONS, NUMBERING_ABBREVIATIONS
from pairlens.text.markup import Cleaned, clean

# A longer sentence is cut, at a comma where there is one. Transcripts may have no full stops.
MAX_WORDS, MAX_CHARACTERS = 70, 700

# A list item of so few words needs the heading above it.
_FRAGMENT_WORDS = 6
# A line, with those that continue it in a hard-wrapped paragraph.
_LINE = re.compile(r"[^\n\r]+(?:(?<![.!?:])\r?\n(?=[a-z][a-z, ])(?![^\n:]{0,20}:)[^\n\r]+)*")
_MARKER = re.compile(r"\s*(?:(?P<heading>#{1,6})|[-*+•–]|\(?(?:\d{1,2}|[a-z])\)|\d{1,2}\.)\s+")
_SPEAKER = re.compile(r"\s*([A-Z][\w.'-]*(?: [A-Z][\w.'-]*){0,2} ?:) ")
_STOP = re.compile(r"""(?<![.!?])[.!?]{1,5}["'”’)\]]{0,3}(?=\s|[A-Z][a-z]|["“][A-Z])""")
_LAST_WORD = re.compile(r"[\w.]*$")
_NEXT = re.compile(r"\s*(.?)", re.DOTALL)
_CUT_WORD = re.compile(rf"\S{{1,{MAX_CHARACTERS // 7}}}")
# The spaces that a tokeniser leaves: "he did n't go , ( he said ) ."
_TOKENISED = re.compile(r" (?=[.,;!?)](?: |$)|(?:n't|'s|'re|'ve|'ll|'d|'m) )|(?<=[($£€]) ")


class Sentence(NamedTuple):
    """A span of the given text, and its `words` without markup.

    `lead_in` is a list's introduction or a turn's speaker. A `heading` claims nothing.
    """

    start: int
    end: int
    words: str
    lead_in: str = ""
    heading: bool = False


def _sentence(text: Cleaned, start: int, end: int, lead_in: str = "") -> Sentence:
    words = " ".join(text.text[start:end].split()).replace("’", "'")
    return Sentence(*text.given(start, end), _TOKENISED.sub("", words), lead_in)


def _cleaned(text: str, raw: bool) -> Cleaned:
    return Cleaned.unchanged(text) if raw else clean(text, keep_layout=True)


def split_sentences(given: str, raw: bool = False) -> list[Sentence]:
    cleaned = _cleaned(given, raw)
    text, cased = cleaned.text, given != given.lower()
    found: list[Sentence] = []
    introduction = title = ""
    for line in _LINE.finditer(text):
        marker = _MARKER.match(text, line.start(), line.end())
        spans = list(_spans(text, marker.end() if marker else line.start(), line.end(), cased))
        if not spans:
            continue
        if marker and marker["heading"]:
            found.append(_sentence(cleaned, spans[0][0], spans[-1][1])._replace(heading=True))
            title = f"{found[-1].words.rstrip(':')}:"
            continue
        if marker and found and found[-1].words.endswith(":"):
            found[-1] = found[-1]._replace(heading=True)
            introduction = found[-1].words
        introduction = introduction if marker else ""
        speaker = _SPEAKER.match(text, spans[0][0], line.end())
        fragment = marker and len(text[slice(*spans[0])].split()) <= _FRAGMENT_WORDS
        found.append(_sentence(cleaned, *spans[0], introduction or (title if fragment else "")))
        found += [_sentence(cleaned, *span, speaker[1] if speaker else "") for span in spans[1:]]
    return found


def lines_of(given: str, raw: bool = False) -> list[Sentence]:
    """Each line as a whole, without its list marker."""
    cleaned, found = _cleaned(given, raw), []
    for line in re.finditer(r"[^\n\r]+", cleaned.text):
        marker = _MARKER.match(cleaned.text, line.start(), line.end())
        spans = _short(cleaned.text, marker.end() if marker else line.start(), line.end())
        found += [_sentence(cleaned, *span) for span in spans]
    return found


def _spans(text: str, start: int, end: int, cased: bool) -> Iterator[tuple[int, int]]:
    stops = [stop.end() for stop in _STOP.finditer(text, start, end) if _ends(text, stop, cased)]
    for first, last in pairwise([start, *stops, end]):
        yield from _short(text, first, last)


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


def _short(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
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
