"""What is particular to references: answers of several parts, and short ones such as "1989"."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pairlens.checking.claims import Assertion, Kind, split_spans
from pairlens.checking.evidence import Match
from pairlens.checking.features import MATCHED
from pairlens.checking.passages import Passage
from pairlens.text.grammar import forms_of, has_finite_verb, is_fragment
from pairlens.text.language import Language
from pairlens.text.lexicon import Form, Lexicon
from pairlens.text.tokens import word_count

_SEPARATOR = re.compile(r"\s*(?:[;、；]\s*|[,،]\s+)(?:and\s+)?|\s+(?:and|&)\s+|\s+(?=\(?[b-h]\) )")
_KEYED = re.compile(r"([^:=]{1,40}?)\s*(?::\s|=)\s*(\S.*)", re.DOTALL)
_MARKER = re.compile(r"\(?(?:[a-z]|\d)\) +")
_LETTER = re.compile(r"\b[a-h]\) +$")
_PART_WORDS, _NEGATION_WINDOW = 6, 2


def parts_of(claim: Assertion, text: str, lexicon: Lexicon) -> list[Assertion]:
    """A list, such as "red, green and blue", as one claim for each item.

    Of "Ana: 4", the claim is the value, and its lead-in the key.
    """
    written = text[claim.start : claim.end]
    items = [claim.words[slice(*span)].rstrip(".") for span in split_spans(claim.words, _SEPARATOR)]
    keyed = [_KEYED.fullmatch(item) for item in items]
    keys = [f"{found[1]}:" if found else "" for found in keyed]
    values = [found[2] if found else item for found, item in zip(keyed, items, strict=True)]
    if len(items) > 1 and all(map(_MARKER.match, items[1:])):  # As in "a) 100; b) 0".
        keys = [f"({number}):" for number in range(len(items))]
        values = [_MARKER.sub("", item, count=1) for item in items]
    is_list = all(word_count(v) <= _PART_WORDS and not has_finite_verb(v, lexicon) for v in values)
    # "Paris, France" and "March 4, 1932" are one thing each.
    is_one = len(items) == 2 and ", " in claim.words and not (all(keys) or claim.words.islower())
    if claim.kind is not Kind.STATEMENT or not is_list or is_one:
        return [claim]
    spans = split_spans(written, _SEPARATOR)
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
    claim: Assertion, siblings: Sequence[Assertion], said: tuple[Passage, ...], answer: str
) -> tuple[Passage, ...]:
    """The answer, or for a value with a key the part of the answer that is about that key."""
    keyed = [own for own in siblings if own.kind is Kind.SHORT_ANSWER and own.lead_in]
    if claim not in keyed or len({own.lead_in for own in keyed}) < 2:
        return said
    parts: list[Passage] = []
    for passage in said:
        spans = split_spans(passage.words, _SEPARATOR)
        written = split_spans(answer[passage.start : passage.end], _SEPARATOR)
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


def as_needed(
    claim: Assertion, said: tuple[Passage, ...], question: str, lexicon: Lexicon
) -> tuple[Assertion, tuple[Passage, ...]]:
    """The claim and the answer, as they are compared.

    A terse answer is read with its question, but only if it gives what the reference adds to that.
    """
    if claim.kind is Kind.SHORT_ANSWER:
        return replace(claim, lead_in=""), said
    if claim.kind is not Kind.STATEMENT or not question or len(said) != 1:
        return claim, said
    wanted, asked, given = (
        {form.key: form for form in forms_of(words, lexicon) if form.content}
        for words in (claim.reading, question, said[0].words)
    )
    added = wanted.keys() - asked.keys()
    others = [given[key] for key in given.keys() - wanted.keys()]
    gives_it = given.keys() & wanted.keys() and 2 * len(added & given.keys()) >= len(added)
    if gives_it and not any(form.number or form.name for form in others):
        return claim, (replace(said[0], words=f"{question} {said[0].words}"),)
    return claim, said


def _is_denied(forms: Sequence[Form], at: int, reference: Sequence[str]) -> bool:
    """Whether "not" or the like stands just before this word, in its clause."""
    if at and forms[at - 1].text == "no" and forms[at].text.islower() and "no" not in reference:
        return True
    before, language = [], forms[at].language
    for form in reversed(forms[:at]):
        if form.normal in ",;:.-(" or form.normal in language.NOT_DENYING:
            break
        if form.key not in reference and (form.content or form.normal in language.DENYING):
            before.append(form.normal)
    return not language.DENYING.isdisjoint(before[:_NEGATION_WINDOW])


def _is_one_of_many(words: str, expected: set[str], lexicon: Lexicon) -> bool:
    """Whether the answer offers the `expected` words among alternatives that it has no right to."""
    words = re.sub(r"\([^()]*\)", "", words)
    items = [forms_of(item, lexicon) for item in re.split(r",? or |, (?:and )?| and | ?/ ?", words)]
    ours = [any(form.content and form.key in expected for form in item) for item in items]
    if " or " not in words:
        is_bare_list = all(len(item) <= 3 for item in items) and is_fragment(words, lexicon)
        return is_bare_list and ours.count(False) >= 2 and any(ours)
    last = len(re.split(r",? or |, (?:and )?| and | ?/ ?", words.partition(" or ")[0]))
    joined = items[last - 1][-2:], items[last][:2]
    sides = [any(form.content and form.key in expected for form in own) for own in joined]
    is_alias = re.search(r"\b(?:known|called|referred|spel|simply|named)", words)
    are_short = all(len(item) <= 2 for item in items[1:last])
    opens_list = last > 1 and any(form.content and form.key in expected for form in items[0][-1:])
    is_denial = any(form.normal in form.language.DENYING for item in items for form in item)
    in_list = are_short and (any(ours[1:last]) or (opens_list and not is_denial))
    return not is_alias and not all(sides) and (any(sides) or in_list)


def _negative(number: str) -> str:
    return number[1:] if number.startswith("-") else f"-{number}"


def main_clause_of(words: str, language: Language) -> str:
    return re.split(f"{language.ASIDE_OPENERS}|{language.COMPARING}", words)[0].strip(" ,") or words


def short_answer(
    found: Match, best: int, question: Sequence[Form], expected: set[str], lexicon: Lexicon
) -> tuple[dict[str, float], tuple[float, float] | None]:
    """The features of a short reference, and its entailment and contradiction if the words decide.

    `best` is the answer's best passage, and `expected` has the words of all the row's references.
    """
    source, reference, language = found.source, found.claim.forms, lexicon.language
    bounds = source.of_unit.offsets[best : best + 2]
    forms, said = source.forms[slice(*bounds)], source.passages[best].words
    keys, ours = ([form.key for form in own if not form.mark] for own in (forms, reference))
    known = {*ours, *(form.key for form in question)}
    back = found.strength[:, slice(*np.searchsorted(found.words, bounds))].max(axis=0)
    further = [
        f
        for f, own in zip(forms, back, strict=True)
        if f.content and own < MATCHED and f.key not in known
    ]
    letters, theirs = ("".join(f.normal for f in own if not f.mark) for own in (reference, forms))
    trigrams = [letters[at : at + 3] in theirs for at in range(max(len(letters) - 2, 1))]
    lacks_number = any(form.number and form.key not in source.counts for form in reference)
    main_clause = forms_of(main_clause_of(source.passages[0].words, language), lexicon)
    features = {
        "nothing_else": float(not further),
        "letter_overlap": float(np.mean(trigrams)),
        "other_number": float(lacks_number and any(form.number for form in further)),
        "in_passing": float(
            not any(form.content and form.key in ours for form in main_clause)
            and any(form.content and form.key not in known | expected for form in main_clause)
        ),
    }
    mentions = [at for at, form in enumerate(forms) if form.content and form.key in ours]
    copied = bool(ours) and any(keys[at : at + len(ours)] == ours for at in range(len(keys)))
    doubted = (language.NEGATORS | language.CONTRAST_WORDS) - {*ours}
    if mentions and all(_is_denied(forms, at, ours) for at in mentions):
        return features, (0, 1)
    if lacks_number and any(_negative(form.key) in keys for form in reference if form.number):
        return features, (0, 1)
    if mentions and "or" not in ours and _is_one_of_many(said, expected, lexicon):
        return features, (0, 0)
    # Where negators are not known, only the reference alone is beyond doubt.
    is_plain = doubted.isdisjoint(keys) if language.has_grammar else keys == ours
    if copied and is_plain and not features["in_passing"]:
        return features, (1, 0)
    return features, None
