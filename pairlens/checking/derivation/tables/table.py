"""The tables of the sources: rows of Markdown or CSV, JSON records, and lines of "key: value"."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import NamedTuple

from pairlens.text.language import Language
from pairlens.text.lexicon import Lexicon
from pairlens.text.statement import Layout, Statement
from pairlens.text.values.parser import singular
from pairlens.text.values.value import Value, ValueKind

WORD = re.compile(r"[^\W_]+(?:[.,:]\d+)*")
# A turn of a dialogue looks much like this, but ends as a sentence does.
_KEY_AND_VALUE = re.compile(r"([^\W\d][^:.,]{0,30}): (.{0,80}[^.?!])")
_CLOCK = re.compile(r"\d+(?::\d\d){1,2}(?:\.\d+)?")
_PERIOD = re.compile(r"(?:19|20)\d\d\b|\b(?:[QH]\d|FY ?\d\d)\b", re.IGNORECASE)
# A longer cell is prose, and names nothing.
_NAME_WORDS = 8
# A cell that is a value has at most so many characters besides it, such as "/month".
_BESIDE_VALUE = 10
# The column for the heading that a record stands under.
HEADING = " "


class Cell(NamedTuple):
    text: str
    values: tuple[Value, ...]
    statement: int

    @property
    def value(self) -> Value | None:
        """The value that is all it says."""
        if not self.values or self.values[0].kind in (ValueKind.LABEL, ValueKind.RATE):
            return None
        first = self.values[0]
        is_alone = all(own.start == first.start for own in self.values)
        is_all = len(self.text) - len(first.text) <= _BESIDE_VALUE
        opens = not re.match(r"[^\W\d]", self.text) or self.text.startswith(first.text)
        return first if is_alone and is_all and opens and not first.loose else None


Row = dict[str, Cell]


def _size(cell: Cell, first: Value | None) -> float | None:
    """A number by which to sort it. An amount is in the unit of the column's `first` value."""
    if _CLOCK.fullmatch(cell.text):
        hours, *rest = map(float, cell.text.split(":"))
        return reduce(lambda total, part: 60 * total + part, rest, hours)
    value = cell.value
    if not value or not first or value.kind is not first.kind:
        return None
    if value.kind is not ValueKind.AMOUNT:
        return reduce(lambda total, part: 60 * total + (part or 0), value.readings[0], 0.0)
    if value.units and first.units and not value.units & first.units:
        return next(iter(value.in_units_of(first)), None)
    return value.amount


@dataclass(eq=False)
class Column:
    """`cells` and `sizes` are by the row's number."""

    key: str
    cells: dict[int, Cell] = field(default_factory=dict)

    @cached_property
    def first(self) -> Value | None:
        return next(filter(None, (cell.value for cell in self.cells.values())), None)

    @cached_property
    def sizes(self) -> dict[int, float]:
        """Empty unless most of its cells are values."""
        found = {row: _size(cell, self.first) for row, cell in self.cells.items()}
        sizes = {row: size for row, size in found.items() if size is not None}
        return sizes if 2 * len(sizes) > len(found) else {}

    @property
    def has_amounts(self) -> bool:
        return bool(self.sizes and self.first and self.first.kind is ValueKind.AMOUNT)

    def is_polar(self, language: Language) -> bool:
        return self.rows_by_text.keys() <= language.YES_WORDS | language.NO_WORDS

    @property
    def is_mixed(self) -> bool:
        """Whether its cells are of many kinds, as where each row is a feature."""
        values = (cell.value for cell in self.cells.values())
        return len({own and (own.kind, *own.measures) for own in values}) > 2

    @cached_property
    def rows_by_text(self) -> dict[str, set[int]]:
        found = defaultdict(set)
        for row, cell in self.cells.items():
            found[cell.text.casefold()].add(row)
        return dict(found)


class Entry(NamedTuple):
    """A text that stands in some `rows` of a column, and the keys of its words."""

    column: Column
    rows: set[int]
    words: tuple[str, ...]


class Table:
    """`is_turned` if its rows are the source's columns. The `totals` add up other rows."""

    def __init__(self, rows: Sequence[Row], lexicon: Lexicon, is_turned: bool = False) -> None:
        self.rows, self.lexicon, self.is_turned = rows, lexicon, is_turned
        columns: dict[str, Column] = {}
        for number, row in enumerate(rows):
            for key, cell in row.items():
                columns.setdefault(key, Column(key)).cells[number] = cell
        self.columns = [
            own for own in columns.values() if own.key != HEADING or len(own.rows_by_text) > 1
        ]
        self.statements = {cell.statement for row in rows for cell in row.values()}
        self.names = max(self.columns, key=self._naming)
        self.totals = {
            row
            for row, cell in self.names.cells.items()
            if lexicon.language.TOTAL_ROWS.intersection(cell.text.lower().split()[:2])
        }

    def _naming(self, column: Column) -> tuple[bool, ...]:
        """How well it tells the rows apart."""
        is_first = column is self.columns[0]
        is_period = bool(column.first and (column.first.is_year or not column.has_amounts))
        is_name = not column.sizes or (is_first and (is_period or self.is_turned))
        return is_name, len(column.rows_by_text) > 0.7 * len(self.rows)

    def name(self, row: int) -> str:
        return (self.names.cells.get(row) or next(iter(self.rows[row].values()))).text

    def place(self, column: Column, row: int) -> str:
        """Such as "change fee of Glide"."""
        name = self.name(row) if len(self.rows) > 1 and column is not self.names else ""
        return " of ".join(filter(None, (column.key.strip(), name)))

    def keys(self, text: str) -> tuple[str, ...]:
        return tuple(map(self.key, WORD.findall(text.lower())))

    def key(self, word: str) -> str:
        """The same for "pears" and "pear", "two" and "2", and "Thursday" and "Thu"."""
        language = self.lexicon.language
        if word in language.WEEKDAYS or word in language.MONTHS:
            return word[:3]
        if word.isalpha() and ((form := self.lexicon.form(word)).number or word.endswith("s")):
            return form.key if form.number else singular(word)
        return word

    @cached_property
    def key_words(self) -> dict[str, tuple[str, ...]]:
        """Of each column's key."""
        return {own.key: self.keys(own.key) for own in self.columns}

    @cached_property
    def entries(self) -> dict[str, list[Entry]]:
        """The short texts of the cells, under each of their words."""
        found = defaultdict(list)
        for column in self.columns:
            if column is self.names or not column.sizes:
                for text, rows in column.rows_by_text.items():
                    if len(words := self.keys(text)) <= _NAME_WORDS:
                        for word in dict.fromkeys(words):
                            found[word].append(Entry(column, rows, words))
        return dict(found)

    @cached_property
    def turned(self) -> Table | None:
        """With a row for each column, if the columns are years, quarters or things compared."""
        others = [own for own in self.columns[1:] if own.key != HEADING]
        periods = [own for own in others if _PERIOD.search(own.key)]
        if len(others) > 1 and len(self.rows) > 1 and not periods:
            periods = others if not self.columns[0].key or others[0].is_mixed else []
        if len(periods) < 2 or len(self.columns[0].rows_by_text) < len(self.columns[0].cells):
            return None
        rows = [
            {"": Cell(own.key, (), next(iter(own.cells.values())).statement)}
            | {
                name.text: own.cells[n]
                for n, name in self.columns[0].cells.items()
                if n in own.cells
            }
            for own in periods
        ]
        return Table(rows, self.lexicon, is_turned=True)


def _cells(statement: Statement, values: Sequence[Value], at: int) -> Iterator[tuple[str, Cell]]:
    line = None if statement.cells else _KEY_AND_VALUE.fullmatch(statement.words)
    done = 0
    for key, text in [(line[1], line[2])] if line else statement.cells:
        start = statement.words.find(text, done + len(key))
        done = start + len(text)
        yield key, Cell(text, tuple(own for own in values if start <= own.start < done), at)


def _records(statements: Sequence[Statement], values: Sequence[Sequence[Value]]) -> Iterator[Row]:
    """A record ends where its context changes or a key comes again."""
    contexts = {own.context for own in statements}
    row: Row = {}
    place: object = None
    for at, own in enumerate(statements):
        if own.layout is Layout.CODE or not (cells := dict(_cells(own, values[at], at))):
            continue
        # The field that names a record is in the context of the record's other fields.
        context = named if (named := (*own.context, own.words)) in contexts else own.context
        here: object = own.start if own.layout is Layout.ROW else context
        if not own.cells:  # Lines that follow each other are one record.
            follows = row and at - 1 == [*row.values()][-1].statement
            here = place if follows and not statements[at - 1].cells else ("line", at)
        key, cell = next(iter(cells.items()))
        if here == place and own.layout is Layout.FIELD and key == next(reversed(row)):
            old = row[key]  # A further item of a list.
            row[key] = Cell(f"{old.text}, {cell.text}", old.values + cell.values, old.statement)
            continue
        if here != place or key in row:
            yield row
            row, place = {}, here
            outer = context[:-1] if own.layout is Layout.FIELD else context
            if outer and outer[-1] != own.words and (own.cells or ": " not in outer[-1]):
                row[HEADING] = Cell(outer[-1], (), at)
        row |= cells
    yield row


def tables_of(
    statements: Sequence[Statement], values: Sequence[Sequence[Value]], lexicon: Lexicon
) -> list[Table]:
    """Records that follow each other and share most keys are one table."""
    groups: list[list[Row]] = []
    for row in _records(statements, values):
        if HEADING in row:
            row[HEADING] = row.pop(HEADING)
        if len(keys := row.keys() - {HEADING}) < 2:
            continue
        if groups and 2 * len(keys & groups[-1][0].keys()) > len(keys):
            groups[-1].append(row)
        else:
            groups.append([row])
    tables = [Table(rows, lexicon) for rows in groups]
    return [*tables, *filter(None, (own.turned for own in tables))]
