"""CSV, TSV and plain lines. Every cell stays a string."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa

from pairlens.errors import InputError
from pairlens.storage.cells import unguard
from pairlens.storage.reading import names, streams
from pairlens.storage.reading.header import (
    SAMPLE_ROWS,
    Header,
    find_header,
    is_blank,
    is_sts_benchmark,
)
from pairlens.storage.reading.layout import ReadOptions
from pairlens.storage.reading.records import Dialect, records
from pairlens.storage.reading.table import Fit, Row, Table, in_blocks, unique_names

_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_SAMPLE_LINES = 1000
_SAMPLE_CHARACTERS = 100_000
# The scores of a delimiter that shows known column names, and of one that is hardly punctuation.
_NAMED, _CLEAR = 3, 0.5


@dataclass(frozen=True)
class _Shape:
    """`width` counts the columns; `usual` counts the cells of most rows, blank padding included."""

    width: int
    usual: int
    overflows: bool
    last_is_optional: bool


def open_delimited(path: Path, encoding: str, options: ReadOptions) -> Table:
    """The file is parsed once here, to learn its columns, and again for its rows."""
    first = islice(streams.read_lines(path, encoding), _SAMPLE_LINES)
    head = [line[:_SAMPLE_CHARACTERS] for line in first]
    fenced = bool(head and streams.OPENING_FENCE.fullmatch(head[0]))
    skipped = int(fenced)
    if head[skipped:] and (hint := _SEPARATOR_HINT.fullmatch(head[skipped])):
        options = replace(options, delimiter=options.delimiter or hint[1])
        skipped += 1

    def lines() -> Iterator[str]:
        return islice(streams.read_lines(path, encoding), skipped, None)

    dialect = _choose_dialect(head[skipped:], streams.format_suffix(path), options)
    if dialect.delimiter in ("\t", None) and dialect.quoted and _quotes_are_text(lines(), dialect):
        dialect = replace(dialect, quoted=False)
    ambiguous: dict[int, int] = {}  # The first and last line of records that may be several rows.

    def filled_rows() -> Iterator[list[str]]:
        end = skipped
        for own, cells in records(lines(), dialect):
            start, end = end + 1, end + len(own)
            suspect = dialect.could_be_rows(own)
            if cells is None or (suspect and len(cells) < dialect.width):
                raise InputError(
                    f"The row on line {start} of {path} has a quote that does not enclose a whole "
                    'cell. Put the cell in quotes and double those inside it, as in "a 5"" nail".'
                )
            if suspect:
                ambiguous[start] = end
            if not is_blank(cells) and not (fenced and own[0].rstrip() == streams.CLOSING_FENCE):
                yield cells

    scan = filled_rows()
    sample = list(islice(scan, SAMPLE_ROWS))
    header = find_header(sample, options)
    shape = _measure_shape(chain(sample[header.start :], scan), header)
    headers = (header.cells + [""] * shape.width)[: shape.width]
    if shape.overflows:
        headers.append("overflow")
    guarded = bool(names.result_positions(headers))
    if guarded:
        headers = list(map(unguard, headers))
    schema = pa.schema([(name, pa.string()) for name in unique_names(headers)])

    def rows() -> Iterator[Row]:
        for cells in islice(filled_rows(), header.start, None):
            yield _fit_to_width(list(map(unguard, cells)) if guarded else cells, shape, dialect)

    return Table(
        str(path),
        headers,
        schema,
        lambda: in_blocks(rows(), schema),
        encoding,
        dialect.delimiter,
        header.notes + _quote_notes(ambiguous),
    )


def _quote_notes(ambiguous: dict[int, int]) -> tuple[str, ...]:
    if not ambiguous:
        return ()
    first, last = min(ambiguous.items())
    more = f", and {len(ambiguous) - 1:,} more like it" if len(ambiguous) > 1 else ""
    return (
        f"a quote on line {first} closes on line {last}, so these lines are read as one row{more}",
    )


def _choose_dialect(lines: list[str], suffix: str, options: ReadOptions) -> Dialect:
    """As asked, or the best fit. General sniffers take the commas of prose for delimiters."""
    one_text_a_line = Dialect(None, quoted=suffix == ".csv")
    if options.delimiter is not None:
        sep = {"tab": "\t", "\\t": "\t", "none": ""}.get(options.delimiter, options.delimiter)
        if len(sep) > 1 or sep in ('"', "\n", "\r"):
            raise InputError(f"{sep!r} is no delimiter. Give one character, tab or none.")
        return _score_delimiter(lines, sep, suffix, options)[1] if sep else one_text_a_line
    scored = [_score_delimiter(lines, sep, suffix, options) for sep in "\t,;|"]
    # Tabs that only some rows have are text, if another delimiter clearly fits all rows.
    if scored[0][0] < _NAMED and not _splits_evenly(lines, scored[0][1]):
        clear = [own for own in scored[1:] if own[0] > _CLEAR and _splits_evenly(lines, own[1])]
        scored = clear or scored
    score, dialect = max(scored, key=lambda found: found[0])
    return dialect if score > 0 else one_text_a_line


def _splits_evenly(lines: list[str], dialect: Dialect) -> bool:
    rows = (cells for _, cells in islice(records(lines, dialect), SAMPLE_ROWS))
    widths = {len(cells or ()) for cells in rows if cells is None or not is_blank(cells)}
    return len(widths) == 1 and min(widths) > 1


def _score_delimiter(
    lines: list[str], sep: str, suffix: str, options: ReadOptions
) -> tuple[float, Dialect]:
    """Score `sep` as the delimiter. At 0 or below it is only punctuation."""
    dialect = Dialect(sep)
    if sep == "\t" and is_sts_benchmark([line.split(sep) for line in lines if line.strip()]):
        return 10, replace(dialect, quoted=False)
    rows, misquoted = [], 0
    for own, cells in islice(records(lines, dialect), SAMPLE_ROWS):
        if cells is None:
            misquoted += 1
            rows += [line.rstrip("\r\n").split(sep) for line in own]
        else:
            rows.append(cells)
    rows = [row for row in rows if not is_blank(row)]
    if not (split := [row for row in rows if len(row) > 1]):
        return 0, dialect
    asked = {names.plain(name) for name in options.column_names()}
    header = next(
        (row for row in split[:20] if names.known_pairs(row) or asked & set(map(names.plain, row))),
        None,
    )
    first = header or split[0]
    spaced = all(cell.startswith(" ") for cell in first[1:]) and (
        bool(header) or first[1].startswith(' "') or all(len(cell.split()) == 1 for cell in first)
    )
    width, count = Counter(map(len, split)).most_common(1)[0]
    dialect = Dialect(sep, spaced=spaced, width=len(header) if header else width)
    share = count / len(rows)
    if header:
        return _NAMED + share, dialect
    if sep == "\t":
        return (share + 0.5 if len(split) * 2 >= len(rows) else 0), dialect
    if len(rows[0]) == 1 and names.is_usual(rows[0][0]):
        return 0, dialect
    if misquoted and suffix == ".txt":
        return 0, dialect
    # In prose a space follows punctuation, and in a decimal number a digit stands on each side.
    edges = [(row[i - 1][-1:], row[i][:1]) for row in split for i in range(1, len(row))]
    prose = sum(after == " " for _, after in edges) / len(edges)
    digits = sum((before + after).isdecimal() for before, after in edges) / len(edges)
    score = share - 0.6 * prose - 0.3 * misquoted / len(rows) - (0.2 * digits if sep == "," else 0)
    return score - (0.25 if suffix == ".csv" else 0.45), dialect


def _quotes_are_text(lines: Iterable[str], dialect: Dialect) -> bool:
    """Spreadsheets quote cells in TSV and lists, and most programs never do. The rows vote."""
    votes = 0
    for own, cells in records(lines, dialect):
        if '"' not in (text := "".join(own)):
            continue
        is_csv = cells is not None and all(cell.replace('"', '""') in text for cell in cells)
        if not is_csv or dialect.could_be_rows(own):
            votes += 1
        elif '""' in text or len(own) > 1 or all(c.startswith('"') for c in text.split("\t")):
            votes -= 1
    return votes > 0


def _filled_width(cells: list[str]) -> int:
    """The number of cells, not counting trailing blank ones."""
    count = len(cells)
    while count and not cells[count - 1].strip():
        count -= 1
    return count


def _measure_shape(rows: Iterable[list[str]], header: Header) -> _Shape:
    """Scan the whole file, since the columns must be known before the first row."""
    sizes = Counter((len(cells), _filled_width(cells)) for cells in rows)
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
    no_surplus = [None] if shape.overflows else []
    if len(cells) <= width:
        padding = [None] * (width - len(cells))
        return [*cells, *padding, *no_surplus], Fit.WHOLE if len(cells) == width else Fit.SHORT
    if not is_blank(cells[width:]):
        return [*cells[:width], (dialect.delimiter or "").join(cells[width:])], Fit.BROKEN
    # A blank surplus may be an empty last cell, pushed along by a delimiter within a text.
    shifted = len(cells) > shape.usual and shape.last_is_optional and _filled_width(cells) == width
    return [*cells[:width], *no_surplus], Fit.BROKEN if shifted else Fit.WHOLE
