"""JSON and JSON Lines files as tables whose values keep their JSON types."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from pairlens.errors import InputError
from pairlens.storage.cells import SURROGATE, WHOLE_AS_INTEGER, as_json, well_formed
from pairlens.storage.reading import streams
from pairlens.storage.reading.fields import at_path
from pairlens.storage.reading.table import Fit, Row, Table, in_blocks, unique_names

_DECODER = json.JSONDecoder(strict=False)
_CHUNK = 1 << 18
_WHITESPACE = re.compile(r"\s*")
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
    headers = [key if isinstance(key, str) else "" for key in kinds] + ["unparsed"] * broken
    schema = pa.schema(map(_field, unique_names(headers), [*kinds.values(), {"text"}]))

    def rows() -> Iterator[Row]:
        for value in values():
            record = _record(value, row_type)
            if record is None:
                line = value.line if isinstance(value, _Unparsed) else as_json(value)
                yield [None] * len(kinds) + [well_formed(line)], Fit.BROKEN
            else:
                yield [*map(record.get, kinds), *[None] * broken], Fit.WHOLE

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
    """A function that gives a value for each row. Lines and arrays are streamed."""

    def lines() -> Iterator[Any]:
        filled = (line for line in streams.read_lines(path, encoding) if line.strip())
        return (_parse_line(x) for x in filled if not streams.OPENING_FENCE.fullmatch(x))

    def items() -> Iterator[Any]:
        with _readable(path), streams.open_text(path, encoding) as text:
            yield from _array_items(text)

    with streams.open_text(path, encoding) as text:
        starts = iter(lambda: text.readline(_CHUNK), "")
        head = list(islice(filter(None, map(str.strip, starts)), 2))
    if not rows_at:
        if not head or (head[1:] and isinstance(_parse_line(head[0]), dict | list)):
            return lines
        if re.match(r"\[\s*([{\[\]]|$)", head[0]) or (head[0][0], suffix) == ("[", ".json"):
            return items
    with _readable(path):
        try:
            document = _DECODER.decode("".join(streams.read_lines(path, encoding)))
        except (json.JSONDecodeError, RecursionError):
            # Either JSON Lines whose first line is broken, or a document that is.
            is_lines = suffix in (".jsonl", ".ndjson") or "".join(head[1:]).startswith("{")
            if rows_at or not is_lines or head[0].endswith(("[", "{")):
                raise
            return lines
        found = at_path(document, rows_at) if rows_at else document
        if isinstance(found, dict) or not rows_at:
            found = _object_rows(found)
    if not isinstance(found, list):
        raise InputError(
            f"{path} has no rows at {rows_at!r}. Give --rows the keys that lead to an array, "
            "joined by dots."
        )
    return lambda: found


@contextmanager
def _readable(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(
            f"{path} has no JSON rows that can be read ({error}). "
            "Mend it, or save one object a line as .jsonl."
        ) from error


def _parse_line(line: str) -> Any:
    try:
        return _DECODER.decode(line.strip().lstrip("\ufeff").removesuffix(","))
    except (ValueError, RecursionError):
        return _Unparsed(line.rstrip("\r\n"))


def _array_items(text: IO[str]) -> Iterator[Any]:
    """Stream the items of a top-level array, each parsed by the standard library's decoder.

    DuckDB, Arrow and ijson reject or alter values that `json` reads, such as lone surrogates.
    """
    buffer, pos, count = "", 0, 0

    def peek() -> str:
        """Skip white space, and return the next character, or "" at the end of the file."""
        nonlocal buffer, pos
        while (pos := _WHITESPACE.match(buffer, pos).end()) == len(buffer):  # type: ignore[union-attr]
            buffer, pos = text.read(_CHUNK), 0
            if not buffer:
                break
        return buffer[pos : pos + 1]

    peek()
    pos += 1
    while peek() != "]":
        try:
            value, end = _DECODER.raw_decode(buffer, pos)
            complete = buffer[end : end + 1] in tuple(",] \t\r\n")
            fault = "" if complete else "no comma or closing bracket"
        except json.JSONDecodeError as error:
            fault = error.msg
        if fault:
            size = len(buffer) - pos
            if size > streams.MAX_LINE:
                limit = f"the limit of {streams.MAX_LINE:,} characters"
                raise ValueError(f"item {count + 1}: {fault}, or it is longer than {limit}")
            if not (more := text.read(max(_CHUNK, min(3 * size, streams.MAX_LINE - size)))):
                raise ValueError(f"item {count + 1}: {fault}")
            buffer, pos = buffer[pos:] + more, 0
            continue
        yield value
        pos, count = end, count + 1
        if peek() == ",":
            pos += 1
    pos += 1
    if peek():
        raise ValueError("text follows the closing bracket")


def _object_rows(document: Any) -> list[Any]:
    """The rows of `{"data": [...]}`, of an object of columns, or of a single record."""
    if not isinstance(document, dict) or not document:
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
