"""A reference as the claims that an answer must meet, and the part of the answer for each."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from pairlens.checking.claims import Assertion, Kind, polarity
from pairlens.checking.passages import Passage
from pairlens.text.grammar import has_finite_verb
from pairlens.text.language import Language
from pairlens.text.lexicon import Lexicon
from pairlens.text.lists import item_spans
from pairlens.text.statement import Statement
from pairlens.text.tokens import word_count

_KEYED = re.compile(r"([^:=]{1,40}?)\s*(?::\s|=)\s*(\S.*)", re.DOTALL)
_MARKER = re.compile(r"\(?(?:[a-z]|\d)\) +")
_LETTER = re.compile(r"\b[a-h]\) +$")
_PART_WORDS = 6


def _are_terms(items: Sequence[str], lexicon: Lexicon) -> bool:
    return all(word_count(v) <= _PART_WORDS and not has_finite_verb(v, lexicon) for v in items)


def listed(index: int, statements: Sequence[Statement], lexicon: Lexicon) -> list[Assertion]:
    """A text that is only a list of terms, as one claim. Else nothing.

    Its first item may look like an opening, such as "Sure,", and would then be left out.
    """
    if len(statements) != 1 or polarity(words := statements[0].words, lexicon.language):
        return []
    items = [words[slice(*span)] for span in item_spans(words, lexicon.language)]
    if len(items) < 3 - (";" in words) or not _are_terms(items, lexicon):
        return []
    return [Assertion(index, statements[0].start, statements[0].end, words)]


def parts_of(claim: Assertion, text: str, lexicon: Lexicon) -> list[Assertion]:
    """A list, such as "red, green and blue", as one claim for each item.

    Of "Ana: 4", the claim is the value, and its lead-in the key.
    """
    written, language = text[claim.start : claim.end], lexicon.language
    items = [claim.words[slice(*span)].rstrip(".") for span in item_spans(claim.words, language)]
    keyed = [_KEYED.fullmatch(item) for item in items]
    keys = [f"{found[1]}:" if found else "" for found in keyed]
    values = [found[2] if found else item for found, item in zip(keyed, items, strict=True)]
    if len(items) > 1 and all(map(_MARKER.match, items[1:])):  # As in "a) 100; b) 0".
        keys = [f"({number}):" for number in range(len(items))]
        values = [_MARKER.sub("", item, count=1) for item in items]
    # "Paris, France" and "March 4, 1932" are one thing each.
    is_one = len(items) == 2 and ", " in claim.words and not (all(keys) or claim.words.islower())
    if claim.kind is not Kind.STATEMENT or not _are_terms(values, lexicon) or is_one:
        return [claim]
    spans = item_spans(written, language)
    if len(spans) != len(items):
        spans = [(0, len(written))] * len(items)
    return [
        replace(
            claim,
            start=claim.start + start,
            end=claim.start + end,
            words=value,
            lead_in=key,
            is_part=len(items) > 1,
        )
        for (start, end), key, value in zip(spans, keys, values, strict=True)
    ]


def lettered(claims: Sequence[Assertion], text: str) -> list[Assertion]:
    """Lines that open with "a)" and "b)", as parts that count in their order. Else nothing."""
    if len(claims) < 2 or not all(_LETTER.search(text, 0, claim.start) for claim in claims):
        return []
    return [replace(own, lead_in=f"({n}):", is_part=True) for n, own in enumerate(claims)]


def _holds(words: str, key: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(key.rstrip(':'))}(?!\w)", words, re.IGNORECASE))


def passages_for(
    claim: Assertion,
    siblings: Sequence[Assertion],
    said: tuple[Passage, ...],
    answer: str,
    language: Language,
) -> tuple[Passage, ...]:
    """The answer, or for a value with a key the part of the answer that is about that key."""
    keyed = [own for own in siblings if own.kind is Kind.SHORT_ANSWER and own.lead_in]
    if claim not in keyed or len({own.lead_in for own in keyed}) < 2:
        return said
    parts: list[Passage] = []
    for passage in said:
        spans = item_spans(passage.words, language)
        written = item_spans(answer[passage.start : passage.end], language)
        for at, span in enumerate(spans):
            start, end = (
                written[at] if len(written) == len(spans) else (0, passage.end - passage.start)
            )
            words = _MARKER.sub("", passage.words[slice(*span)], count=1)
            parts.append(Passage(0, passage.start + start, passage.start + end, words))
    named = [any(_holds(part.words, own.lead_in) for own in keyed) for part in parts]
    if not any(named):  # Bare values count in their order.
        return (parts[keyed.index(claim)],) if len(parts) == len(keyed) else said
    found, is_ours = [], False
    for part, names_a_key in zip(parts, named, strict=True):
        is_ours = _holds(part.words, claim.lead_in) if names_a_key else is_ours
        if is_ours:
            rest = re.sub(re.escape(claim.lead_in.rstrip(":")), "", part.words, count=1, flags=re.I)
            if value := rest.strip(" :="):
                found.append(replace(part, words=value))
    return tuple(found)
