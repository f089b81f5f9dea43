"""Tokenization: the spans of a text's words, and their normal forms.

Methods get their words from a `Doc`. `plain_words` is for those that have no lexicon.
"""

from __future__ import annotations

import re
import unicodedata

import regex

from pairlens.text.english import English
from pairlens.text.graphemes import whole_graphemes, without_presentation
from pairlens.text.values import english_numbers

_LETTER = r"[\w\u0300-\u036f\u00ad]"
_APOSTROPHE = "['’`´ʼ‘]"
_WORD = re.compile(
    rf"""(?=\S)(?:
    {english_numbers.PATTERN}
  | [<>!=]= | per[ ]cent\b | v\d+(?:\.\d+)+
  | can(?=not\b) | [a-z]+?(?=n{_APOSTROPHE}t\b) | n{_APOSTROPHE}t\b
  | (?:do|does|did|is|are|was|were|has|have|had|could|would|should|ca|wo)(?=nt\b)
  | {_APOSTROPHE}(?:s|re|ve|ll|d|m)\b
  | (?:[a-z]\.){{2,}} | (?:mrs?|ms|dr|prof|st|vs|inc|corp|jr|sen|gov)\.(?=\s)
  | (?:non|un|anti|pre|post|re|co|ex|e)-{_LETTER}+ | [a-z]\+\+ | [a-z]\#
  | {_LETTER}+(?:(?<=\d)\.\d+|(?<=\bo){_APOSTROPHE}[a-z]+)*
  | [\U0001f1e6-\U0001f1ff]{{2}}
  | ([^\s\x00-\x1f\u200b-\u200f\u2060\ufeff\ufe0f])\1*
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_PLAIN_MARKS = str.maketrans("’‘`´ʼ“”–—", "'''''\"\"--", "\u00ad")
# Signs that carry meaning, each with the spelling that its variants share.
OPERATORS = {"*": "×", "·": "×", "≤": "<=", "≥": ">=", "≠": "!=", "**": "^", "^": "^", "&&": "&&"}
# The letters of scripts that put no spaces between words.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED = regex.compile(f"[{UNSPACED}]")


def word_count(text: str) -> int:
    """By spaces. In a script without them, two letters count as a word."""
    return len(text.split()) + (0 if text.isascii() else len(_UNSPACED.findall(text)) // 2)


def plain_words(text: str) -> list[str]:
    """The runs of letters and digits, as they are written."""
    return re.findall(r"\w+", text)


def word_spans(text: str) -> list[tuple[int, int]]:
    """At least one span, for any text."""
    spans = [match.span() for match in _WORD.finditer(text)]
    return whole_graphemes(text, spans) or [(0, len(text))]


def normal_form(word: str) -> str:
    """Lower case, without accents, and with contractions written out."""
    plain = word.translate(_PLAIN_MARKS)
    if not plain.isascii():
        plain = unicodedata.normalize("NFC", without_presentation(plain))
    if not plain.isascii() and plain != "≠":
        parts = unicodedata.normalize("NFKD", plain)
        plain = "".join(part for part in parts if not unicodedata.combining(part))
    plain = plain.casefold().strip() or "-"
    return plain if word in English.NOT_CONTRACTIONS else English.CONTRACTIONS.get(plain, plain)


def is_title_or_upper_case(words: list[str]) -> bool:
    """Whether the text is a headline or in upper case, so that capitals do not mark names."""
    capitals = 0
    for word in words:
        if word[0].isupper():
            capitals += 1
        elif len(word) > 3 and word.islower():
            return False
    return capitals > 3 or (capitals > 1 and "".join(words).isupper())
