"""One thing spelt two ways.

`respellings` finds other cuts and short forms: "B-12" and "B12", "St" and "Street", "NYC" and its
words, a typo. `compare_spellings` finds other letters, as in "grey" and "gray", and tells them from
two words that only look like that, as "año" and "ano" do. It reads texts before they are aligned.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import regex

from pairlens.differences.difference import Difference, Kind, word
from pairlens.differences.sides import Side
from pairlens.text.identification import common_words, identify
from pairlens.text.language import Language
from pairlens.text.lexicon import PENN_TAGS, Form, Lexicon
from pairlens.text.spelling import is_typo
from pairlens.text.wordnet import Relation

_MOST_PIECES = 5
_JOINERS = frozenset("-._,")
_WORD = regex.compile(r"\p{Latin}[\p{Latin}\p{M}]*")
_TRANSLITERATED = str.maketrans(
    {"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe", "æ": "ae", "œ": "oe"}
)
_STROKED = str.maketrans("øłđı", "oldi")
# Grave, acute and circumflex accents and the cedilla. Other marks make a letter of their own.
_ACCENTS = re.compile("[\u0300\u0301\u0302\u0327]")
# Where a text does not tell its language, these are tried.
_LIKELY_LANGUAGES = ("de", "es", "fr", "pt")
# Zipf values: each step is a factor of ten. A bare spelling is no word of its own if it is this
# much rarer than the one with accents, or than the one with other letters.
_RARER, _RARER_WITH_OTHER_LETTERS = 1.0, 2.5
_SELDOM, _FUNCTION_WORD = 3.5, 5.5


@lru_cache(maxsize=100_000)
def _letters(text: str) -> str:
    piece = text.lower()
    return "" if piece in _JOINERS else re.sub(r"(?<=\w)[-_,]|\.(?!\d)", "", piece)


def _joined(side: Side, within: str) -> Iterator[tuple[str, range]]:
    """Each run of words that holds a changed one and, without spaces and hyphens, is `within`."""
    forms = side.forms
    pieces = (at for at in side.changed if _letters(forms[at].text) in within)
    starts = {at - back for at in pieces for back in range(3) if at >= back}
    for start in sorted(at for at in starts if not forms[at].mark):
        letters = ""
        for at in range(start, min(start + _MOST_PIECES, len(forms))):
            if not (piece := _letters(forms[at].text)):
                continue
            if letters + piece not in within:
                break
            # "1 2" is not "12", though "1, 600" is "1,600". "No table" is not "notable".
            thousands = side.key(at - 1) == "," and len(piece) == 3
            denied = letters in side.language.NEGATORS and side.key(at - 1) != "-"
            if denied or (letters[-1:].isdigit() and piece[0].isdigit() and not thousands):
                break
            letters += piece
            if not side.changed_set.isdisjoint(range(start, at + 1)):
                yield letters, range(start, at + 1)


def _initialisms(side: Side) -> Iterator[Difference]:
    other = side.other
    for at in side.changed:
        short = side.forms[at].text.replace(".", "").removesuffix("s")
        if not (1 < len(short) <= 6 and short.isalpha() and short.isupper()):
            continue
        for start in (n for n in other.changed if other.forms[n].content):
            rest, end = short.lower(), start
            while rest and other.key(end) and other.forms[end].text != side.forms[at].text:
                if other.forms[end].normal[0] == rest[0]:
                    rest = rest[1:]
                elif other.keys[end] not in side.language.MINOR_WORDS or end == start:
                    break
                end += 1
            spelt_out = all(
                n in other.changed_set or not other.forms[n].content for n in range(start, end)
            )
            if not rest and other.forms[end - 1].content and (spelt_out or len(short) > 2):
                yield Difference(Kind.AGREED, word(at), range(start, end))
                break


def _is_short_for(short: Form, long: Form, stopped: bool) -> bool:
    """Besides the listed ones: "Mfg." and "dept" keep some of their word's letters, in order."""
    letters = short.normal.rstrip(".")
    if not short.language.ABBREVIATED.get(letters, frozenset()).isdisjoint(long.lemmas):
        return True
    if not (letters.isalpha() and 3 <= len(letters) <= min(len(long.normal) - 2, 6)):
        return False
    if short.text.isupper() or short.function or short.number:
        return False
    if long.normal.startswith(letters):
        return not short.bases or (stopped and short.text.istitle())
    keeps_order = re.match(".*".join(letters), long.normal) is not None
    return keeps_order and not short.bases and not re.search("[aeiou]", letters[2:])


def _is_misspelt(typed: Form, meant: Form) -> bool:
    """Two names that are both unknown may well be two things. So may two that are both known."""
    ours, theirs = typed.text.lower(), meant.text.lower()
    if typed.known or not (ours + theirs).isalpha() or typed.text.isupper():
        return False
    if ours == theirs:  # Only one side's letter case let it be taken for a typo.
        return True
    if not meant.known:
        return typed.text.islower() and is_typo(ours, theirs, strict=True)
    return is_typo(ours, theirs, strict=not typed.text.islower() and len(ours) < 8)


def _single_words(side: Side) -> Iterator[Difference]:
    other = side.other
    for at in side.changed:
        form = side.forms[at]
        clipped = form.text.istitle() and side.key(at + 1) == "." and side.key(at + 2)
        whole = form.known and (form.function or form.number or (form.bases and not clipped))
        if (whole or form.text.isdigit()) and form.normal.rstrip(
            "."
        ) not in side.language.ABBREVIATED:
            continue
        stopped = side.key(at + 1) == "." or form.text.endswith(".")
        for there in side.counterparts(at):
            theirs = other.forms[there]
            if _is_short_for(form, theirs, stopped) or _is_misspelt(form, theirs):
                yield Difference(Kind.AGREED, word(at), word(there))
                break


def _signs_in_words(side: Side) -> Iterator[Difference]:
    for at in (n for n in side.changed if side.keys[n] in side.language.SIGN_WORDS):
        said = side.language.SIGN_WORDS[side.keys[at]], side.key(at - 1)
        for there in side.other.changed:
            if (side.other.keys[there], side.other.key(there - 1)) == said:
                yield Difference(Kind.AGREED, word(at), word(there))


def respellings(a: Side) -> list[Difference]:
    b = a.other
    spelt = ["".join([_letters(form.text) for form in side.forms]) for side in (a, b)]
    theirs = dict(_joined(b, spelt[0]))
    found = [
        Difference(Kind.AGREED, span, theirs[letters])
        for letters, span in (_joined(a, spelt[1]) if theirs else ())
        if letters in theirs and len(span) != len(theirs[letters])
    ]
    for rule in (_initialisms, _single_words, _signs_in_words):
        found += [*rule(a), *(difference.mirrored() for difference in rule(b))]
    kept: list[Difference] = []
    for difference in sorted(found, key=lambda f: len(f.a) + len(f.b)):
        if all({*difference.a}.isdisjoint(f.a) and {*difference.b}.isdisjoint(f.b) for f in kept):
            kept.append(difference)
    return kept


class Spellings(NamedTuple):
    """`respelt` is the second text in the spelling of the first.

    `other_words` and `names` have the words of the two that only look like one.
    """

    respelt: str
    other_words: list[tuple[str, str]]
    names: list[tuple[str, str]]


def _bare(word: str) -> str:
    parts = unicodedata.normalize("NFD", word.translate(_STROKED))
    return "".join(part for part in parts if not unicodedata.combining(part))


def _has_accents(text: str) -> bool:
    return bool(_ACCENTS.search(unicodedata.normalize("NFD", text)))


@lru_cache(maxsize=100_000)
def _plain_spellings(word: str, language: Language) -> frozenset[str]:
    """Two words that share one of these may be one word."""
    if not word.isascii():
        return frozenset({_bare(word), _bare(word.translate(_TRANSLITERATED))})
    american = word
    for pattern, instead in language.SPELLING_VARIANTS.items():
        american = re.sub(pattern, instead, american)
    return frozenset({word, american})


def _frequencies(marked: str, bare: str, text: str) -> tuple[float, float] | None:
    """In the text's language, if its words are counted."""
    code = identify(text) or max(
        _LIKELY_LANGUAGES, key=lambda code: common_words(code, 3.0).get(marked, 0)
    )
    counted = common_words(code, 2.0) or common_words(code, 3.0)
    return (counted.get(marked, 0), counted.get(bare, 0)) if counted else None


def _has_lost_marks(marked: str, bare: str, marked_text: str, bare_text: str) -> bool:
    """Whether `bare` is `marked` as typed without its diacritics, and no word of its own."""
    if bare == marked.translate(_TRANSLITERATED) or identify(marked_text) == "en":
        return True
    only_accents = _ACCENTS.sub("", unicodedata.normalize("NFD", marked)) == _ACCENTS.sub(
        "", unicodedata.normalize("NFD", bare)
    )
    if not (found := _frequencies(marked, bare, marked_text)) or _bare(bare) != bare:
        return False
    usual, own = found
    rarer = _RARER if only_accents or own < _SELDOM else _RARER_WITH_OTHER_LETTERS
    if not own or usual - own >= rarer:
        return True
    if not only_accents or _has_accents(bare_text):
        return False
    # "Como" is a word too. It stands for "cómo" in a question, or among other lost accents.
    is_question = own >= _FUNCTION_WORD and "?" in marked_text
    return is_question or sum(map(_has_accents, marked_text.split())) > 1


def _is_also_name(word: str, lexicon: Lexicon) -> bool:
    return PENN_TAGS[lexicon.form(word.title()).penn] == "NNP"


def _may_be_first_name(form: Form, lexicon: Lexicon) -> bool:
    """Or a title. An adjective such as "Dark" is none."""
    if form.normal.rstrip(".") in form.language.TITLES:
        return True
    is_unknown = not form.known and form.text[0].isupper()
    is_adjective = PENN_TAGS[lexicon.form(form.normal).penn] == "JJ"
    is_listed = _is_also_name(form.normal, lexicon) and not (is_adjective or form.function)
    return is_unknown or is_listed


def _stands_as_name(forms: Sequence[Form], at: int, lexicon: Lexicon) -> bool:
    """Whether a word such as "Grey" may name a person, by its capital and its neighbours."""
    earlier = [form for form in forms[:at] if not form.mark]
    later = list(takewhile(lambda form: form.content or form.text == "-", forms[at + 1 :]))
    follows_word, has_capital = bool(at) and not forms[at - 1].mark, forms[at].text[0].isupper()
    if earlier and _may_be_first_name(earlier[-1], lexicon):
        is_surname = follows_word and (has_capital or not later) and earlier[-1].text[0].isupper()
        if is_surname or (len(earlier) == 1 and not later):
            return True
    # A modifier stands right before a noun: "Grey wool scarf", but not "Grey John".
    if later and not PENN_TAGS[later[0].penn].startswith(("VB", "RB")):
        is_alone = len(later) == 1 and later[0].text[0].isupper()
        return is_alone and not earlier and _may_be_first_name(later[0], lexicon)
    return has_capital and (follows_word or not earlier)


def _is_a_name(word: str, text: str, lexicon: Lexicon) -> bool:
    forms = lexicon.forms(text)
    places = (at for at, form in enumerate(forms) if form.normal == word)
    return _is_also_name(word, lexicon) and any(_stands_as_name(forms, n, lexicon) for n in places)


def _are_synonyms(first: str, second: str, lexicon: Lexicon) -> bool:
    bases = [lexicon.form(word).bases for word in (first, second)]
    return bool(
        lexicon.wordnet.relations(bases, np.array([0]), np.array([1]))[0] & Relation.SYNONYM
    )


def _words(text: str) -> dict[str, str]:
    """As they are written, by their lower case."""
    return {unicodedata.normalize("NFC", word).casefold(): word for word in _WORD.findall(text)}


def compare_spellings(a: str, b: str, english: Lexicon) -> Spellings:
    """Of the words that only one text has, finds those that the other has in another spelling."""
    ours, theirs, language = _words(a), _words(b), english.language
    known = {
        plain: word
        for word in ours
        if word not in theirs
        for plain in _plain_spellings(word, language)
    }
    same, other_words, names = dict[str, str](), [], []
    for there in (own for own in theirs if own not in ours):
        shared = sorted(_plain_spellings(there, language) & known.keys())
        if not shared:
            continue
        here = known[shared[0]]
        written = ours[here], theirs[there]
        if not (here + there).isascii():
            sides = (there, here, b, a) if here.isascii() else (here, there, a, b)
            if not _has_lost_marks(*sides):
                other_words.append(written)
                continue
        elif not _are_synonyms(here, there, english):
            continue
        elif _is_a_name(here, a, english) and _is_a_name(there, b, english):
            names.append(written)
            continue
        same[there] = ours[here]

    def respelt(found: regex.Match[str]) -> str:
        return same.get(unicodedata.normalize("NFC", found[0]).casefold(), found[0])

    return Spellings(_WORD.sub(respelt, b) if same else b, other_words, names)
