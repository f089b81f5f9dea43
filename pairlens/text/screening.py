"""Whether two texts can be scored."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pairlens.text.fences import code_blocks
from pairlens.text.markup import Cleaned, clean
from pairlens.text.tokens import word_count, word_spans

# For a side of a pair. Tokens are its words, numbers and punctuation marks.
MAX_TOKENS, MAX_CHARACTERS = 12_000, 100_000
# For a row's pairs together. The answer counts once for each reference.
MAX_REFERENCES, MAX_ROW_CHARACTERS = 20_000, 2_000_000
# For a checked answer, and for the papers' models, whose cost is not linear.
SHORT_WORDS, SHORT_CHARACTERS = 2000, 40_000
# For a row's sources together.
MAX_SOURCE_WORDS = 50_000
MAX_SOURCE_CHARACTERS = 500_000
_BLOCK_START = 700

_VISIBLE = re.compile(r"[^\s\x00-\x1f\x7f\u00ad\u200b-\u200f\u2060\ufeff]")


def screen(a: str | None, b: str | None, raw: bool = False, short: bool = False) -> str:
    """The status of a pair. `short` lowers the limit."""
    a, b = plain(a, raw, MAX_CHARACTERS), plain(b, raw, MAX_CHARACTERS)
    if not (a and b and _VISIBLE.search(a) and _VISIBLE.search(b)):
        return "empty"
    if any(_is_past_limit(text) or (short and is_too_long(text)) for text in (a, b)):
        return "too_long"
    return "ok"


def plain(text: str | None, raw: bool, limit: int = MAX_SOURCE_CHARACTERS) -> str | None:
    """A text past the limit is not worth cleaning."""
    return text if raw or not text or len(text) > limit else clean(text).text


def screen_check(
    answer: str | None, others: Sequence[str | None], against: str, raw: bool = False
) -> str:
    """The status of an answer with its sources, references or points. Blank ones do not count."""
    if sum(len(text or "") for text in others) > MAX_SOURCE_CHARACTERS:
        return "too_long"
    answer = answer if raw or not answer else _with_short_blocks(answer)
    answer, *others = (plain(text, raw, MAX_SOURCE_CHARACTERS) for text in (answer, *others))
    texts = [text for text in others if text and _VISIBLE.search(text)]
    if not (answer and _VISIBLE.search(answer) and texts):
        return "empty"
    if is_too_long(answer) or sum(word_count(text) for text in texts) > MAX_SOURCE_WORDS:
        return "too_long"
    if against != "source" and any(
        map(is_too_long, [" ".join(texts)] if against == "points" else texts)
    ):
        return "too_long"
    return "ok"


def _with_short_blocks(answer: str) -> str:
    """A block of code is one claim, and the networks read only its start."""
    if len(answer) > MAX_SOURCE_CHARACTERS:
        return answer
    blocks = (block.code for block in code_blocks(answer) if not block.is_record)
    rests = (
        (start + _BLOCK_START, end, "\n") for start, end in blocks if end - start > _BLOCK_START
    )
    return Cleaned.unchanged(answer).edited(rests).text


def _is_past_limit(text: str) -> bool:
    return len(text) > MAX_CHARACTERS or (
        len(text) > MAX_TOKENS < max(len(word_spans(text)), word_count(text))
    )


def is_too_long(text: str) -> bool:
    """By the lower limit."""
    return len(text) > SHORT_CHARACTERS or word_count(text) > SHORT_WORDS or _is_past_limit(text)


def is_row_too_long(a: str | None, references: Sequence[str | None]) -> bool:
    size = sum(len(a or "") + len(reference or "") for reference in references)
    return len(references) > MAX_REFERENCES or size > MAX_ROW_CHARACTERS
