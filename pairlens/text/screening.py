"""Whether two texts can be scored."""

from __future__ import annotations

import re

MAX_WORDS = 2000
MAX_CHARACTERS = 40_000

_VISIBLE = re.compile(r"[^\s\x00-\x1f\x7f\u00ad\u200b-\u200f\u2060\ufeff]")


def screen(a: str | None, b: str | None) -> str:
    """The status of a pair."""
    if not (a and b and _VISIBLE.search(a) and _VISIBLE.search(b)):
        return "empty"
    if _too_long(a) or _too_long(b):
        return "too_long"
    return "ok"


def _too_long(text: str) -> bool:
    return len(text) > MAX_CHARACTERS or (len(text) > MAX_WORDS and len(text.split()) > MAX_WORDS)
