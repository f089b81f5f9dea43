"""The user's columns followed by the results: as rows of values, and as CSV, TSV or JSON Lines."""

from __future__ import annotations

import csv
import json
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

import pyarrow as pa

from pairlens.recipes import result_names
from pairlens.records import DIAGNOSIS
from pairlens.storage.cells import WHOLE_AS_INTEGER, as_json, as_text, guard, python_values

_ROWS_AT_ONCE = 1000
_NESTED_RESULTS = ("alignments", "claims", "unchecked")


def with_results(input: pa.Table, results: pa.Table, scored: bool = True) -> pa.Table:
    """An input column that has a result's name gets `_input` appended until it is unique."""
    reserved = {*results.column_names}
    if scored:  # `correct` is a usual name for a user's labels, and stays theirs where it can.
        reserved |= result_names("check" if "verdict" in reserved else "fast") - {*DIAGNOSIS}
    taken = {name.casefold() for name in (*input.column_names, *reserved)}
    fields = []
    for field in input.schema:
        name = field.name
        if name.casefold() in reserved:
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


def _holds_records(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) and pa.types.is_struct(kind.value_type))


def _flat(table: pa.Table) -> pa.Table:
    dropped = [f.name in _NESTED_RESULTS and _holds_records(f.type) for f in table.schema]
    return table.select([index for index, drop in enumerate(dropped) if not drop])


def flat_names(table: pa.Table) -> list[str]:
    return list(_flat(table).column_names)


def flat_rows(table: pa.Table) -> Iterator[list[Any]]:
    """Rows for a flat file: no `alignments`, `claims` or `unchecked`, and `flags` joined."""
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


def write_jsonl(stream: TextIO, tables: Iterable[pa.Table]) -> None:
    for table in tables:
        names = table.column_names
        stream.writelines(as_json(dict(zip(names, row, strict=True))) + "\n" for row in rows(table))


class _LineFeeds:
    """Ends records with LF. The csv module must believe in CRLF, or it leaves a lone CR bare."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, record: str) -> None:
        self._stream.write(record[:-2] + "\n")


def write_delimited(
    stream: TextIO, tables: Iterable[pa.Table], delimiter: str, *, guard_formulas: bool
) -> None:
    def cell(value: Any) -> str:
        text = as_text(value) or ""
        return guard(text) if guard_formulas else text

    writer = csv.writer(_LineFeeds(stream), delimiter=delimiter)
    for number, table in enumerate(tables):
        if number == 0:
            writer.writerow(map(cell, flat_names(table)))
        writer.writerows(map(cell, row) for row in flat_rows(table))
