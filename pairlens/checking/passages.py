"""The text that claims are checked against, made ready for matching their words with its own."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from pairlens.checking.encoded import Encoded
from pairlens.ragged import Ragged, offsets_of
from pairlens.text.grammar import calls_false, refers_back
from pairlens.text.lexicon import Form, Lexicon
from pairlens.text.statement import Layout, Statement
from pairlens.text.tokens import word_count

_CONTEXTS, _PRONOUN_REACH = 4, 3
_CLAUSE_END = re.compile(r"; |, (?:as|since|because|and|but) | [–—] ")


@dataclass(frozen=True)
class Passage:
    """A statement of the row's `index`th text."""

    index: int
    start: int
    end: int
    words: str
    context: tuple[str, ...] = ()
    layout: Layout = Layout.SENTENCE


def passages_of(index: int, statements: Sequence[Statement], lexicon: Lexicon) -> Iterator[Passage]:
    """A sentence that its neighbour or its heading calls false is read as denied."""
    clauses = [_CLAUSE_END.split(statement.words, maxsplit=1) for statement in statements]
    denials = [calls_false(own[0], lexicon) for own in clauses]
    ahead = [own.words.endswith(":") or "follow" in own.words.lower() for own in statements]
    for at, statement in enumerate(statements):
        words, context = statement.words, statement.context
        label, _, rest = words.partition(": ")
        after = statements[at + 1] if at + 1 < len(statements) else None
        by_previous = at > 0 and denials[at - 1] and ahead[at - 1]
        by_next = (
            after and after.layout is Layout.SENTENCE and denials[at + 1] and not ahead[at + 1]
        )
        if denials[at] and len(statements) > 1:
            # Beside the denied sentence, the denial itself would read as a double negation.
            if not (words := "".join(clauses[at][1:])):
                continue
        elif rest and statement.layout is not Layout.FIELD and calls_false(label, lexicon):
            words = f"It is not true that {rest}"
        elif context and calls_false(context[-1], lexicon):
            words, context = f"It is not true that {words}", context[:-1]
        elif statement.layout is Layout.SENTENCE and (by_previous or by_next):
            words = f"It is not true that {words}"
        yield Passage(index, statement.start, statement.end, words, context, statement.layout)


class FieldValue(IntEnum):
    """For a word of a field's key, what the field holds."""

    NO_KEY = 0
    OTHER = 1
    YES = 2
    NO = 3
    UNKNOWN = 4


def _values(forms: Sequence[Form]) -> list[int]:
    found = [FieldValue.NO_KEY] * len(forms)
    start = 0
    for at, (form, following) in enumerate(pairwise(forms)):
        if form.normal in ",.":
            start = at + 1
        elif form.normal == ":":
            is_whole = at + 2 == len(forms) or forms[at + 2].normal == "."
            kinds = (
                kind for kind, own in form.language.FIELD_VALUES.items() if following.normal in own
            )
            kind = next(kinds, "other") if is_whole else "other"
            found[start:at] = [FieldValue[kind.upper()]] * (at - start)
    return [*found]


class Passages:
    """Its *units* are the passages and then their distinct headings. Arrays go by word."""

    def __init__(
        self, passages: Sequence[Passage], encoded: Mapping[str, Encoded], lexicon: Lexicon
    ) -> None:
        self.passages, self._language = passages, lexicon.language
        headings = dict.fromkeys(part for own in passages for part in own.context[-_CONTEXTS:])
        numbers = {heading: n for n, heading in enumerate(headings, len(passages))}
        units = [encoded[words] for words in (*(own.words for own in passages), *headings)]
        # For each passage, the units that it is read with, filled up with its own number.
        self.context = np.repeat(np.arange(len(passages))[:, None], _CONTEXTS + 1, axis=1)
        for at, passage in enumerate(passages):
            own = [numbers[part] for part in passage.context[-_CONTEXTS:]]
            self.context[at, : len(own)] = own
            self.context[at, -1] = self._antecedent(at)
        self.sizes = np.array([word_count(passage.words) for passage in passages])
        self.forms = [form for unit in units for form in unit.forms]
        offsets = offsets_of([len(unit.forms) for unit in units])
        self.of_unit = Ragged(np.arange(offsets[-1]), offsets)
        self.table, self.top = (
            np.concatenate([getattr(unit, depth) for unit in units], dtype=np.float32)
            for depth in ("table", "top")
        )
        self.sentences = np.array([unit.sentence for unit in units[: len(passages)]])
        self.negated = np.array([n for unit in units for n in unit.doc.negated])
        structured = [own.layout in (Layout.ROW, Layout.FIELD) for own in passages]
        self.structured_share = float(np.mean(structured))
        self.value = np.zeros(len(self.forms), int)
        for at in np.flatnonzero(structured).tolist():
            self.value[offsets[at] : offsets[at + 1]] = _values(units[at].forms)
        self.key_numbers: dict[str, int] = {}
        self.key = np.array([self._number(form.key) for form in self.forms])
        self.counts = Counter(form.key for form in self.forms)
        # "Take out" is also "takeout".
        self.joined = np.array([self._number(word) for word in joined_with_next(self.forms)])
        self.number = np.array([form.number for form in self.forms])
        self.name = np.array([at in own.doc.names for own in units for at in range(len(own.forms))])
        worded = [[form.key for form in unit.forms if not form.mark] for unit in units]
        self.bigrams = {gram for keys in worded for gram in pairwise(keys)}
        self.trigrams = {tuple(keys[n : n + 3]) for keys in worded for n in range(len(keys))}
        bases: dict[tuple[int, ...], int] = {}
        self.base = np.array([bases.setdefault(form.bases, len(bases)) for form in self.forms])
        relatives = lexicon.wordnet.relatives(list(bases))
        self.relatives = {
            name: relatives[name].T.tocsr() for name in ("senses", "above", "opposites")
        }

    @cached_property
    def letter_grams(self) -> set[str]:
        return letter_grams(self.forms)

    def _number(self, key: str) -> int:
        return self.key_numbers.setdefault(key, len(self.key_numbers))

    def _antecedent(self, at: int) -> int:
        """The passage that an opening pronoun refers to. Without one, the passage itself."""
        for _ in range(_PRONOUN_REACH):
            if refers_back(self.passages[at].words, self._language) and self.beside(at, -1):
                at -= 1
        return at

    def beside(self, at: int, step: int) -> list[int]:
        """The passage so many places on, if it is in the same text."""
        inside = 0 <= at + step < len(self.passages)
        is_same = inside and self.passages[at + step].index == self.passages[at].index
        return [at + step] if is_same else []


@lru_cache(maxsize=50_000)
def _grams(word: str) -> list[str]:
    size = 2 if word_count(word) > 1 else 4  # A letter of a script without spaces says more.
    return [f" {word} "[at : at + size] for at in range(max(len(word) + 3 - size, 1))]


def letter_grams(forms: Sequence[Form]) -> set[str]:
    """The runs of letters in the words. They are shared in spite of endings and compounds."""
    return {gram for form in forms if not form.mark for gram in _grams(form.key)} or {""}


def joined_with_next(forms: Sequence[Form]) -> list[str]:
    """Each word joined to the next, over a hyphen too. A blank where that makes no word."""
    normal = [form.normal for form in forms] + ["", ""]
    pairs = (
        (word, normal[at + 2] if normal[at + 1] == "-" else normal[at + 1])
        for at, word in enumerate(normal[:-2])
    )
    return [a + b if a.isalpha() and b.isalpha() else " " for a, b in pairs]
