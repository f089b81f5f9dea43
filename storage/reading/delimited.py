"""CSV, TSV and plain lines. Every cell stays a string."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import pyarrow as pa

from pairlens.storage.cells import unguard
from pairlens.storage.reading import names, streams
from pairlens.storage.reading.dialect import Dialect, Records, sniff
from pairlens.storage.reading.header import SAMPLE_ROWS, Header, find_header, is_blank
from pairlens.storage.reading.layout import ReadOptions
from pairlens.storage.reading.table import Fit, Row, Table, in_blocks, unique_names

_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_SNIFFED_LINES = 1000
_SNIFFED_CHARACTERS = 100_000


@dataclass(frozen=True)
class _Shape:
    """`width` counts the columns; `usual` counts the cells of most rows, blank padding included."""

    width: int
    usual: int
    overflows: bool
    last_is_optional: bool


def open_delimited(path: Path, encoding: str, options: ReadOptions) -> Table:
    with streams.open_text(path, encoding) as text:
        first = islice(streams.read_lines(text, path), _SNIFFED_LINES)
        head = [line[:_SNIFFED_CHARACTERS] for line in first]
    fenced = bool(head and streams.OPENING_FENCE.fullmatch(head[0]))
    head = list(streams.without_code_fence(head))
    hint = _SEPARATOR_HINT.fullmatch(head[0]) if head else None
    if hint:
        options = replace(options, delimiter=options.delimiter or hint[1])
    skipped = fenced + bool(hint)

    def lines() -> Iterator[str]:
        with streams.open_text(path, encoding) as text:
            yield from islice(streams.read_lines(text, path), skipped, None)

    dialect = sniff(head[bool(hint) :], streams.format_suffix(path), options)
    if dialect.delimiter == "\t" and dialect.quoted and _quotes_are_text(lines(), dialect):
        dialect = replace(dialect, quoted=False)

    def is_row(cells: list[str]) -> bool:
        is_fence = fenced and len(cells) == 1 and cells[0].rstrip() == streams.CLOSING_FENCE
        return not (is_fence or is_blank(cells))

    def records(start: int) -> Iterator[list[str]]:
        return islice(filter(is_row, Records(lines(), dialect)), start, None)

    header = find_header(list(islice(records(0), SAMPLE_ROWS)), options)
    scanned = Records(lines(), dialect)
    shape = _measure_shape(islice(filter(is_row, scanned), header.start, None), header)
    headers = (header.cells + [""] * shape.width)[: shape.width] + ["overflow"] * shape.overflows
    guarded = bool(names.result_positions(headers))
    if guarded:
        headers = list(map(unguard, headers))
    schema = pa.schema([(name, pa.string()) for name in unique_names(headers)])

    def rows() -> Iterator[Row]:
        for cells in records(header.start):
            yield _fit_to_width(list(map(unguard, cells)) if guarded else cells, shape, dialect)

    return Table(
        str(path),
        headers,
        schema,
        lambda: in_blocks(rows(), schema),
        encoding,
        dialect.delimiter,
        header.notes + _quote_notes(scanned.ambiguous, skipped),
    )


def _quote_notes(ambiguous: list[tuple[int, int]], skipped: int) -> tuple[str, ...]:
    if not ambiguous:
        return ()
    first, last = (number + skipped for number in ambiguous[0])
    note = f"a quote on line {first} closes on line {last}, so these lines are read as one row"
    return (note + (f", and {len(ambiguous) - 1:,} more like it" if ambiguous[1:] else ""),)


def _quotes_are_text(lines: Iterable[str], dialect: Dialect) -> bool:
    """Spreadsheets quote cells in TSV, and most other programs never do."""
    records = Records(lines, dialect)
    for _ in records:
        pass
    counts = records.quote_counts
    return counts["stray"] + counts["literal"] > counts["syntax"]


def _filled_width(cells: list[str]) -> int:
    """The number of cells, not counting trailing blank ones."""
    count = len(cells)
    while count and not cells[count - 1].strip():
        count -= 1
    return count


def _measure_shape(records: Iterable[list[str]], header: Header) -> _Shape:
    """Scan the whole file, since the columns must be known before the first row."""
    sizes = Counter((len(cells), _filled_width(cells)) for cells in records)
    lengths: Counter[int] = Counter()
    for (length, _), count in sizes.items():
        lengths[length] += count
    usual = lengths.most_common(1)[0][0] if lengths else len(header.cells)
    longest = max((filled for _, filled in sizes), default=0)
    if header.start:
        width = max(_filled_width(header.cells), min(len(header.cells), longest))
    elif header.cells:
        width = min(len(header.cells), longest)
    else:
        usual = max(lengths, key=lambda length: (length > 1, lengths[length]), default=0)
        width = max(min(usual, longest), min(usual, 2))
    optional = any(length == usual and filled < width for length, filled in sizes)
    return _Shape(width, max(usual, len(header.cells)), longest > width, optional)


def _fit_to_width(cells: list[str], shape: _Shape, dialect: Dialect) -> Row:
    """Pad a short row with None, and keep a long row's surplus in one last cell."""
    width = shape.width
    if len(cells) <= width:
        padding = [None] * (width - len(cells) + shape.overflows)
        return [*cells, *padding], Fit.WHOLE if len(cells) == width else Fit.SHORT
    if not is_blank(cells[width:]):
        return [*cells[:width], (dialect.delimiter or "").join(cells[width:])], Fit.BROKEN
    # A blank surplus may be an empty last cell, pushed along by a delimiter within a text.
    shifted = len(cells) > shape.usual and shape.last_is_optional and _filled_width(cells) == width
    return [*cells[:width], *[None] * shape.overflows], Fit.BROKEN if shifted else Fit.WHOLE
