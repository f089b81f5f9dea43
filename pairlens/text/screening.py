"""Whether two texts can be scored."""

from __future__ import annotations

import re

from pairlens.text.language import is_foreign

MAX_WORDS = 2000
MAX_CHARACTERS = 40_000

_VISIBLE = re.compile(r"[^\s\x00-\x1f\x7f\u00ad\u200b-\u200f\u2060\ufeff]")


def screen(a: str | None, b: str | None, english: bool = False) -> str:
    """The status of a pair. With `english`, its language is taken on trust."""
    if not (a and b and _VISIBLE.search(a) and _VISIBLE.search(b)):
        return "empty"
    if _too_long(a) or _too_long(b):
        return "too_long"
    if not english and (is_foreign(a) or is_foreign(b)):
        return "unsupported_language"
    return "ok"


def _too_long(text: str) -> bool:
    return len(text) > MAX_CHARACTERS or (len(text) > MAX_WORDS and len(text.split()) > MAX_WORDS)
