"""JSON records as a table whose values keep their JSON types."""

from __future__ import annotations

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from pairlens.storage.cells import SURROGATE, WHOLE_AS_INTEGER, as_json, well_formed
from pairlens.storage.reading.json_values import Unparsed, json_values
from pairlens.storage.reading.table import Fit, Row, Table, in_blocks, unique_names

_TYPES = {
    "text": pa.string(),
    "texts": pa.list_(pa.string()),
    "bool": pa.bool_(),
    "int": pa.int64(),
    "fraction": pa.float64(),
    "whole float": pa.float64(),
}


def open_json(path: Path, encoding: str) -> Table:
    kinds: dict[str | int, set[str]] = {}
    shape: type | None = None
    broken = False
    for value in json_values(path, encoding):
        # Rows are objects if any is. Otherwise they are like the first: arrays, or lone texts.
        if isinstance(value, dict) and shape is not dict:
            broken, shape, kinds = broken or shape is not None, dict, {}
        elif shape is None and isinstance(value, list | str):
            shape = type(value)
        record = _record(value, shape)
        broken |= record is None
        for key, cell in (record or {}).items():
            seen = kinds.setdefault(key, set())
            if cell is not None:
                seen.add(_kind(cell))
    headers = [key if isinstance(key, str) else "" for key in kinds] + ["unparsed"] * broken
    schema = pa.schema(map(_field, unique_names(headers), [*kinds.values(), {"text"}]))

    def rows() -> Iterator[Row]:
        for value in json_values(path, encoding):
            record = _record(value, shape)
            if record is None:
                line = value.line if isinstance(value, Unparsed) else as_json(value)
                yield [None] * len(kinds) + [well_formed(line)], Fit.BROKEN
            else:
                yield [*map(record.get, kinds), *[None] * broken], Fit.WHOLE

    return Table(str(path), headers, schema, lambda: in_blocks(rows(), schema), encoding)


def _record(value: Any, shape: type | None) -> dict[Any, Any] | None:
    if type(value) is not shape:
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
