"""An Excel workbook that opens ready to read."""

from __future__ import annotations

import datetime
import io
import math
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from pairlens.errors import InputError
from pairlens.storage.cells import as_text
from pairlens.storage.writing.results import flat_names, flat_rows

MAX_ROWS = 1_048_575
MAX_COLUMNS = 16_384
MAX_CELL = 32_767
_MAX_WIDTH = 60
_MAX_DAYS = 2_958_465  # Excel's calendar ends with the year 9999.
_CELL = {"valign": "top"}
_STYLES: dict[str, dict[str, Any]] = {
    "header": {"bold": True, "bg_color": "#E8EDF2", "bottom": 1, "num_format": "@"},
    "text": _CELL | {"text_wrap": True},
    "number": _CELL,
    "score": _CELL | {"num_format": "0.000"},
    "date": _CELL | {"num_format": "yyyy-mm-dd"},
    "datetime": _CELL | {"num_format": "yyyy-mm-dd hh:mm:ss"},
    "time": _CELL | {"num_format": "hh:mm:ss"},
    "timedelta": _CELL | {"num_format": "[h]:mm:ss"},
}
_SCORES = ("similarity", "coverage_a", "coverage_b", "probability", "support")


def write_workbook(path: Path, tables: Iterable[pa.Table]) -> None:
    # Rows wait in scratch files. The zip is made in memory, so that a full disk is one clean error.
    packed = io.BytesIO()
    with tempfile.TemporaryDirectory() as scratch:
        book = xlsxwriter.Workbook(
            packed, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        )
        sheet = book.add_worksheet("scores")
        try:
            _fill(sheet, {name: book.add_format(style) for name, style in _STYLES.items()}, tables)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from error
        finally:
            with suppress(OSError):
                sheet.row_data_fh.close()
    path.write_bytes(packed.getbuffer())


def _fill(sheet: Any, styles: dict[str, Any], tables: Iterable[pa.Table]) -> None:
    tables = iter(tables)
    first = next(tables)
    names = flat_names(first)
    if len(names) > MAX_COLUMNS:
        raise _past_limit(f"{MAX_COLUMNS:,} columns")
    sample = list(islice(flat_rows(first), 200))
    for column, name in enumerate(names):
        longest = max((len(as_text(row[column]) or "") for row in sample), default=0)
        sheet.set_column(column, column, min(max(longest + 2, len(name) + 4), _MAX_WIDTH))
        _write_text(sheet, 0, column, name, styles["header"])
    sheet.freeze_panes(1, 0)
    number = 0
    for number, row in enumerate(chain.from_iterable(map(flat_rows, chain([first], tables))), 1):
        if number > MAX_ROWS:
            raise _past_limit(f"{MAX_ROWS:,} rows under its header")
        for column, value in enumerate(row):
            if isinstance(value, bool):
                sheet.write_boolean(number, column, value, styles["number"])
            elif _is_exact_number(value):
                style = "score" if names[column] in _SCORES else "number"
                sheet.write_number(number, column, value, styles[style])
            elif _is_sheet_date(value):
                sheet.write_datetime(number, column, value, styles[type(value).__name__])
            elif text := as_text(value):
                _write_text(sheet, number, column, text, styles["text"])
    sheet.autofilter(0, 0, number, len(names) - 1)


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if len(text) * 2 > MAX_CELL and (size := len(text.encode("utf-16-le")) // 2) > MAX_CELL:
        raise _past_limit(
            f"{MAX_CELL:,} characters in a cell, and row {row}, column {column + 1} has {size:,}"
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # The library would take this for its own rich-text markup, and not escape it.
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)


def _is_exact_number(value: Any) -> bool:
    """Excel keeps 15 digits, so a longer id is written as text."""
    if isinstance(value, int | Decimal):
        return len(Decimal(value).as_tuple().digits) <= 15
    return isinstance(value, float) and math.isfinite(value)


def _is_sheet_date(value: Any) -> bool:
    if type(value) is datetime.timedelta:
        return 0 <= value.days < _MAX_DAYS
    if type(value) is datetime.time:
        return value.tzinfo is None
    plain = type(value) in (datetime.date, datetime.datetime)
    return plain and value.year > 1900 and getattr(value, "tzinfo", None) is None


def _past_limit(limit: str) -> InputError:
    return InputError(f"An Excel sheet holds at most {limit}. Write .csv or .parquet instead.")
