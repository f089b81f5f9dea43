"""Graphemes: what a reader takes for one character, such as an emoji or an accented letter."""

from __future__ import annotations

from collections.abc import Sequence

import regex

from pairlens.records import Span

_GRAPHEME = regex.compile(r"\X")
# A text without these has only graphemes of one code point, line ends apart.
_JOINING = regex.compile(
    r"[^\p{GCB=Other}\p{GCB=Control}\p{GCB=CR}\p{GCB=LF}\p{GCB=LV}\p{GCB=LVT}]"
)
# They choose how a character is drawn: joiners, variation selectors and the keycap's frame.
_PRESENTATION = dict.fromkeys(map(ord, "\u200c\u200d\ufe0e\ufe0f\u20e3"))
_SKIN_TONES = dict.fromkeys(range(0x1F3FB, 0x1F400))


def _inner_places(text: str) -> dict[int, Span]:
    """For each place inside a grapheme, that grapheme's span."""
    if text.isascii() or not _JOINING.search(text):
        return {}
    spans = (found.span() for found in _GRAPHEME.finditer(text))
    return {at: span for span in spans for at in range(span[0] + 1, span[1])}


def head(text: str, limit: int) -> str:
    """As `text[:limit]`, without a grapheme that this would split."""
    return text[: _inner_places(text[: limit + 1]).get(limit, (limit, limit))[0]]


def tail(text: str, limit: int) -> str:
    """As `text[-limit:]`, without a grapheme that this would split."""
    start = max(len(text) - limit, 0)
    return text[_inner_places(text).get(start, (start, start))[1] :]


def truncated(text: str, limit: int, ellipsis: str = "…") -> str:
    """At most `limit` characters, the ellipsis included."""
    return text if len(text) <= limit else head(text, limit - len(ellipsis)) + ellipsis


def whole_graphemes(text: str, spans: Sequence[Span]) -> list[Span]:
    """Widens each of these ordered spans to whole graphemes. Those that share one are joined."""
    if not (inner := _inner_places(text)):
        return list(spans)
    found: list[Span] = []
    for span in spans:
        start, end = inner.get(span[0], span)[0], inner.get(span[1], span)[1]
        if found and start < found[-1][1]:
            start = found.pop()[0]
        found.append((start, end))
    return found


def without_presentation(word: str) -> str:
    """One spelling for ❤️ and ❤, and for 1️⃣ and 1."""
    return word.translate(_PRESENTATION)


def without_skin_tone(sign: str) -> str:
    return sign.translate(_SKIN_TONES) or sign
