"""A statement cut into the pieces that each have one speech act.

"Sure, it is grey, but I don't know its price" turns at "but", and "Sure," is an opening.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import regex

from pairlens.checking.claims import yes_or_no
from pairlens.checking.source_numbers import source_number
from pairlens.checking.speech_acts import SpeechAct
from pairlens.records import Span
from pairlens.text.language import Language, any_of
from pairlens.text.lists import bare_items, split_spans
from pairlens.text.statement import Statement
from pairlens.text.tokens import word_count
from pairlens.text.values.parser import find_values
from pairlens.text.values.value import Value

# For each piece of a statement, the chance of each speech act.
Chances = Mapping[str, Mapping[SpeechAct, float]]

_OPENING_WORDS, _OPENINGS = 14, 3
SURE = 0.7


def turns(words: str, language: Language) -> list[Span]:
    """The parts between the places where a sentence may turn to another speech act."""
    return split_spans(words, regex.compile(language.TURN))


def openings(words: str, language: Language) -> Iterator[Span]:
    """The openings that may only frame what follows."""
    marks = rf"[,:!،] | (?:{any_of(language.THAT_WORDS)}),? | [-–—] |[，、：]"
    ends = (found.end() for found in re.finditer(marks, words))
    short = [end for end in ends if word_count(words[:end]) <= _OPENING_WORDS]
    return pairwise([0, *short[:_OPENINGS]])


def openings_of(statements: Sequence[Statement], language: Language) -> Iterator[str]:
    """The pieces whose speech acts are needed first. The rest depend on these."""
    for words in _said(statements):
        for start, end in turns(words, language):
            clause = words[start:end]
            for first, last in openings(clause, language):
                yield clause[first:last].strip()


def remainders_of(
    statements: Sequence[Statement], chances: Chances, language: Language
) -> Iterator[str]:
    for words in _said(statements):
        yield from (words[slice(*span)] for span in unframed(words, chances, language))


def _said(statements: Sequence[Statement]) -> set[str]:
    return {words for own in statements for words in (own.words, *own.context)}


def unframed(words: str, chances: Chances, language: Language) -> list[Span]:
    """Each clause, without an opening such as "According to the passage,"."""
    found = []
    for start, end in turns(words, language):
        clause, cut = words[start:end], 0
        for first, last in openings(clause, language):
            opening = clause[first:last].strip()
            is_framing = chances[opening][SpeechAct.CHATTER] > SURE
            is_framing &= not _is_term_list(clause[first:], language)
            is_polar = yes_or_no(language).fullmatch(opening)
            if not (is_framing or is_polar) or not re.search(r"\w", clause[last:]):
                break
            cut = last
        found.append((start + cut, end))
    return found


def _is_term_list(words: str, language: Language) -> bool:
    """In "Solid, liquid and gas", the first word is an item, though alone it is small talk."""
    first, *others = bare_items(words, language, alternatives=True)
    return bool(others) and others[0][0].islower() and " " not in first + others[0]


def numbers_of(words: str, language: Language) -> list[Value]:
    """The values that are written in digits, apart from the numbers of sources and steps."""
    if not re.search(r"\d", words):
        return []
    pointer = rf"(?i)\b(?:{any_of(language.POINTER_WORDS)}) \d+"
    rest = re.sub(pointer, "", source_number(language).sub("", words))
    return [value for value in find_values(rest, language) if re.search(r"\d", value.text)]
