"""An answer and one accepted answer, cut into the parts that each earn a share of the points."""

from __future__ import annotations

import re
from typing import NamedTuple

from pairlens.text.grammar import has_finite_verb
from pairlens.text.language import GENERIC, Language
from pairlens.text.lexicon import Lexicon
from pairlens.text.lists import bare_items, split_spans, without_markers
from pairlens.text.tokens import plain_words, word_count

# Moodle writes a question with gaps as "part 1: four; part 2: body", and one to match with "->".
_GAP = re.compile(r"\s*(\w+ \d+:|[^;]+? ->)\s*([^;]*?)\s*(?:;|$)")
_POINTS = re.compile(r"\s*[;\n；]\s*")
_FIRST_MARKER, _MARKED_POINTS = re.compile(r"\(?[a1]\) "), re.compile(r"\s+(?=\(?[b-h2-9]\) )")
# A key is terse up to so many words, and an answer is only a term up to so many.
_TERSE_WORDS, _TERM_WORDS = 2, 4


class Part(NamedTuple):
    """A `terse` key is a term, a number or a list of such. It is right or wrong, item by item."""

    answer: str
    key: str
    terse: bool


def _gaps(text: str) -> dict[str, str]:
    found = list(_GAP.finditer(text))
    is_whole = sum(len(gap[0]) for gap in found) == len(text)
    return {gap[1].casefold(): gap[2] for gap in found} if is_whole else {}


def items_of(text: str) -> list[str]:
    """A key may be in any language."""
    return bare_items(text, GENERIC)


def surplus_of(part: Part) -> int:
    """How many more items the answer lists than the key. "Canberra, Australia" is one thing."""
    given, wanted = len(items_of(part.answer)), len(items_of(part.key))
    return 0 if given == 2 and "," in part.answer else max(given - wanted, 0)


def _is_terse(key: str, lexicon: Lexicon) -> bool:
    """Short statements, as in "Biceps contracts; triceps relaxes", are no list of terms."""
    if len(items := items_of(key)) > 1:
        return not any(has_finite_verb(item, lexicon) for item in items)
    is_name = all(word[0].isupper() or len(word) < 4 for word in key.split()) and key[-1] != "."
    return word_count(key) <= _TERSE_WORDS + 2 * is_name


def allows_rewording(answer: str, term: str) -> bool:
    """Whether a term may be met in other words, as "Unlimited" is by "As many as you like".

    A name or a number may not. Nor may any term by an answer that has its words and yet does not
    give it, as a hedge does.
    """
    words = plain_words(term)
    is_exact = any(own[0].isdigit() for own in words) or (
        len(words) > 1 and all(word[0].isupper() for word in words if len(word) > 3)
    )
    return not (is_exact or {*map(str.casefold, words)} <= {*plain_words(answer.casefold())})


def is_phrased(answer: str) -> bool:
    """Whether it says more than a term or a list does, such as "It is the nucleus"."""
    return max(map(word_count, items_of(answer))) > _TERM_WORDS


def is_ordered(key: str) -> bool:
    """Whether each item of a list has its own letter, number or label."""
    return bool(re.search(r"[:=]|(?:^|\s)\(?\w\) ", key))


def is_hedged(answer: str, language: Language) -> bool:
    """Whether a list offers a choice, or denies something."""
    words = {*plain_words(answer.casefold())}
    return "/" in answer or not words.isdisjoint(language.NEGATORS | language.OR_WORDS)


def parts_of(answer: str, key: str, lexicon: Lexicon) -> list[Part]:
    wanted, given = _gaps(key), _gaps(answer.strip())
    if len(wanted) > 1 and given.keys() & wanted.keys():
        return [Part(given.get(label, ""), own, True) for label, own in wanted.items() if own]
    if len(wanted) > 1:
        return [Part(answer, "; ".join(wanted.values()), True)]
    if _is_terse(key, lexicon):
        # "Paris, France" is one thing, which the check knows.
        items = items_of(key)
        is_kept = is_ordered(key) or (len(items) <= 2 and "," in key)
        return [Part(answer, key if is_kept else "; ".join(items), True)]
    points = points_of(key)
    return [Part(answer, own, len(points) > 1 and _is_term(own, lexicon)) for own in points]


def _is_term(point: str, lexicon: Lexicon) -> bool:
    return word_count(point) <= _TERSE_WORDS and not has_finite_verb(point, lexicon)


def points_of(key: str) -> list[str]:
    """Those that are parted by semicolons, lines or numbers. Any other key is one point."""
    separator = _MARKED_POINTS if _FIRST_MARKER.match(key) else _POINTS
    points = without_markers(key, split_spans(key, separator))
    return points if len(points) > 1 else [key]
