"""One sheet of an Excel or OpenDocument workbook. It is held in memory whole."""

from __future__ import annotations

import datetime
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import fastexcel
import pyarrow as pa

from pairlens.errors import InputError
from pairlens.storage.flat_cells import WHOLE_AS_INTEGER
from pairlens.storage.reading import names, source
from pairlens.storage.reading.header import SAMPLE_ROWS, find_header, is_blank
from pairlens.storage.reading.options import ReadOptions
from pairlens.storage.reading.table import Fit, Table, in_blocks, unique_names


def open_workbook(path: Path, options: ReadOptions) -> Table:
    with source.open_bytes(path) as raw:
        content = raw.read()
    try:
        book = fastexcel.read_excel(content)
        return _read(book, _choose_sheet(book, path, options), path, options)
    except fastexcel.FastExcelError as error:
        raise InputError(
            f"{path} is no workbook that can be read: it may be damaged, protected by a password, "
            "or a zip archive. Unpack it, or save it again as .xlsx or .csv."
        ) from error


def _load(book: fastexcel.ExcelReader, sheet: str, **how: Any) -> pa.RecordBatch:
    return book.load_sheet(sheet, header_row=None, schema_sample_rows=None, **how).to_arrow()


def _texts(cells: pa.RecordBatch) -> list[Sequence[str]]:
    columns = ([cell or "" for cell in column.to_pylist()] for column in cells.columns)
    return list(zip(*columns, strict=True))


def _choose_sheet(book: fastexcel.ExcelReader, path: Path, options: ReadOptions) -> str:
    """The sheet that was asked for, or else the only one that may hold the rows."""
    sheets = book.sheet_names
    listed = ", ".join(map(repr, sheets))
    if options.sheet is not None:
        asked = str(options.sheet).strip()
        found = [sheet for sheet in sheets if sheet.strip().casefold() == asked.casefold()]
        if not found and asked.isdecimal() and 1 <= int(asked) <= len(sheets):
            return sheets[int(asked) - 1]
        if not found:
            raise InputError(f"{path} has no sheet {asked!r}. Give --sheet one of: {listed}.")
        return found[0]
    if len(sheets) == 1:
        return sheets[0]
    heads = {}
    for name in sheets:
        sheet = book.load_sheet(name, header_row=None, n_rows=SAMPLE_ROWS, dtypes="string")
        if sheet.visible == "visible" and sheet.width:
            heads[name] = _texts(sheet.to_arrow())
    wide = [name for name, rows in heads.items() if len(rows) > 1 and len(rows[0]) > 1]
    named = [name for name in wide if any(map(names.known_pairs, heads[name][:20]))]
    candidates = named or wide or list(heads) or sheets[:1]
    if len(candidates) > 1:
        raise InputError(f"{path} has several sheets: {listed}. Choose one with --sheet.")
    return candidates[0]


def _read(book: fastexcel.ExcelReader, sheet: str, path: Path, options: ReadOptions) -> Table:
    texts = _texts(_load(book, sheet, dtypes="string", skip_rows=0))
    filled = [number for number, row in enumerate(texts) if not is_blank(row)]
    header = find_header([texts[number] for number in filled[:SAMPLE_ROWS]], options)
    kept = filled[header.start :]
    typed = _load(book, sheet, skip_rows=kept[0]).columns if kept else []
    numbers = _load(book, sheet, dtypes="float", skip_rows=0).columns
    width = len(texts[0]) if texts else 0
    headers = (header.cells + [""] * width)[:width]
    fields, columns = [], []
    for index, name in enumerate(unique_names(headers)):
        exact = numbers[index].to_pylist()
        values: list[Any] = [_unrounded(texts[number][index], exact[number]) for number in kept]
        field = pa.field(name, pa.string())
        if kept and not pa.types.is_string(typed[index].type) and any(values):
            cells = typed[index].to_pylist()
            cells = [cells[number - kept[0]] for number in kept]
            # Among numbers the library reads "None" as a gap and TRUE as 1: such a column is text.
            retyped = pa.types.is_floating(typed[index].type) and {"true", "false"} & set(values)
            if cells.count(None) == values.count(None) and not retyped:
                field, values = _narrow(field.with_type(typed[index].type), cells)
        fields.append(field)
        columns.append(values)
    schema = pa.schema(fields)
    return Table(
        str(path),
        headers,
        schema,
        lambda: in_blocks(((row, Fit.WHOLE) for row in zip(*columns, strict=True)), schema),
        notes=(f"sheet {sheet!r}", *header.notes),
    )


def _unrounded(text: str, number: float | None) -> str | None:
    """As text, the library gives a number only nine decimals."""
    if number is not None and re.fullmatch(r"-?\d+(\.\d+)?", text) and float(text) != number:
        return f"{number:.15g}"
    return text or None


def _narrow(field: pa.Field, cells: list[Any]) -> tuple[pa.Field, list[Any]]:
    """A sheet stores 7 as 7.0, and a day as its midnight."""
    if pa.types.is_floating(field.type):
        cells = [
            int(c) if c is not None and c.is_integer() and abs(c) <= 2**53 else c for c in cells
        ]
        if any(isinstance(cell, float) for cell in cells):
            return field.with_metadata(WHOLE_AS_INTEGER), cells
        return field.with_type(pa.int64()), cells
    if pa.types.is_timestamp(field.type) and all(c.time() == datetime.time() for c in cells if c):
        return field.with_type(pa.date32()), [cell and cell.date() for cell in cells]
    return field, cells
