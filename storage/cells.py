"""How values are spelt in text: in cells of flat files, and as the texts of a pair."""

from __future__ import annotations

import base64
import datetime
import json
import math
import re
from contextlib import suppress
from typing import Any

import pyarrow as pa

# Field metadata of a float column whose whole numbers were written without a point.
WHOLE_AS_INTEGER = {b"pairlens.whole": b"integer"}

SURROGATE = re.compile(r"[\ud800-\udfff]")
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_SIGNED_NUMBER = re.compile(r"\s*[+-](?:\d[\d.,]*|[.,]\d+)(?:[eE][+-]?\d+)?%?\s*|[+-]")
_NOT_IN_PYTHON = (OverflowError, ValueError, KeyError)  # The last is an unknown time zone.
_DECIMALS = {"s": 0, "ms": 3, "us": 6, "ns": 9}


def python_values(column: pa.Array) -> list[Any]:
    if pa.types.is_float32(column.type):
        # Through its shortest spelling, or 4.2 would come out as 4.199999809265137.
        column = column.cast(pa.string()).cast(pa.float64())
    elif pa.types.is_timestamp(column.type) and column.type.unit == "ns":
        # Python has no nanoseconds, and Arrow would turn to pandas for them.
        try:
            column = column.cast(pa.timestamp("us", column.type.tz))
        except pa.ArrowInvalid:
            column = column.cast(pa.string())
    try:
        return list(column.to_pylist())
    except _NOT_IN_PYTHON:
        return list(map(_python_value, column))


def _python_value(scalar: pa.Scalar) -> Any:
    """A value that Python cannot hold, such as a date after the year 9999, becomes text."""
    with suppress(*_NOT_IN_PYTHON):
        return scalar.as_py()
    if isinstance(scalar, pa.StructScalar):
        return {name: _python_value(scalar[at]) for at, name in enumerate(scalar.type.names)}
    if isinstance(scalar, pa.MapScalar):
        return [tuple(map(_python_value, entry.values())) for entry in scalar.values]
    if isinstance(scalar, pa.ListScalar):
        return list(map(_python_value, scalar.values))
    if isinstance(scalar, pa.DictionaryScalar | pa.ExtensionScalar):
        return _python_value(scalar.value)
    if isinstance(scalar, pa.StringScalar):
        return scalar.as_buffer().to_pybytes().decode(errors="replace")
    if isinstance(scalar, pa.DurationScalar):
        return _in_hours(scalar.value, _DECIMALS[scalar.type.unit])
    if isinstance(scalar, pa.Date32Scalar | pa.Date64Scalar | pa.TimestampScalar):
        import numpy as np

        unit: Any = "D" if scalar.type == pa.date32() else getattr(scalar.type, "unit", "ms")
        text = str(np.datetime64(scalar.value, unit))
        return f"{text}Z" if getattr(scalar.type, "tz", None) else text
    return scalar.cast(pa.string()).as_py()


def _in_hours(ticks: int, decimals: int) -> str:
    """A duration as a sheet shows it: `26:30:00`. A tick is 10 ** -`decimals` seconds."""
    seconds, fraction = divmod(abs(ticks), 10**decimals)
    sign = "-" if ticks < 0 else ""
    text = f"{sign}{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return f"{text}.{fraction:0{decimals}}" if fraction else text


def well_formed(text: str) -> str:
    """`text` with U+FFFD for each lone surrogate, which keeps its offsets."""
    return text if text.isascii() else SURROGATE.sub("\ufffd", text)


def as_text(value: Any) -> str | None:
    """A value of any type as the text that a reader of the file would see."""
    if isinstance(value, str):
        return well_formed(value)
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, bool | list | tuple | dict):
        return as_json(value)
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return base64.b64encode(value).decode()
    if type(value) is datetime.timedelta:
        return _in_hours(value // datetime.timedelta(microseconds=1), 6)
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)


def source_texts(value: Any) -> Any:
    """A source, or a list of them, with each object or table written as JSON."""

    def text(item: Any) -> Any:
        if not isinstance(item, dict | list | tuple):
            return item
        return as_json(item) if item else None

    return list(map(text, value)) if isinstance(value, list | tuple) else text(value)


def as_json(value: Any) -> str:
    """Strict JSON on one line: NaN and the infinities become null."""
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False, default=as_text)
    except ValueError:
        return as_json(
            json.loads(json.dumps(value, default=as_text), parse_constant=lambda _: None)
        )
    if text.isascii():
        return text
    return re.sub(r"[\x85\u2028\u2029\ud800-\udfff]", lambda c: f"\\u{ord(c[0]):04x}", text)


def guard(cell: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    return "'" + cell if _FORMULA.match(cell) and not _SIGNED_NUMBER.fullmatch(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and guard(cell[1:]) == cell else cell
