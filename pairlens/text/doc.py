"""The annotated text. Each annotation is found by one module, when it is first asked for."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from pairlens.caching import cached_property
from pairlens.records import Span
from pairlens.text.clauses import clause_starts
from pairlens.text.language import Language
from pairlens.text.lexicon import Form, Lexicon
from pairlens.text.lists import item_spans
from pairlens.text.literals import Literal, find_literals
from pairlens.text.names import find_names
from pairlens.text.negation import find_negation
from pairlens.text.outline import parse
from pairlens.text.sentences import sentence_ends
from pairlens.text.statement import Statement
from pairlens.text.tagger import usual_tag
from pairlens.text.values.parser import find_values
from pairlens.text.values.value import Value, ValueKind
from pairlens.text.words import Words

_SPACE = re.compile(r"\s")


class Doc:
    """The words of a `given` text: their `spans` in it, their `forms` and their `tags`.

    Without a tagger's tags, each word has its usual one. A `range` is a run of words.
    """

    def __init__(
        self, given: str, spans: Sequence[Span], forms: Sequence[Form], tags: Sequence[int] = ()
    ) -> None:
        self.given, self.spans, self.forms = given, spans, forms
        self.tags = tags or [usual_tag(form) for form in forms]
        self.keys = [form.key for form in forms]
        self.language: Language = forms[0].language

    @classmethod
    def of(cls, text: str, lexicon: Lexicon) -> Doc:
        """Of a text without markup."""
        return cls(text, lexicon.spans(text), lexicon.forms(text))

    @classmethod
    def among(cls, words: Words, own: slice, tags: Sequence[int] = ()) -> Doc:
        """Of some of a shard's words, which are of one text."""
        spans = list(zip(words.start[own].tolist(), words.end[own].tolist(), strict=True))
        return cls(words.texts[words.of_text.owner[own.start]], spans, words.listed[own], tags)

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
            word + " " if end < start and _SPACE.search(self.given, end, start) else word
            for word, (_, end), start in zip(words, self.spans, [*following, 0], strict=True)
        ]
        return "".join(spaced), [0, *accumulate(map(len, spaced[:-1]))]

    def _words_at(self, start: int, end: int) -> range:
        """Those of a span of the plain text."""
        starts = self._plain[1]
        return range(bisect_right(starts, start) - 1, bisect_left(starts, end))

    def _run_of_each_word(self, starts: Iterable[int]) -> list[range]:
        runs: list[range] = []
        for start, end in pairwise(sorted({0, *starts, len(self.keys)})):
            runs += [range(start, end)] * (end - start)
        return runs

    @cached_property
    def statements(self) -> list[Statement]:
        """The sentences, headings, rows and fields, each with its span in the given text."""
        return parse(self.given)

    @cached_property
    def sentences(self) -> list[range]:
        """The sentence of each word. A semicolon ends one too."""
        starts = [at + 1 for at, key in enumerate(self.keys) if key == ";"]
        if any(form.mark for form in self.forms[:-1]):
            text = self._plain[0]
            starts += [self._words_at(0, end).stop for end in sentence_ends(text, 0, len(text))]
        return self._run_of_each_word(starts)

    @cached_property
    def clauses(self) -> list[range]:
        """The clause of each word."""
        return self._run_of_each_word(
            start
            for sentence in dict.fromkeys(self.sentences)
            for start in clause_starts(self.forms, self.tags, sentence)
        )

    @cached_property
    def negation(self) -> dict[int, range]:
        """Each negator, with its scope: the words after it that it denies."""
        return find_negation(self)

    @cached_property
    def negated(self) -> list[int]:
        """For each word in a scope, how many words back its negator is. For any other, 0."""
        found = {at: at - negator for negator, scope in self.negation.items() for at in scope}
        return [found.get(at, 0) for at in range(len(self.keys))]

    @cached_property
    def names(self) -> dict[int, range]:
        """Each word of a name, with the whole name."""
        return find_names(self)

    @cached_property
    def items(self) -> list[range]:
        """The words between the commas and conjunctions, if the text is read as a list."""
        return [self._words_at(*span) for span in item_spans(self._plain[0], self.language)]

    @cached_property
    def literals(self) -> list[Literal]:
        """The commands, names in code, paths and addresses, with their places in the given text."""
        return find_literals(self.given)

    @cached_property
    def values(self) -> dict[range, Value]:
        """By the words that they span."""
        found = {}
        for value in find_values(self._plain[0], self.language):
            words = self._words_at(value.start, value.end)
            form = self.forms[words.start]
            if form.number and form.key.startswith("v") and value.kind is ValueKind.AMOUNT:
                # Its neighbours show that it is a version: 3.10 is not 3.1.
                parts = tuple(map(int, form.normal.split(".")))
                value = replace(value, kind=ValueKind.LABEL, readings=(parts,))
            found[words] = value
        return found
