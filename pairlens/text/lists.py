"""Lists within a text, such as "red, green and blue" or "a) 100 b) 0"."""

from __future__ import annotations

import re
from functools import cache

from pairlens.records import Span
from pairlens.text.language import Language, any_of
from pairlens.text.outline import after_markers
from pairlens.text.tokens import word_count

_ITEM_WORDS = 3


@cache
def _separator(language: Language, alternatives: bool) -> re.Pattern[str]:
    joiner = any_of(language.AND_WORDS | language.OR_WORDS if alternatives else language.AND_WORDS)
    marks = ";\n；、，،" + "/" * alternatives
    return re.compile(
        rf"\s*(?:[{marks}]|,(?!\d))\s*(?:(?:{joiner})\s+)?|\s+(?:{joiner})\s+|\s+(?=\(?[b-h]\) )"
    )


def split_spans(text: str, separator: re.Pattern[str]) -> list[Span]:
    """The spans between the separators, without empty ones."""
    bounds = [0, *(end for found in separator.finditer(text) for end in found.span()), len(text)]
    return [span for span in zip(bounds[::2], bounds[1::2], strict=True) if span[0] < span[1]]


def item_spans(text: str, language: Language, alternatives: bool = False) -> list[Span]:
    """The text cut wherever a list could be. With `alternatives`, also at "or" and "/".

    An item keeps its marker, such as "b)".
    """
    return split_spans(text, _separator(language, alternatives))


def without_markers(text: str, spans: list[Span]) -> list[str]:
    """The text of each span that has a word, without its bullet or number."""
    items = (text[after_markers(text, start, end) : end].strip() for start, end in spans)
    return [item for item in items if any(map(str.isalnum, item))]


def bare_items(text: str, language: Language, alternatives: bool = False) -> list[str]:
    """The items of a text that is only a list of short terms. Any other text is one item."""
    items = without_markers(text, item_spans(text, language, alternatives))
    is_list = len(items) > 1 and all(word_count(item) <= _ITEM_WORDS for item in items)
    return items if is_list else [text]
