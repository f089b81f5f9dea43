"""Phrases that name sources by number, such as "passages 1 and 2" or "the second document"."""

from __future__ import annotations

import re
from functools import cache

from pairlens.text.language import Language, any_of

_MOST_IN_RANGE = 20


def number_list(language: Language) -> str:
    """A pattern for "1, 2 and 4" or "1-3"."""
    return rf"\d{{1,3}}(?:(?:, |,? (?:{any_of(language.AND_WORDS)}) | ?– ?|-)\d{{1,3}})*"


@cache
def source_number(language: Language) -> re.Pattern[str]:
    """Matches a phrase such as "passages 1 and 2" or "sources 1-3"."""
    return re.compile(
        rf"\b(?:{any_of(language.SOURCE_WORDS)})s? #?({number_list(language)})\b", re.IGNORECASE
    )


def listed_sources(numbers: str) -> list[int]:
    """Those of a list such as "1, 3-5", from 0."""
    ranges = ((int(a), int(b or a)) for a, b in re.findall(r"(\d+)(?:[ –-]+(\d+))?", numbers))
    return [n - 1 for a, b in ranges for n in range(a, max(a, b) + 1)[:_MOST_IN_RANGE]]


def named_sources(words: str, language: Language) -> set[int]:
    """Those that the words name, from 0, as "passages 1 and 2" or "the second document" do."""
    numbers = listed_sources(",".join(source_number(language).findall(words)))
    ordinals = map(language.ORDINALS.index, re.findall(language.SOURCE_ORDINAL, words.lower()))
    return {*numbers, *ordinals}
