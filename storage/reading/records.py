"""The records of a delimited file, parsed by the standard library.

Arrow and DuckDB let a stray quote swallow the rows after it, and report nothing. `csv` does not.
"""

from __future__ import annotations

import csv
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pairlens.storage.reading.streams import MAX_LINE

_FIELD_LIMIT_LOCK = threading.Lock()


@dataclass(frozen=True)
class Dialect:
    """Without a `delimiter` a line is one cell. With `spaced`, a space follows each delimiter.

    `width` is the usual count of cells, if it is known.
    """

    delimiter: str | None
    quoted: bool = True
    spaced: bool = False
    width: int = 0

    def reader(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(
            lines,
            delimiter=self.delimiter or "\ud800",  # No decoded text holds a surrogate.
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.spaced,
            strict=True,
        )

    def could_be_rows(self, lines: list[str]) -> bool:
        """Whether a record has several lines, each with enough delimiters for a row."""
        if len(lines) < 2 or self.width < 2 or not self.delimiter:
            return False
        return all(line.count(self.delimiter) + 1 >= self.width for line in lines if line.strip())


def records(lines: Iterable[str], dialect: Dialect) -> Iterator[tuple[list[str], list[str] | None]]:
    """Each record's lines, and its cells. These are None if its quotes are not CSV quoting."""
    taken: list[str] = []

    def take() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = dialect.reader(take())
    while True:
        cells = _next_cells(reader)
        if not taken:
            return
        if cells is None and len(taken) == 1:  # Langfuse writes \" in place of "".
            cells = _next_cells(dialect.reader([taken[0].replace('\\"', '""')]))
        yield taken, cells
        taken = []


def _next_cells(reader: Iterator[list[str]]) -> list[str] | None:
    # The limit on a cell's size belongs to the whole process, so it is put back.
    with _FIELD_LIMIT_LOCK:
        limit = csv.field_size_limit(MAX_LINE)
        try:
            return next(reader, None)
        except csv.Error:
            return None
        finally:
            csv.field_size_limit(limit)
