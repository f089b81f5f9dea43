"""How each relation is shown. A sign and words go with each colour, so colour is optional."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import regex

from pairlens.records import Alignment
from pairlens.text.tokens import UNSPACED

_WHOLE = regex.compile(
    rf"(?V1)(?:[\p{{L}}--[{UNSPACED}]]\p{{M}}*(?:['’](?=(?:t|s|re|ve|ll|d|m)\b))?)+|\X"
)
_LONGEST_WORD = 40


class Look(NamedTuple):
    sign: str
    words: str
    terminal: str


LOOKS = {
    "EQUI": Look("=", "same", "green"),
    "OPPO": Look("!", "opposite", "bold red"),
    "SPE1": Look(">", "A is more specific", "cyan"),
    "SPE2": Look("<", "B is more specific", "cyan"),
    "SIMI": Look("~", "similar", "yellow"),
    "REL": Look(":", "related", "magenta"),
}


def look(link: Alignment) -> Look:
    if link.relation != "NOALI":
        return LOOKS[link.relation]
    return Look("", f"only in {'A' if link.a_spans else 'B'}", "underline")


def whole_end(text: str, end: int) -> int:
    """The nearest place from `end` on that is not inside a word, an emoji or an accented letter."""
    if (
        text[end - 1 : end + 1].isascii()
        and not text[max(end - 1, 0) : end + 1].replace("'", "").isalpha()
    ):
        return end
    start = max(end - _LONGEST_WORD, 0)
    wholes = (found.end() for found in _WHOLE.finditer(text, start, end + _LONGEST_WORD))
    return next((stop for stop in wholes if stop >= end), end)


def segments(
    text: str, links: Sequence[Alignment], side: Literal["a", "b"]
) -> Iterator[tuple[str, int | None]]:
    """The whole text in order, each segment with the index of the link that it belongs to."""
    spans = sorted(
        (start, end, index)
        for index, link in enumerate(links)
        for start, end in (link.a_spans if side == "a" else link.b_spans)
    )
    position = 0
    for start, end, index in spans:
        start, end = max(start, position), whole_end(text, end)
        if start < end:
            yield text[position:start], None
            yield text[start:end], index
            position = end
    yield text[position:], None
