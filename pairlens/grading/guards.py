"""Answers that look like the reference and earn nothing. Teachers' labels seldom hold any."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from pairlens.differences.swap import trades_places
from pairlens.grading.question import LinkedText
from pairlens.text.language import Language

# What a spreadsheet leaves of an answer that it took for a formula. That is not the pupil's fault.
_LOST_TEXT = re.compile(r"#(?:NAME\?|REF!|VALUE!|ERROR!)")
# Two words say the same if their link is at least this strong.
_CLOSE = 0.6
_UNRELATED = 0.12
# The chance from which the tuned judge's denial counts, and that of an untuned network.
_DENIED, _SURE = 0.5, 0.95
_UNMADE, _HARDLY_MADE = 0.05, 0.15


class Guard(IntEnum):
    """Up to `WORD_LIST`, an answer gets the worst label. Past it, it only cannot get the best."""

    NONE = 0
    NO_ANSWER = 1
    COPIED_QUESTION = 2
    UNRELATED = 3
    WORD_LIST = 4
    NEGATED = 5
    SWAPPED = 6


class Judged(NamedTuple):
    """The chances that an answer makes its least likely point, and that it denies a point."""

    made: float
    denied: float
    is_tuned: bool


def guard(
    text: str,
    answer: LinkedText,
    reference: LinkedText,
    question: Sequence[str],
    flags: Collection[str],
    judged: Judged | None,
    cosine: float,
) -> Guard:
    """`question` has its words' keys."""
    if answer.keys == reference.keys or _LOST_TEXT.fullmatch(text.strip()):
        return Guard.NONE
    if not answer.keys:
        return Guard.NO_ANSWER
    asked, said = set(question), {answer.keys[at] for at in answer.content}
    new_points = (said & {*reference.keys}) - asked
    language = answer.language
    declining = rf"\W*(?:{language.NO_ANSWER}|{language.REFUSAL})"
    if (
        re.match(declining, text.replace("’", "'"), re.IGNORECASE)
        and len(new_points - {"know", "sure"}) < 2
    ):
        return Guard.NO_ANSWER
    if _copies(answer.keys, question) and not new_points:
        return Guard.COPIED_QUESTION
    linked = any(answer.strength[at] >= _CLOSE for at in answer.content)
    is_made = judged is not None and judged.made > 0.5
    if cosine < _UNRELATED and len(reference.keys) > 3 and not (linked or is_made or said & asked):
        return Guard.UNRELATED
    is_swap = "swap" in flags or trades_places(answer.keys, reference.keys, language)
    # The judge often takes the reference's own keywords, in their order, for its point.
    if language.has_grammar and _is_word_list(answer, reference, asked, text.count(",")):
        return Guard.WORD_LIST
    if judged and judged.is_tuned:
        if judged.denied > _DENIED and judged.made < _HARDLY_MADE:
            return Guard.SWAPPED if is_swap else Guard.NEGATED
        has_the_words = _restates(answer, reference) and judged.denied < _DENIED / 2
        return Guard.WORD_LIST if judged.made < _UNMADE and has_the_words else Guard.NONE
    if judged and judged.denied > _SURE and _restates(answer, reference):
        return Guard.SWAPPED if is_swap else Guard.NEGATED
    # No judge has learnt what follows, so only the reference with one such change counts.
    if language.has_grammar:
        if not is_made and _is_negation_of(answer.keys, reference.keys, language):
            return Guard.NEGATED
        if trades_places(answer.keys, reference.keys, language):
            return Guard.SWAPPED
    return Guard.NONE


def _kept_order(keys: Sequence[str], other: Sequence[str]) -> float:
    """The share of a text's bigrams that the other has too."""
    known = set(pairwise(other))
    return sum(bigram in known for bigram in pairwise(keys)) / max(len(keys) - 1, 1)


def _copies(keys: Sequence[str], question: Sequence[str]) -> bool:
    """A short phrase of the question may well be the choice that it asks for."""
    return len(keys) >= min(8, 0.7 * len(question)) > 0 and _kept_order(keys, question) > 0.85


def _impossible_pairs(keys: Sequence[str], language: Language) -> int:
    """Neighbours that English does not have, such as "the of"."""
    return sum(
        (x in language.ARTICLES and (y in language.NEVER_AFTER_ARTICLE or not y))
        or (
            x in language.BINDING
            and (y in language.BINDING or y in language.BE or y in ("and", "because", ""))
        )
        or (x == y and x in language.FUNCTION_WORDS)
        for x, y in pairwise([*keys, ""])
    )


def _is_word_list(answer: LinkedText, reference: LinkedText, asked: set[str], commas: int) -> bool:
    """Whether the answer is a sentence's words without its grammar: shuffled, or keywords only."""
    keys, known, language = answer.keys, {*reference.keys}, answer.language
    joining = language.COORDINATORS | language.ARTICLES
    glue, their_glue = (
        sum(form.function and form.key not in joining for form in text.forms)
        for text in (answer, reference)
    )
    # The reference may itself be a list, or a name.
    is_sentence = their_glue or (reference.keys[:1] in (["a"], ["the"]) and "and" not in known)
    if len(answer.content) < 2 or not is_sentence or len(reference.keys) < 4:
        return False
    borrowed = sum(key in known for key in keys) / len(keys)
    if not glue and language.ARTICLES.isdisjoint(keys):
        listed = sum(key in known or key in asked for key in keys) / len(keys)
        unjoined = commas >= len(keys) - 1 or (
            len(keys) > 2 and _kept_order(keys, reference.keys) < 1
        )
        return listed >= 0.9 and borrowed > 0.5 and unjoined
    broken, kept = _impossible_pairs(keys, language), _kept_order(keys, reference.keys)
    same_words = borrowed > 0.95 and len(keys) >= max(4, 0.75 * len(reference.keys))
    # A few words in another order may well be a sentence: "water is denser than ice".
    return same_words and ((kept < 0.34 and len(keys) > 6) or (broken > 0 and kept < 0.8))


def _restates(answer: LinkedText, reference: LinkedText) -> bool:
    said = sum(answer.strength[at] >= _CLOSE for at in answer.content)
    return said >= max(0.75 * len(answer.content), 0.4 * len(reference.content))


def _is_negation_of(a: Sequence[str], b: Sequence[str], language: Language) -> bool:
    """Whether two texts have the same words, but for one negator."""
    ours, theirs = Counter(a), Counter(b)
    differing = [key for key in ((ours - theirs) + (theirs - ours)).elements() if key != "do"]
    return len(differing) == 1 and differing[0] in language.NEGATORS
