"""Cuts delimited text into records, so that a stray quote never swallows the next row."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Dialect:
    """Without a `delimiter` a line is one cell. `width` is the usual count of cells, if known."""

    delimiter: str | None
    quoted: bool = True
    backslashes: bool = False
    padded: bool = False
    width: int = 0


@dataclass
class Records:
    """The records of `lines`, and a tally of the signs that quotes are syntax or text.

    `doubtful` has the first and last line of each record whose lines could each be a whole row.
    """

    lines: Iterable[str]
    dialect: Dialect
    signs: Counter[str] = field(default_factory=Counter)
    doubtful: list[tuple[int, int]] = field(default_factory=list)

    def __iter__(self) -> Iterator[list[str]]:
        source = iter(self.lines)
        returned: list[str] = []
        taken: list[str] = []
        dialect = self.dialect
        number = 0

        def next_line() -> str:
            return returned.pop() if returned else next(source, "")

        def feed() -> Iterator[str]:
            yield taken[0]
            while line := next_line():
                taken.append(line)
                yield line

        while line := next_line():
            number += 1
            if not dialect.quoted or '"' not in line:
                yield self._split(line)
                continue
            taken[:] = [line]
            cells = self._parse(feed())
            if cells is None or (len(taken) > 1 and self._merges_rows(cells, taken)):
                self.signs["text"] += 1
                returned += reversed(taken[1:])
                yield self._split_around_strays(line)
            else:
                if len(taken) > 1 and self._could_be_rows(taken):
                    self.doubtful.append((number, number + len(taken) - 1))
                number += len(taken) - 1
                if dialect.delimiter == "\t":
                    self._tally(line, cells)
                yield cells

    def _parse(self, lines: Iterator[str]) -> list[str] | None:
        reader = csv.reader(
            lines,
            delimiter=self.dialect.delimiter or "\x1f",
            escapechar="\\" if self.dialect.backslashes else None,
            skipinitialspace=self.dialect.padded,
            strict=True,
        )
        try:
            cells = next(reader)
        except csv.Error:
            return None
        return cells if self.dialect.delimiter else ["\x1f".join(cells)]

    def _split(self, line: str) -> list[str]:
        line = line.rstrip("\r\n")
        cells = line.split(self.dialect.delimiter) if self.dialect.delimiter else [line]
        return [cell.lstrip(" ") for cell in cells] if self.dialect.padded else cells

    def _merges_rows(self, cells: list[str], lines: list[str]) -> bool:
        """Did a stray quote pair up with another, lines later?"""
        width = self.dialect.width
        if width and len(cells) != width:
            return len(self._split_around_strays(lines[0])) == width
        if self.dialect.delimiter != "\t":
            return False
        return all(line.count("\t") == len(cells) - 1 > 0 for line in lines if line.strip())

    def _could_be_rows(self, lines: list[str]) -> bool:
        widths = (len(self._split_around_strays(line)) for line in lines if line.strip())
        return all(width >= self.dialect.width > 1 for width in widths)

    def _split_around_strays(self, line: str) -> list[str]:
        """A cell that is quoted properly loses its quotes; any other keeps them."""
        mark = re.escape(self.dialect.delimiter or "\n")
        cell = rf'(?: *"((?:[^"]++|"")*+)" *|([^{mark}]*)){mark}'
        ended = line.rstrip("\r\n") + (self.dialect.delimiter or "\n")
        return [bare or quoted.replace('""', '"') for quoted, bare in re.findall(cell, ended)]

    def _tally(self, line: str, cells: list[str]) -> None:
        split = self._split(line)
        if len(split) != len(cells) or all(cell.startswith('"') for cell in split):
            self.signs["syntax"] += 1
        elif any('"' in cell and not cell.startswith('"') for cell in split):
            self.signs["bare"] += 1
        elif any('"' in cell or "\n" in cell for cell in cells):
            self.signs["syntax"] += 1
