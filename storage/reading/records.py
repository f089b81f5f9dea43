"""The records of a delimited file. Arrow parses them, once their quotes have been checked.

Arrow and DuckDB both let a stray quote swallow the rows after it, and report nothing. So a line
whose quotes are not CSV quoting is kept apart, and affects no other row.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
from pyarrow import csv

from pairlens.storage.reading.table import BLOCK_CHARACTERS, BLOCK_ROWS

_IN_QUOTES = r'(?:[^"]++|"")*+'


@dataclass(frozen=True)
class Dialect:
    """Without a `delimiter` a line is one cell. With `spaced`, a space follows each delimiter.

    `width` is the usual count of cells, if it is known.
    """

    delimiter: str | None
    quoted: bool = True
    spaced: bool = False
    width: int = 0

    @cached_property
    def separator(self) -> str:
        return self.delimiter or "\n"

    @cached_property
    def standard(self) -> re.Pattern[str]:
        """Matches a record as RFC 4180 has it: only a quoted cell holds quotes."""
        sep = re.escape(self.separator)
        cell = rf'(?:"{_IN_QUOTES}"|[^"{sep}]*+)'
        return re.compile(rf"(?:{cell}{sep})*+{cell}")

    @cached_property
    def left_open(self) -> re.Pattern[str]:
        """Matches a line that ends inside a quoted cell."""
        sep = re.escape(self.separator)
        last_quoted = rf' *"{_IN_QUOTES}(?:" *[\r\n]*)?\Z'
        cell = rf'(?: *"{_IN_QUOTES}" *|(?!{last_quoted})[^{sep}]*+)'
        return re.compile(rf'(?:{cell}{sep})*+ *"{_IN_QUOTES}')

    @cached_property
    def continuing(self) -> re.Pattern[str]:
        """Matches the start of a line that carries on such a cell, or closes it properly."""
        return re.compile(rf'{_IN_QUOTES}(?:\Z|" *(?:[{re.escape(self.separator)}\r\n]|\Z))')

    def split(self, record: str) -> list[str]:
        """The cells of a record that is not standard CSV. Quotes that enclose no cell are text."""
        if self.quoted:
            if not self.standard.fullmatch(record):
                escaped = record.replace('\\"', '""')
                record = escaped if self.standard.fullmatch(escaped) else record
            sep = re.escape(self.separator)
            cell = rf'(?: *"({_IN_QUOTES})" *|([^{sep}]*+)){sep}'
            found = re.findall(cell, record + self.separator)
        else:
            found = [("", bare) for bare in record.split(self.separator)]
        return [
            quoted.replace('""', '"') or (bare.lstrip(" ") if self.spaced else bare)
            for quoted, bare in found
        ]

    def fits(self, record: str) -> bool:
        """Whether a record has the usual count of cells, and perhaps empty ones after them."""
        cells = self.split(record)
        return len(cells) >= self.width and not any(cells[self.width :])

    def could_be_rows(self, record: str) -> bool:
        """Whether a record has several lines, each with enough delimiters for a row."""
        if "\n" not in record and "\r" not in record:
            return False
        lines = [line for line in re.split(r"[\r\n]+", record) if line.strip()]
        return all(line.count(self.separator) + 1 >= self.width > 1 for line in lines)


def records(lines: Iterable[str], dialect: Dialect) -> Iterator[tuple[int, str]]:
    """Each record's text and line number. A record is a line, unless a quoted cell has several."""
    held: list[tuple[int, str]] = []

    def one_by_one() -> Iterator[tuple[int, str]]:
        return ((number, line.rstrip("\r\n")) for number, line in held)

    for number, line in enumerate(lines, 1):
        if held and not dialect.continuing.match(line):
            yield from one_by_one()
            held = []
        if held:
            held.append((number, line))
            if not dialect.left_open.fullmatch('"' + line):
                record = "".join(text for _, text in held).rstrip("\r\n")
                if dialect.could_be_rows(record) and not dialect.fits(record):
                    yield from one_by_one()  # Two stray quotes have paired up.
                else:
                    yield held[0][0], record
                held = []
        elif dialect.quoted and '"' in line and dialect.left_open.fullmatch(line):
            held = [(number, line)]
        else:
            yield number, line.rstrip("\r\n")
    yield from one_by_one()


def cells_of(texts: Iterable[str], dialect: Dialect) -> Iterator[list[str]]:
    """The cells of each record that is not empty."""
    batch: list[str] = []
    characters = 0
    for text in filter(None, texts):
        batch.append(text)
        characters += len(text)
        if len(batch) == BLOCK_ROWS or characters > BLOCK_CHARACTERS:
            yield from _parse_batch(batch, dialect)
            batch, characters = [], 0
    yield from _parse_batch(batch, dialect)


def _parse_batch(texts: list[str], dialect: Dialect) -> list[list[str]]:
    delimiter = dialect.delimiter or ""
    if not (dialect.quoted and "\0" < delimiter < "\x80") or dialect.spaced:
        return list(map(dialect.split, texts))  # Arrow has no such dialect.
    standard = {
        at: text
        for at, text in enumerate(texts)
        if '"' not in text or dialect.standard.fullmatch(text)
    }
    parsed = _read_csv(standard, delimiter, dialect.width or 1) if standard else {}
    return [parsed.get(at) or dialect.split(text) for at, text in enumerate(texts)]


def _read_csv(texts: dict[int, str], delimiter: str, width: int) -> dict[int, list[str]]:
    """Arrow reads the records of one width at a time, and tells the width of the others."""
    keys, names = list(texts), [str(number) for number in range(width)]
    others: dict[int, dict[int, str]] = defaultdict(dict)

    def set_aside(row: csv.InvalidRow) -> str:
        key = keys[row.number - 1]
        others[row.actual_columns][key] = texts[key]
        return "skip"

    # After an empty line, a first cell keeps a U+FEFF that starts it.
    content = "\n".join(["", *texts.values(), ""]).encode()
    table = csv.read_csv(
        pa.BufferReader(content),
        csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
        csv.ParseOptions(
            delimiter=delimiter, newlines_in_values=True, invalid_row_handler=set_aside
        ),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    aside = {key for group in others.values() for key in group}
    rows = map(list, zip(*(column.to_pylist() for column in table.columns), strict=True))
    parsed = dict(zip((key for key in keys if key not in aside), rows, strict=True))
    for other_width, group in others.items():
        parsed |= _read_csv(group, delimiter, other_width)
    return parsed
