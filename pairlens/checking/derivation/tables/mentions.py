"""The rows, columns and conditions of a table that a claim and its question name."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from pairlens.checking.derivation.given import Claim, Sources
from pairlens.checking.derivation.tables.table import WORD, Column, Entry, Table
from pairlens.text.language import Language
from pairlens.text.values.parser import find_values
from pairlens.text.values.value import Value, ValueKind, meets, states

_SHORTEST_ABBREVIATION, _SHORTEST_STEM = 3, 6
_NEGATION_REACH = 4
_ENDING = re.compile(r"(?<=\w{3})(?:e|ed|ing|ly|y)$")


class Word(NamedTuple):
    start: int
    end: int
    text: str
    key: str
    lemmas: tuple[str, ...]
    is_content: bool


class Mention(NamedTuple):
    """Words that name the text of some cells. `is_sure` unless they are a common part of it."""

    start: int
    end: int
    text: str
    column: Column
    rows: set[int]
    is_sure: bool


class Condition(NamedTuple):
    """The `rows` that meet it."""

    text: str
    column: Column
    rows: set[int]


def _is_alike(key: str, word: Word) -> bool:
    """Also "reb" for "rebounds", and "satisfied" for "satisfaction"."""
    is_short_for = len(key) >= _SHORTEST_ABBREVIATION and word.text.startswith(key[:_SHORTEST_STEM])
    is_inflected = key in word.lemmas or _ENDING.sub("", key) == _ENDING.sub("", word.key)
    return is_inflected or (key.isalpha() and is_short_for)


def _meets(cell: Value, bound: Value) -> bool | None:
    """A caption such as "in thousands" is not about a column of head counts."""
    is_bare = not bound.units and bound.amount < cell.implied_scale
    return meets(replace(cell, amount=cell.amount / cell.implied_scale) if is_bare else cell, bound)


class Wording:
    """One text, as it speaks of one table."""

    def __init__(self, text: str, table: Table, language: Language) -> None:
        self.text, self.table, self.language = text, table, language
        self.words = [
            Word(*own.span(), own[0].lower(), table.key(own[0].lower()), form.lemmas, form.content)
            for own in WORD.finditer(text)
            for form in [table.lexicon.form(own[0].lower())]
        ]
        self.values = find_values(text, language)
        self.mentions = list(self._mentions())

    def _mentions(self) -> Iterator[Mention]:
        at, keys = 0, tuple(own.key for own in self.words)
        headers = {key for own in self.table.key_words.values() for key in own}
        while at < len(keys):
            entries, word = self.table.entries.get(keys[at], []), self.words[at]
            whole = [own for own in entries if keys[at : at + len(own.words)] == own.words]
            size = max((len(own.words) for own in whole), default=1)
            found = [own for own in whole if len(own.words) == size]
            is_name = self.text[word.start].isupper() and len(word.text) > 2
            if not found and word.is_content and not word.text[0].isdigit():
                size, found = self._in_part(entries, keys[at:])
                if len(word.text) < 3 or (keys[at] in headers and size == 1):
                    found = []
            words = self.words[at : at + size]
            is_polar = size == 1 and word.text in self.language.YES_WORDS | self.language.NO_WORDS
            is_letter = at and size == len(word.text) == 1 and self.text[word.start].isupper()
            if not is_polar and (is_letter or any(own.is_content for own in words)):
                span = word.start, words[-1].end
                for own in found:
                    is_sure = bool(whole) or is_name
                    yield Mention(*span, self.text[slice(*span)], own.column, own.rows, is_sure)
            at += size if found else 1

    @staticmethod
    def _in_part(entries: Sequence[Entry], keys: Sequence[str]) -> tuple[int, list[Entry]]:
        """How many of these words one entry has, and for each column the rows that have them."""
        size = 1
        while size < len(keys) and (more := [own for own in entries if keys[size] in own.words]):
            size, entries = size + 1, more
        merged: dict[str, Entry] = {}
        for own in entries:
            merged.setdefault(own.column.key, own._replace(rows=set())).rows.update(own.rows)
        return size, [own for own in merged.values() if len(own.rows) < len(own.column.cells)]

    @cached_property
    def subjects(self) -> list[Mention]:
        """The mentions that pick out rows: those of the names, or else of another column."""
        found = [own for own in self.mentions if own.column is self.table.names]
        others = [own for own in self.mentions if own.is_sure]
        if not found and others:
            best = min(others, key=lambda own: len(own.rows))
            found = [own for own in others if own.column is best.column]
        return [own for n, own in enumerate(found) if all(own.rows != o.rows for o in found[:n])]

    def between(self, start: int, end: int) -> list[Word]:
        """The words there that name no cell."""
        return [
            word
            for word in self.words
            if start <= word.start < end
            and not any(own.start <= word.start < own.end for own in self.subjects)
        ]

    @cached_property
    def free_words(self) -> list[Word]:
        return self.between(0, len(self.text))

    def naming(self, column: Column, words: Iterable[Word] | None = None) -> list[Word]:
        """Those of the words that are in the column's key."""
        keys = [key for key in self.table.key_words[column.key] if len(key) > 1 or key.isdigit()]
        return [
            word
            for word in (self.free_words if words is None else words)
            if word.is_content and any(_is_alike(key, word) for key in keys)
            if "per" in keys or not self._is_rate(word)
        ]

    def _is_rate(self, word: Word) -> bool:
        """The "game" of "7 points a game" names no column of games."""
        before = self.text[: word.start]
        is_after_value = any(0 <= word.start - own.end < 15 for own in self.values)
        is_named = self.text.startswith(" of ", word.end)
        return before.endswith(" per ") or (
            before.endswith(" a ") and is_after_value and not is_named
        )

    def fit(self, column: Column, words: Iterable[Word] | None = None) -> float:
        """How well the words name a column. Of two keys with the same words, the shorter wins."""
        count = len({own.key for own in self.naming(column, words)})
        return count and count + 0.5 * count / len(self.table.key_words[column.key])

    def has(self, words: frozenset[str]) -> bool:
        return any(own.text in words for own in self.free_words)

    @cached_property
    def answer(self) -> bool | None:
        """Whether it opens with a yes or with a no."""
        opening = re.match(r"(\w+)(?:[,.:;!]| [-–—]|$)", self.text.lower())
        if opening and opening[1] in self.language.YES_WORDS | self.language.NO_WORDS:
            return opening[1] in self.language.YES_WORDS
        return None

    def clause_of(self, at: int) -> tuple[int, int]:
        ends = [own.start() for own in re.finditer(self.language.CLAUSE_JOINT, self.text)]
        start = max((end for end in ends if end < at), default=0)
        return start, min((end for end in ends if end > at), default=len(self.text))

    def is_denied(self, before: int | None = None) -> bool:
        """Anywhere, or in the few words before a place."""
        words = [own for own in self.free_words if before is None or own.start < before]
        words = words[self.answer is not None :]
        return any(
            own.text in self.language.NEGATORS | self.language.EXCLUDING_WORDS
            or self.text[own.start - 2 : own.end].lower() in ("n't", "n’t")
            for own in (words if before is None else words[-_NEGATION_REACH:])
        )

    def phrase_of(self, value: Value) -> list[Word]:
        """The words around a value, up to a comma or conjunction."""
        joints = "|".join(
            sorted(self.language.COORDINATORS | self.language.CLAUSE_OPENERS | {"with"})
        )
        ends = [own.start() for own in re.finditer(rf"[,;.] |\b(?:{joints})\b", self.text)]
        start = max((at for at in ends if at < value.start), default=0)
        end = min((at for at in ends if at >= value.end), default=len(self.text))
        return [*self.between(start, value.start), *self.between(value.end, end)]

    def conditions(self) -> Iterator[Condition]:
        """A text that several rows share, a column of yes and no, or a bound on a column."""
        yes, no = self.language.YES_WORDS, self.language.NO_WORDS
        for column in self.table.columns:
            everything, texts = set(column.cells), column.rows_by_text
            named = [own for own in self.mentions if own.column is column]
            if named and (column is not self.table.names or len(named[0].rows) > 1):
                rows = set[int]().union(*(own.rows for own in named))
                text = " or ".join(dict.fromkeys(own.text for own in named))
                if self.is_denied(named[0].start):
                    yield Condition(f"not {text}", column, everything - rows)
                else:
                    yield Condition(text, column, rows)
            elif column.is_polar(self.language) and (words := self.naming(column)):
                answers = no if self.is_denied(words[0].start) else yes
                rows = set[int]().union(*(texts.get(own, ()) for own in answers))
                yield Condition(f"{column.key}: {'no' if answers is no else 'yes'}", column, rows)
        for value in self.values:
            is_name = any(own.start < value.end and value.start < own.end for own in self.mentions)
            if value.bound and not is_name and (bounded := self._bounded(value)):
                cells = bounded.cells.items()
                rows = {row for row, cell in cells if cell.value and _meets(cell.value, value)}
                yield Condition(f"{bounded.key} {value.bound} {value.text}", bounded, rows)

    def _bounded(self, bound: Value) -> Column | None:
        def fit(column: Column) -> float:
            if column is self.table.names and column.has_amounts:
                return 0
            if not column.first or not column.sizes or meets(column.first, bound) is None:
                return 0
            is_like = bool(column.first.measures & bound.measures) or (
                bound.kind is not ValueKind.AMOUNT or (bound.is_year and column.first.is_year)
            )
            return 2 * is_like + self.fit(column, self.phrase_of(bound)) + self.fit(column) / 2

        return best_of({own.key: fit(own) for own in self.table.columns}, self.table)


def best_of(fits: dict[str, float], table: Table) -> Column | None:
    """The column that fits better than any other, by its key."""
    best = max(fits.values(), default=0)
    found = [own for own in table.columns if fits.get(own.key) == best]
    return found[0] if best > 0 and len(found) == 1 else None


class TableMentions:
    """A claim and the texts around it, as they speak of one table."""

    def __init__(self, claim: Claim, table: Table, sources: Sources) -> None:
        self._stated, self._places = sources.stated, dict[Value, list[tuple[Column, int]]]()
        self.table, self.language = table, claim.language
        self.claim, self.lead_in, self.before, self.question = (
            Wording(text, table, claim.language)
            for text in (claim.words, claim.lead_in, claim.before, claim.question)
        )

    @cached_property
    def subjects(self) -> list[Mention]:
        """The rows that the claim is about, named by it or else by the nearest text."""
        texts = (self.claim, self.lead_in, self.before, self.question)
        for own in texts:
            if own.subjects and own.subjects[0].column is self.table.names:
                is_other = own is not self.claim and any(
                    len(m.rows) == 1 and all(m.rows != s.rows for s in own.subjects)
                    for m in self.claim.subjects[:1]
                    if m.start < len(self.claim.text) / 3
                )
                return self.claim.subjects if is_other else own.subjects
        return next((own.subjects for own in (self.question, *texts) if own.subjects), [])

    @cached_property
    def values(self) -> list[Value]:
        """Those of the claim that are no part of a name."""
        return [
            value
            for value in self.claim.values
            if value.kind is not ValueKind.RATE
            and not value.loose
            and not any(m.start < value.end and value.start < m.end for m in self.claim.mentions)
        ]

    def names_other_rows(self, rows: set[int]) -> bool:
        """Whether the claim has a text from a column of no names that these rows lack."""
        others = (own for own in self.claim.mentions if own.column is not self.table.names)
        return any(own.rows.isdisjoint(rows) for own in others)

    def is_asked(self, value: Value) -> bool:
        return any(states(own, value) for own in self.question.values)

    def places(self, value: Value) -> list[tuple[Column, int]]:
        """The column and row of each cell that states it."""
        if value not in self._places:
            self._places[value] = [
                (column, row)
                for column in self.table.columns
                for row, cell in column.cells.items()
                if any(states(own, value) for own in cell.values)
            ]
        return self._places[value]

    def is_elsewhere(self, value: Value) -> bool:
        """Whether the sources state it outside the table."""
        own = self.table.statements
        return any(at not in own and states(stated, value) for stated, at in self._stated)
