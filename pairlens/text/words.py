"""The words of a shard's distinct texts, in flat arrays."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pairlens.ragged import Array, Ragged
from pairlens.text.language import GENERIC
from pairlens.text.lexicon import Form, Lexicon
from pairlens.text.long_words import with_stand_ins
from pairlens.text.markup import Cleaned, clean

_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
_BLANK = Form(GENERIC, " ", " ", " ")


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


def read_words(texts: Sequence[str], lexicon: Lexicon, raw: bool = False) -> Words:
    """Unless the texts are `raw`, markup is left out and typos are corrected."""
    numbers: dict[Hashable, int] = {}
    spans, form, counts = [], [], []
    for text in texts:
        cleaned = None if raw else clean(text)
        plain = with_stand_ins(
            cleaned if cleaned and cleaned.text.strip() else Cleaned.unchanged(text)
        )
        found, words = lexicon.read(plain.text, raw)
        spans += found if plain.text == text else [plain.given(*span) for span in found]
        form += [numbers.setdefault(word, len(numbers)) for word in words]
        counts.append(len(found))
    lengths = np.array(counts, np.int64)
    start, end = np.array(spans, np.int32).reshape(-1, 2).T
    of_text = Ragged.ranges(np.cumsum(lengths) - lengths, lengths)
    forms = list(map(lexicon.look_up, numbers))
    return Words(texts, of_text, start, end, np.array(form, np.int64), forms)
