"""JSON and JSON Lines files as tables whose values keep their JSON types."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from pairlens.errors import InputError
from pairlens.storage.cells import SURROGATE, WHOLE_AS_INTEGER, as_json, well_formed
from pairlens.storage.reading import streams
from pairlens.storage.reading.fields import at_path
from pairlens.storage.reading.table import Fit, Row, Table, in_blocks, unique_names

_DECODER = json.JSONDecoder(strict=False)
_ARRAY_OF_ROWS = re.compile(r"\[\s*[{\[\]]")
_TYPES = {
    "text": pa.string(),
    "texts": pa.list_(pa.string()),
    "bool": pa.bool_(),
    "int": pa.int64(),
    "fraction": pa.float64(),
    "whole float": pa.float64(),
}


@dataclass(frozen=True)
class _Unparsed:
    """A line of a JSON Lines file that is not valid JSON."""

    line: str


def open_json(path: Path, encoding: str, suffix: str, rows_at: str | None = None) -> Table:
    """`rows_at` is the path to the rows inside a document."""
    values = _choose_reader(path, encoding, suffix, rows_at)
    kinds: dict[str | int, set[str]] = {}
    row_type: type | None = None
    broken = False
    for value in values():
        # Rows are objects if any is. Otherwise they are like the first: arrays, or strings.
        if isinstance(value, dict) and row_type is not dict:
            broken, row_type, kinds = broken or row_type is not None, dict, {}
        elif row_type is None and isinstance(value, list | str):
            row_type = type(value)
        record = _record(value, row_type)
        broken |= record is None
        for key, cell in (record or {}).items():
            seen = kinds.setdefault(key, set())
            if cell is not None:
                seen.add(_kind(cell))
    headers = [key if isinstance(key, str) else "" for key in kinds]
    if broken:
        headers.append("unparsed")
    schema = pa.schema(map(_field, unique_names(headers), [*kinds.values(), {"text"}]))

    def rows() -> Iterator[Row]:
        for value in values():
            record = _record(value, row_type)
            if record is None:
                line = value.line if isinstance(value, _Unparsed) else as_json(value)
                yield [None] * len(kinds) + [well_formed(line)], Fit.BROKEN
            else:
                cells = list(map(record.get, kinds))
                yield [*cells, None] if broken else cells, Fit.WHOLE

    return Table(str(path), headers, schema, lambda: in_blocks(rows(), schema), encoding)


def _record(value: Any, row_type: type | None) -> dict[Any, Any] | None:
    """A row's cells by key or by index, or None if it is not of the file's row type."""
    if type(value) is not row_type:
        return None
    if isinstance(value, dict):
        return value
    return dict(enumerate(value if isinstance(value, list) else [value]))


def _kind(value: Any) -> str:
    if isinstance(value, str):
        return "text" if value.isascii() or not SURROGATE.search(value) else "other"
    if isinstance(value, bool):
        return "bool"
    if isinstance(value, int):
        return "int" if abs(value) <= 2**53 else "other"
    if isinstance(value, float):
        return "whole float" if math.isfinite(value) and value.is_integer() else "fraction"
    if isinstance(value, list) and all(
        item is None or (isinstance(item, str) and _kind(item) == "text") for item in value
    ):
        return "texts"
    return "other"


def _field(name: str, kinds: set[str]) -> pa.Field:
    """A plain Arrow type where one holds every value exactly, and JSON text otherwise."""
    if kinds == {"int", "fraction"}:
        return pa.field(name, pa.float64(), metadata=WHOLE_AS_INTEGER)
    types = {_TYPES.get(kind) for kind in kinds}
    if "other" in kinds or len(types) > 1:
        return pa.field(name, pa.json_())
    return pa.field(name, types.pop() if types else pa.string())


def _choose_reader(
    path: Path, encoding: str, suffix: str, rows_at: str | None
) -> Callable[[], Iterable[Any]]:
    """A function that gives a value for each row. Only JSON Lines are streamed."""

    def lines() -> Iterator[Any]:
        filled = (line for line in streams.read_lines(path, encoding) if line.strip())
        return (_parse_line(x) for x in filled if not streams.OPENING_FENCE.fullmatch(x))

    filled = filter(None, map(str.strip, streams.read_lines(path, encoding)))
    head = list(islice(filled, 2))
    if not rows_at and _is_json_lines(head, suffix):
        return lines
    text = "".join(streams.read_lines(path, encoding))
    try:
        found = at_path(_DECODER.decode(text), rows_at or "")
        if isinstance(found, dict):
            found = _object_rows(found)
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(
            f"{path} has no JSON rows that can be read ({error}). "
            "Mend it, or save one object a line as .jsonl."
        ) from error
    if not isinstance(found, list):
        raise InputError(
            f"{path} has no rows at {rows_at or '.'!r}. Give --rows the keys that lead to an "
            "array, joined by dots."
        )
    return lambda: found


def _is_json_lines(head: list[str], suffix: str) -> bool:
    """`head` is the first two lines that are not blank. The first may be a broken row."""
    if not head:
        return True
    named_so = suffix in (".jsonl", ".ndjson")
    if isinstance(_parse_line(head[0]), dict | list):
        # A single line may be one row or a whole document.
        return len(head) > 1 or (named_so and not _ARRAY_OF_ROWS.match(head[0]))
    if head[0].startswith("[") or head[0].endswith(("[", "{", ",")):
        return False
    return named_so or (len(head) > 1 and head[1].startswith("{"))


def _parse_line(line: str) -> Any:
    try:
        return _DECODER.decode(line.strip().lstrip("\ufeff").removesuffix(","))
    except (ValueError, RecursionError):
        return _Unparsed(line.rstrip("\r\n"))


def _object_rows(document: dict[str, Any]) -> list[Any]:
    """The rows of `{"data": [...]}`, of an object of columns, or of a single record."""
    if not document:
        return [document]
    values = list(document.values())
    if {"columns", "data"} <= document.keys() <= {"columns", "data", "index"}:
        return [dict(zip(map(str, document["columns"]), r, strict=True)) for r in document["data"]]
    tables = [v for v in values if isinstance(v, list) and v and isinstance(v[0], dict | list)]
    same_length = all(isinstance(v, list) and len(v) == len(values[0]) for v in values)
    if same_length and len(values) > max(1, len(tables)):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if len(tables) > 1:
        raise ValueError("it holds several arrays of rows, and --rows must name one")
    if tables or values == [[]]:
        return tables[0] if tables else []
    if all(isinstance(v, dict) for v in values):
        if all(key.isdecimal() and key in v for v in values for key in values[0]):
            keys = dict.fromkeys(key for v in values for key in v)
            return [{name: column.get(key) for name, column in document.items()} for key in keys]
        name = "key" if all("key" not in row for row in values) else "_key"
        return [{name: key} | row for key, row in document.items()]
    return [document]
