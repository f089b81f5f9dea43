"""Words too long to be of any language, such as a key, a hash or base64.

All that matters of one is whether the other text has exactly the same. So it is read as a short
number made from its hash. That is quick, and any change makes it another number altogether.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator

import regex

from pairlens.records import Span
from pairlens.text.markup import Cleaned, Edit
from pairlens.text.tokens import UNSPACED

_SHORTEST, _DIGITS = 64, 18
# A path or a slug is words: it has a separator in every few characters, and is not very long.
_CHARACTERS_PER_SEPARATOR, _LONGEST_PATH = 12, 400
_LONG_RUN = re.compile(rf"(?<!\S)\S{{{_SHORTEST},}}")
_CANDIDATE = regex.compile(rf"(?V1)[[\w+/%\-]--[{UNSPACED}\p{{Hangul}}]]+={{0,2}}")
_SEPARATOR = re.compile(r"[_+/%-]")


def _is_too_long(word: str) -> bool:
    if len(word) < _SHORTEST or not any(map(str.isalnum, word)):
        return False
    separators = len(_SEPARATOR.findall(word))
    return len(word) > min(_CHARACTERS_PER_SEPARATOR * separators, _LONGEST_PATH)


def _has_long_run(text: str) -> bool:
    return len(text) >= _SHORTEST and max(map(len, text.split()), default=0) >= _SHORTEST


def long_words(text: str) -> Iterator[Span]:
    for run in _LONG_RUN.finditer(text):
        for word in _CANDIDATE.finditer(text, *run.span()):
            if _is_too_long(word[0]):
                yield word.span()


def _stand_ins(text: str) -> Iterator[Edit]:
    least = 10 ** (_DIGITS - 1)
    for start, end in long_words(text):
        digest = int.from_bytes(hashlib.sha256(text[start:end].encode()).digest())
        yield start, end, str(least + digest % (9 * least))


def with_stand_ins(cleaned: Cleaned) -> Cleaned:
    """Each long word is replaced by its number, which keeps its place in the given text."""
    return cleaned.edited(_stand_ins(cleaned.text)) if _has_long_run(cleaned.text) else cleaned


def shortened(text: str) -> str:
    return with_stand_ins(Cleaned.unchanged(text)).text if _has_long_run(text) else text
