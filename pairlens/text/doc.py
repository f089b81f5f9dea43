"""The annotated text. Each annotation is found by one module, when it is first asked for."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate

from pairlens.records import Span
from pairlens.text.language import Language
from pairlens.text.lexicon import Form, Lexicon
from pairlens.text.values.parser import find_values
from pairlens.text.values.value import Value, ValueKind


class Doc:
    """Some words of a `given` text: their `spans` in it, and their `forms`."""

    def __init__(self, given: str, spans: Sequence[Span], forms: Sequence[Form]) -> None:
        self.given, self.spans, self.forms = given, spans, forms
        self.keys = [form.key for form in forms]
        self.language: Language = forms[0].language

    @classmethod
    def of(cls, text: str, lexicon: Lexicon) -> Doc:
        """Of a text without markup."""
        return cls(text, lexicon.spans(text), lexicon.forms(text))

    def key(self, at: int) -> str:
        return self.keys[at] if 0 <= at < len(self.keys) else ""

    @cached_property
    def written(self) -> list[str]:
        """Each word as it was given."""
        return [self.given[start:end] for start, end in self.spans]

    @cached_property
    def _plain(self) -> tuple[str, list[int]]:
        """The words without the markup between them, and where each starts in that text."""
        # A very long word, such as a hash, is read as its form's short stand-in.
        words = (
            min(own, form.text, key=len) if len(own) > 40 else own
            for own, form in zip(self.written, self.forms, strict=True)
        )
        following = (start for start, _ in self.spans[1:])
        spaced = [
            word + " " * any(map(str.isspace, self.given[end:start]))
            for word, (_, end), start in zip(words, self.spans, [*following, 0], strict=True)
        ]
        return "".join(spaced), [0, *accumulate(map(len, spaced[:-1]))]

    @cached_property
    def values(self) -> dict[range, Value]:
        """By the words that they span."""
        text, starts = self._plain
        found = {}
        for value in find_values(text, self.language):
            words = range(bisect_right(starts, value.start) - 1, bisect_left(starts, value.end))
            form = self.forms[words.start]
            if form.number and form.key.startswith("v") and value.kind is ValueKind.AMOUNT:
                # Its neighbours show that it is a version: 3.10 is not 3.1.
                parts = tuple(map(int, form.normal.split(".")))
                value = replace(value, kind=ValueKind.LABEL, readings=(parts,))
            found[words] = value
        return found
