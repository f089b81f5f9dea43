"""The words of a shard's distinct texts, in flat arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pairlens.ragged import Array, Ragged
from pairlens.text.lexicon import Form, Lexicon
from pairlens.text.tokens import is_title_or_upper_case, word_spans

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


def read_words(texts: Sequence[str], lexicon: Lexicon) -> Words:
    numbers: dict[str, int] = {}
    spans, form, counts = [], [], []
    for text in texts:
        found = word_spans(text)
        words = [text[start:end] for start, end in found]
        if is_title_or_upper_case(words):
            words = [word.lower() for word in words]
        if "A" in words:
            words = [_article(words, at) for at in range(len(words))]
        spans += found
        form += [numbers.setdefault(word, len(numbers)) for word in words]
        counts.append(len(found))
    lengths = np.array(counts, np.int64)
    start, end = np.array(spans, np.int32).reshape(-1, 2).T
    of_text = Ragged.ranges(np.cumsum(lengths) - lengths, lengths)
    forms = [lexicon.form(word) for word in numbers]
    return Words(texts, of_text, start, end, np.array(form, np.int64), forms)
