"""One sheet of an Excel or OpenDocument workbook. It is held in memory whole."""

from __future__ import annotations

import datetime
import io
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from pairlens.errors import InputError
from pairlens.storage.cells import WHOLE_AS_INTEGER, as_text
from pairlens.storage.locations import locate
from pairlens.storage.reading import names, streams
from pairlens.storage.reading.header import SAMPLE_ROWS, find_header
from pairlens.storage.reading.layout import ReadOptions
from pairlens.storage.reading.local_copy import local_copy
from pairlens.storage.reading.sheet_outline import (
    Merge,
    UsedRange,
    cell_name,
    ods_used_ranges,
    xlsx_used_range,
)
from pairlens.storage.reading.table import Fit, Table, in_blocks, unique_names

_ERRORS = (CalamineError, BadZipFile, ParseError, zlib.error, KeyError, StopIteration, ValueError)
_TYPES = {
    bool: pa.bool_(),
    int: pa.int64(),
    datetime.date: pa.date32(),
    datetime.datetime: pa.timestamp("ms"),
    datetime.time: pa.time64("us"),
    datetime.timedelta: pa.duration("us"),
}


class _TooSparse(InputError):
    def __init__(self, path: Path, sheet: str, used: UsedRange) -> None:
        last_cell = cell_name(used.bottom, used.right)
        super().__init__(
            f"Sheet {sheet!r} of {path} reaches to cell {last_cell}, but is nearly empty. "
            "Delete the stray cells far from the table, or copy the table to a new workbook."
        )


@dataclass(frozen=True)
class _Sheet:
    """`rows` are those that are not blank, by their number from 0. They start at column `left`."""

    rows: dict[int, list[Any]]
    left: int
    merges: list[Merge]
    uncalculated: list[tuple[int, int]]

    def head(self) -> list[list[str]]:
        return [list(map(_text, row)) for row in islice(self.rows.values(), SAMPLE_ROWS)]


class _Workbook:
    def __init__(self, path: Path) -> None:
        with streams.open_bytes(path) as raw:
            content = raw.read()
        self.path = path
        self._archive = ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
        self._ods: dict[str, UsedRange] = {}
        if self._archive and "content.xml" in self._archive.namelist():
            self._ods = ods_used_ranges(self._archive)
            for name, used in self._ods.items():  # The reader loads them all as it opens.
                if used.too_sparse:
                    raise _TooSparse(path, name, used)
        self._reader = CalamineWorkbook.from_filelike(io.BytesIO(content))
        self.names = self._reader.sheet_names
        self.visible = [
            sheet.name
            for sheet in self._reader.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        ]

    def load(self, name: str, max_rows: int | None = None) -> _Sheet:
        used = self._ods.get(name) or (self._archive and xlsx_used_range(self._archive, name))
        if used and used.too_sparse:
            raise _TooSparse(self.path, name, used)
        sheet = self._reader.get_sheet_by_name(name)
        top, left = sheet.start or (0, 0)
        rows = enumerate(sheet.to_python(nrows=max_rows), top)
        merges = sheet.merged_cell_ranges or (used.merges if used else [])
        filled = {number: row for number, row in rows if not _is_blank(row)}
        return _Sheet(filled, left, merges, used.uncalculated if used else [])


def _is_blank(row: list[Any]) -> bool:
    return row.count("") == len(row) or all(isinstance(c, str) and not c.strip() for c in row)


def sheet_names(given: str) -> list[str]:
    """The visible sheets, if the file is a workbook that can be read."""
    path = local_copy(locate(given)).path
    with suppress(OSError, *_ERRORS):
        return _Workbook(path).visible
    return []


def open_workbook(path: Path, options: ReadOptions) -> Table:
    try:
        book = _Workbook(path)
        name, notes = _choose_sheet(book, options)
        sheet = book.load(name)
    except InputError:
        raise
    except _ERRORS as error:
        raise InputError(
            f"{path} is no workbook that can be read: it may be damaged, protected by a password, "
            "or a zip archive. Unpack it, or save it again as .xlsx or .csv."
        ) from error
    if cells := sheet.uncalculated:
        where = cell_name(*cells[0]) + (f" and {len(cells) - 1:,} more" if cells[1:] else "")
        notes.append(
            f"formulas that were never calculated read as 0 or as empty ({where}): "
            "recalculate the workbook in a spreadsheet program, and save it"
        )
    return _read(sheet, path, options, (f"sheet {name!r}", *notes))


def _choose_sheet(book: _Workbook, options: ReadOptions) -> tuple[str, list[str]]:
    """The sheet that was asked for, or else the only one that may hold the rows, and notes."""
    sheets, path = book.names, book.path
    listed = ", ".join(map(repr, sheets))
    if options.sheet is not None:
        asked = str(options.sheet).strip()
        found = [sheet for sheet in sheets if sheet.strip().casefold() == asked.casefold()]
        if not found and asked.isdecimal() and 1 <= int(asked) <= len(sheets):
            return sheets[int(asked) - 1], []
        if not found:
            raise InputError(f"{path} has no sheet {asked!r}. Give --sheet one of: {listed}.")
        return found[0], []
    if len(sheets) == 1:
        return sheets[0], []
    heads, sparse = {}, []
    for name in book.visible:
        try:
            if rows := book.load(name, SAMPLE_ROWS).head():
                heads[name] = rows
        except _TooSparse:
            sparse.append(name)
    wide = [name for name, rows in heads.items() if len(rows) > 1 and len(rows[0]) > 1]
    named = [name for name in wide if any(map(names.known_pairs, heads[name][:20]))]
    candidates = named or sparse[:1] or wide or list(heads) or sheets[:1]
    if len(candidates) > 1:
        raise InputError(f"{path} has several sheets: {listed}. Choose one with --sheet.")
    return candidates[0], [f"sheet {name!r} passed over: it has stray cells" for name in sparse]


def _read(sheet: _Sheet, path: Path, options: ReadOptions, notes: tuple[str, ...]) -> Table:
    head = sheet.head()
    header = find_header(head, options)
    body = dict(islice(sheet.rows.items(), header.start, None))
    width, last = len(head[0]) if head else 0, max(body, default=0)
    for (top, column), (bottom, _) in sheet.merges:
        if top in body and 0 <= (index := column - sheet.left) < width:
            for number in range(top + 1, min(bottom, last) + 1):
                if number in body:
                    body[number][index] = body[top][index]
    headers = (header.cells + [""] * width)[:width]
    typed = [
        _column(name, [row[index] for row in body.values()])
        for index, name in enumerate(unique_names(headers))
    ]
    schema, columns = pa.schema(field for field, _ in typed), [cells for _, cells in typed]
    return Table(
        str(path),
        headers,
        schema,
        lambda: in_blocks(((row, Fit.WHOLE) for row in zip(*columns, strict=True)), schema),
        notes=notes + header.notes,
    )


def _normalize(cell: Any) -> Any:
    """A sheet stores 7 as 7.0, and an empty cell as an empty text."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) <= 2**53:
        return int(cell)
    return None if cell == "" else cell


def _text(cell: Any) -> str:
    cell = _normalize(cell)
    if isinstance(cell, float):
        shown = cell if cell.is_integer() else f"{cell:.15g}"  # Excel shows 15 digits.
        return f"{Decimal(shown):f}"
    return str(cell) if isinstance(cell, datetime.datetime) else as_text(cell) or ""


def _column(name: str, values: Sequence[Any]) -> tuple[pa.Field, list[Any]]:
    """The cells with the one type that they share, or else as text."""
    cells = list(map(_normalize, values))
    kinds = {type(cell) for cell in cells if cell is not None}
    if float in kinds and kinds <= {int, float}:
        return pa.field(name, pa.float64(), metadata=WHOLE_AS_INTEGER), cells
    if kinds == {datetime.date, datetime.datetime}:  # The reader gives a midnight as its day.
        midnight = datetime.time()
        cells = [
            datetime.datetime.combine(c, midnight) if type(c) is datetime.date else c for c in cells
        ]
        kinds = {datetime.datetime}
    if len(kinds) == 1 and (kind := _TYPES.get(kinds.pop())) is not None:
        return pa.field(name, kind), cells
    return pa.field(name, pa.string()), [_text(cell) or None for cell in cells]
