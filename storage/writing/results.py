"""The user's columns followed by the results, and their values as each format needs them."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from pairlens.records import RESULT_COLUMNS
from pairlens.storage.flat_cells import WHOLE_AS_INTEGER, python_values

_ROWS_AT_ONCE = 1000


def with_results(input: pa.Table, results: pa.Table) -> pa.Table:
    """An input column that has a result's name gets `_input` appended until it is unique."""
    taken = {name.casefold() for name in (*input.column_names, *RESULT_COLUMNS)}
    fields = []
    for field in input.schema:
        name = field.name
        if name.casefold() in RESULT_COLUMNS:
            while name.casefold() in taken:
                name += "_input"
            taken.add(name.casefold())
        fields.append(field.with_name(name))
    schema = pa.schema([*fields, *results.schema])
    return pa.Table.from_arrays([*input.columns, *results.columns], schema=schema)


def rows(table: pa.Table) -> Iterator[tuple[Any, ...]]:
    """Rows of Python values, with those that came from JSON as they were there."""
    for batch in table.to_batches(_ROWS_AT_ONCE):
        yield from zip(*map(_values, batch.columns, batch.schema), strict=True)


def _flat(table: pa.Table) -> pa.Table:
    dropped = [f.name == "alignments" and pa.types.is_nested(f.type) for f in table.schema]
    return table.select([index for index, drop in enumerate(dropped) if not drop])


def flat_names(table: pa.Table) -> list[str]:
    return list(_flat(table).column_names)


def flat_rows(table: pa.Table) -> Iterator[list[Any]]:
    """Rows for a flat file: no `alignments`, and `flags` joined."""
    names = flat_names(table)
    flags = names.index("flags") if "flags" in names else None
    for row in map(list, rows(_flat(table))):
        if flags is not None and isinstance(row[flags], list):
            row[flags] = ";".join(row[flags])
        yield row


def _values(column: pa.Array, field: pa.Field) -> list[Any]:
    values = python_values(column)
    if isinstance(field.type, pa.JsonType):
        return [None if value is None else json.loads(value) for value in values]
    if WHOLE_AS_INTEGER.items() <= (field.metadata or {}).items():
        return [int(v) if v is not None and v.is_integer() else v for v in values]
    return values
