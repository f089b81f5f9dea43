"""Detects a delimited file's dialect, and parses its records.

`csv` parses quoted records. This module recovers from stray quotes, which would otherwise merge
rows, and tells delimiters from the punctuation of prose, which `csv.Sniffer` does not.
"""

from __future__ import annotations

import importlib.util
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from pairlens.errors import InputError
from pairlens.storage.reading import names
from pairlens.storage.reading.header import SAMPLE_ROWS, is_blank, is_sts_benchmark
from pairlens.storage.reading.layout import ReadOptions


def _load_private_csv() -> Any:
    """A separate instance of the C module behind `csv`, which accepts cells of any length.

    The field size limit belongs to the instance, so the rest of the process keeps its own.
    """
    spec = importlib.util.find_spec("_csv")
    assert spec is not None
    assert spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(2**31 - 1)
    return module


_CSV = _load_private_csv()


@dataclass(frozen=True)
class Dialect:
    """Without a `delimiter` a line is one cell. `width` is the usual count of cells, if known."""

    delimiter: str | None
    quoted: bool = True
    backslash_escapes: bool = False
    skip_initial_space: bool = False
    width: int = 0


@dataclass
class Records:
    """Iterates over the records of `lines`, and notes how they use quotes.

    `quote_counts` counts the records whose quotes are CSV quoting ("syntax"), are unbalanced
    ("stray"), or stand inside an unquoted cell ("literal"). `ambiguous` has the first and last line
    number of each multi-line record whose lines could each be a whole row.
    """

    lines: Iterable[str]
    dialect: Dialect
    quote_counts: Counter[str] = field(default_factory=Counter)
    ambiguous: list[tuple[int, int]] = field(default_factory=list)

    def __iter__(self) -> Iterator[list[str]]:
        source = iter(self.lines)
        pushed_back: list[str] = []
        consumed: list[str] = []
        dialect = self.dialect
        number = 0

        def next_line() -> str:
            return pushed_back.pop() if pushed_back else next(source, "")

        def feed() -> Iterator[str]:
            yield consumed[0]
            while line := next_line():
                consumed.append(line)
                yield line

        while line := next_line():
            number += 1
            if not dialect.quoted or '"' not in line:
                yield self._split(line)
                continue
            consumed[:] = [line]
            cells = self._parse(feed())
            if cells is None or (len(consumed) > 1 and self._merges_rows(cells, consumed)):
                self.quote_counts["stray"] += 1
                pushed_back += reversed(consumed[1:])
                yield self._split_leniently(line)
            else:
                if len(consumed) > 1 and self._could_be_rows(consumed):
                    self.ambiguous.append((number, number + len(consumed) - 1))
                number += len(consumed) - 1
                if dialect.delimiter == "\t":
                    self._count_quotes(line, cells)
                yield cells

    def _parse(self, lines: Iterator[str]) -> list[str] | None:
        reader = _CSV.reader(
            lines,
            delimiter=self.dialect.delimiter or "\x1f",
            escapechar="\\" if self.dialect.backslash_escapes else None,
            skipinitialspace=self.dialect.skip_initial_space,
            strict=True,
        )
        try:
            cells: list[str] = next(reader)
        except _CSV.Error:
            return None
        return cells if self.dialect.delimiter else ["\x1f".join(cells)]

    def _split(self, line: str) -> list[str]:
        line = line.rstrip("\r\n")
        cells = line.split(self.dialect.delimiter) if self.dialect.delimiter else [line]
        return [cell.lstrip(" ") for cell in cells] if self.dialect.skip_initial_space else cells

    def _merges_rows(self, cells: list[str], lines: list[str]) -> bool:
        """Did a stray quote pair up with another, lines later?"""
        width = self.dialect.width
        if width and len(cells) != width:
            return len(self._split_leniently(lines[0])) == width
        if self.dialect.delimiter != "\t":
            return False
        return all(line.count("\t") == len(cells) - 1 > 0 for line in lines if line.strip())

    def _could_be_rows(self, lines: list[str]) -> bool:
        widths = (len(self._split_leniently(line)) for line in lines if line.strip())
        return all(width >= self.dialect.width > 1 for width in widths)

    def _split_leniently(self, line: str) -> list[str]:
        """A cell that is quoted properly loses its quotes; any other keeps them."""
        sep = re.escape(self.dialect.delimiter or "\n")
        cell = rf'(?: *"((?:[^"]++|"")*+)" *|([^{sep}]*)){sep}'
        ended = line.rstrip("\r\n") + (self.dialect.delimiter or "\n")
        return [bare or quoted.replace('""', '"') for quoted, bare in re.findall(cell, ended)]

    def _count_quotes(self, line: str, cells: list[str]) -> None:
        split = self._split(line)
        if len(split) != len(cells) or all(cell.startswith('"') for cell in split):
            self.quote_counts["syntax"] += 1
        elif any('"' in cell and not cell.startswith('"') for cell in split):
            self.quote_counts["literal"] += 1
        elif any('"' in cell or "\n" in cell for cell in cells):
            self.quote_counts["syntax"] += 1


def sniff(lines: list[str], suffix: str, options: ReadOptions) -> Dialect:
    """The dialect that best fits a file's first lines."""
    one_text_a_line = Dialect(None, quoted=suffix == ".csv")
    if options.delimiter is not None:
        sep = {"tab": "\t", "\\t": "\t", "none": ""}.get(options.delimiter, options.delimiter)
        if len(sep) > 1 or sep in ('"', "\n", "\r"):
            raise InputError(f"{sep!r} is no delimiter. Give one character, tab or none.")
        return _score_delimiter(lines, sep, suffix, options)[1] if sep else one_text_a_line
    scored = [_score_delimiter(lines, sep, suffix, options) for sep in "\t,;|"]
    score, dialect = max(scored, key=lambda found: found[0])
    return dialect if score > 0 else one_text_a_line


def _sample(lines: list[str], dialect: Dialect) -> tuple[list[list[str]], int]:
    """The first rows, and how many of them have a stray quote."""
    records = Records(lines, dialect)
    rows = list(islice((row for row in records if not is_blank(row)), SAMPLE_ROWS))
    return rows, records.quote_counts["stray"]


def _score_delimiter(
    lines: list[str], sep: str, suffix: str, options: ReadOptions
) -> tuple[float, Dialect]:
    """Score `sep` as the delimiter. At 0 or below it is only punctuation."""
    dialect = Dialect(sep)
    rows, strays = _sample(lines, dialect)
    if strays and any('\\"' in line for line in lines):
        escaped = replace(dialect, backslash_escapes=True)
        if _sample(lines, escaped)[1] * 2 < strays:
            dialect = escaped
            rows, strays = _sample(lines, dialect)
    if sep == "\t" and is_sts_benchmark(rows):
        return 10, replace(dialect, quoted=False)
    split = [row for row in rows if len(row) > 1]
    if not split:
        return 0, dialect
    asked = {names.plain(name) for name in options.column_names()}
    header = next(
        (row for row in split[:20] if names.known_pairs(row) or asked & set(map(names.plain, row))),
        None,
    )
    first = header or split[0]
    if all(cell.startswith(" ") for cell in first[1:]) and (
        header or all(len(cell.split()) == 1 for cell in first) or f'{sep} "' in lines[0]
    ):
        dialect = replace(dialect, skip_initial_space=True)
        rows, strays = _sample(lines, dialect)
        split = [row for row in rows if len(row) > 1] or split
    width, count = Counter(map(len, split)).most_common(1)[0]
    share = count / len(rows)
    if header:
        return 3 + share, replace(dialect, width=len(header))
    dialect = replace(dialect, width=width)
    if len(rows[0]) == 1 and names.is_usual(rows[0][0]) and sep != "\t":
        return 0, dialect
    if sep == "\t":
        return (share + 0.5 if len(split) * 2 >= len(rows) else 0), dialect
    # In prose a space follows punctuation, and in a decimal number a digit stands on each side.
    edges = [(row[i - 1][-1:], row[i][:1]) for row in split for i in range(1, len(row))]
    spaced = sum(after == " " for _, after in edges) / len(edges)
    prose = 1 if dialect.skip_initial_space else spaced
    digits = sum((before + after).isdecimal() for before, after in edges) / len(edges)
    score = share - 0.6 * prose - 0.3 * strays / len(rows) - (0.2 * digits if sep == "," else 0)
    return score - (0.25 if suffix == ".csv" else 0.45), dialect
