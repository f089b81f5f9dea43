"""The words of a shard's distinct texts, in flat arrays."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pairlens.ragged import Array, Ragged
from pairlens.text.english import FUNCTION_WORDS, SHORT_FORMS, UNIT_PREFIXES, UNITS, VERSION_WORDS
from pairlens.text.lexicon import Form, Lexicon
from pairlens.text.markup import clean
from pairlens.text.numbers import CASED_UNIT
from pairlens.text.tokens import is_title_or_upper_case, word_spans

_DECIMAL = re.compile(r"\d+\.\d+")
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
_BLANK = Form(" ", " ", " ", (), 0)


@dataclass(frozen=True)
class Words:
    """Words are numbered through all the texts. `form` points into the distinct `forms`."""

    texts: Sequence[str]
    of_text: Ragged
    start: Array
    end: Array
    form: Array
    forms: list[Form]

    def each(self, attribute: Callable[[Form], object]) -> Array:
        """For each word, an attribute of its form. It is computed once per distinct form."""
        forms = self.forms or [_BLANK]  # With no words, the result still has the right dtype.
        return np.asarray(np.array([attribute(form) for form in forms])[self.form])

    @cached_property
    def listed(self) -> list[Form]:
        return [self.forms[form] for form in self.form.tolist()]

    @cached_property
    def key(self) -> Array:
        """A number that equal words share."""
        numbers: dict[str, int] = {}
        return self.each(lambda form: numbers.setdefault(form.key, len(numbers)))

    @cached_property
    def mark(self) -> Array:
        return self.each(lambda form: form.mark)

    @cached_property
    def content(self) -> Array:
        return self.each(lambda form: form.content)

    @cached_property
    def penn(self) -> Array:
        return self.each(lambda form: form.penn)

    @cached_property
    def capital(self) -> Array:
        return self.each(lambda form: form.text[0].isupper())

    @cached_property
    def opens_paragraph(self) -> Array:
        """Whether a blank line stands before each word."""
        found, bounds = np.zeros(len(self.form), bool), self.of_text.offsets
        for number, text in enumerate(self.texts):
            if "\n" in text:
                starts = self.start[bounds[number] : bounds[number + 1]]
                at = np.searchsorted(
                    starts, [blank.start() for blank in _BLANK_LINE.finditer(text)]
                )
                found[bounds[number] + at[at < len(starts)]] = True
        return found

    def shifted(self, values: Array, by: int, fill: float = -1) -> Array:
        """For each word, the value of the word `by` positions later, or `fill` outside its text."""
        target = self.of_text.position + by
        inside = (target >= 0) & (target < self.of_text.lengths[self.of_text.owner])
        moved = np.roll(values, -by, axis=0)
        moved[~inside] = fill
        return moved


def _article(words: list[str], at: int) -> str:
    """An `A` that opens a sentence is the article. Any other is a label, as in `plan A`."""
    opens = words[at] == "A" and not (at and (words[at - 1].isalnum() or words[at - 1] == ","))
    return "a" if opens and words[at + 1 : at + 2] not in (["is"], ["and"], [","]) else words[at]


def _is_operand(word: str) -> bool:
    return word[-1].isdigit() or word in "()" or (len(word) == 1 and word.isalpha())


def _sign(text: str, spans: list[tuple[int, int]], words: list[str], at: int) -> str:
    """A hyphen or a slash that is a sign, as in "O-" and "12 / 4", gets the sign's own spelling."""
    (start, end), after = spans[at], words[at + 1] if at + 1 < len(words) else ""
    if at and text[start - 1].isalnum() and not text[end : end + 1].isalnum():
        code = len(words[at - 1]) < 3 or not words[at - 1].islower()
        # "Left- and right-handed" has no sign, and "Paris-- the capital" has a dash.
        is_sign = (
            code and (words[at] == "-" or len(words[at - 1]) < 3) and text[end : end + 1] != ">"
        )
        return "−" * len(words[at]) if is_sign and words[at][0] == "-" else words[at]
    spaced = text[start - 1 : start] == text[end : end + 1] == " "
    if at and after and spaced and _is_operand(words[at - 1]) and _is_operand(after):
        return {"-": "−", "/": "÷"}.get(words[at], words[at])
    return words[at]


def _decimal(words: list[str], at: int) -> str:
    """In a version, a closing zero counts. That is marked by a "v"."""
    before, after = (
        words[at - 1] if at else "",
        words[at + 1].lower() if at + 1 < len(words) else "",
    )
    if before in ("$", "€", "£") or SHORT_FORMS.get(after, after) in UNITS:
        return words[at]
    named = before[:1].isupper() and before.lower() not in FUNCTION_WORDS and len(before) > 1
    cued = not VERSION_WORDS.isdisjoint(word.lower() for word in words[max(at - 5, 0) : at])
    return f"v{words[at]}" if named or cued else words[at]


def _unit(symbol: str) -> str:
    """A spelling in which letter case no longer matters: "mW" is "milliw", and "Mb" is "mbit"."""
    if symbol.removesuffix("ps")[-1] in "bB":
        return symbol.replace("b", "bit").lower()
    return UNIT_PREFIXES[symbol[0]] + symbol[1:].lower()


def cased_quantities(text: str) -> dict[str, set[str]]:
    """For each quantity whose letter case matters, written in lower case: the units that it has."""
    found: dict[str, set[str]] = {}
    for number, symbol in re.findall(r"(\d[\d.,]*) ?([A-Za-z]+)", text):
        if CASED_UNIT.fullmatch(symbol) and not symbol.islower():
            found.setdefault(number + symbol.lower(), set()).add(_unit(symbol))
    return found


def _spellings(text: str, spans: list[tuple[int, int]], raw: bool) -> list[tuple[str, bool]]:
    """Each word as its context shows it, and whether it may be a typo."""
    given = [text[start:end] for start, end in spans]
    headline = is_title_or_upper_case(given)
    words = [word.lower() for word in given] if headline else given[:]
    for at, word in enumerate(given):
        if words[at] == "A":
            words[at] = _article(words, at)
        elif word in ("-", "--", "/"):
            words[at] = _sign(text, spans, given, at)
        elif at and given[at - 1][-1].isdigit() and CASED_UNIT.fullmatch(word):
            words[at] = _unit(word)
        elif word[-1:] == "0" and _DECIMAL.fullmatch(word):
            words[at] = _decimal(given, at)
    return [
        (word, not raw and (was.islower() or (word == was and _opens(given, at))))
        for at, (word, was) in enumerate(zip(words, given, strict=True))
    ]


def _opens(words: list[str], at: int) -> bool:
    """Whether this word has its capital only because it opens a sentence."""
    return (not at or words[at - 1] in ".!?") and not "".join(words[at + 1 : at + 2]).istitle()


def read_words(texts: Sequence[str], lexicon: Lexicon, raw: bool = False) -> Words:
    """Unless the texts are `raw`, markup is left out and typos are corrected."""
    numbers: dict[tuple[str, bool], int] = {}
    spans, form, counts = [], [], []
    for text in texts:
        cleaned = None if raw else clean(text)
        plain = cleaned.text if cleaned and cleaned.text.strip() else text
        found = word_spans(plain)
        words = _spellings(plain, found, raw)
        spans += [cleaned.given(*span) for span in found] if cleaned and plain != text else found
        form += [numbers.setdefault(word, len(numbers)) for word in words]
        counts.append(len(found))
    lengths = np.array(counts, np.int64)
    start, end = np.array(spans, np.int32).reshape(-1, 2).T
    of_text = Ragged.ranges(np.cumsum(lengths) - lengths, lengths)
    forms = [(lexicon.corrected if typed else lexicon.form)(word) for word, typed in numbers]
    return Words(texts, of_text, start, end, np.array(form, np.int64), forms)
