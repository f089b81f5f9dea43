"""CSV, TSV and JSON Lines."""

from __future__ import annotations

import csv
from collections.abc import Iterable
from typing import Any, TextIO

import pyarrow as pa

from pairlens.storage.flat_cells import as_json, as_text, guard
from pairlens.storage.writing.results import flat_names, flat_rows, rows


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
