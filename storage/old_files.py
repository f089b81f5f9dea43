"""Checks of older Parquet files, which have checksums of their pages but none of the whole file.

Each raises if the file is damaged. The file must be opened with `page_checksum_verification`.
"""

from __future__ import annotations

import base64
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq


def check_pages(file: pq.ParquetFile) -> pa.Table:
    """Reads every page, which verifies its checksum, and returns the table."""
    table = file.read(use_threads=False)
    if len(table) != file.metadata.num_rows:
        raise ValueError("Rows are missing.")
    return table


def check_pages_and_footer(file: pq.ParquetFile, key: bytes) -> None:
    """The footer holds the schema and the metadata under `key` twice. The copies must agree."""
    table, footer = check_pages(file), file.metadata.metadata
    table.validate(full=True)
    schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(footer[b"ARROW:schema"])))
    if not schema.equals(table.schema) or schema.metadata[key] != footer[key]:
        raise ValueError("The footer contradicts itself.")


def migrate_index(table: pa.Table, about: dict[str, Any]) -> tuple[pa.Table, dict[str, Any]]:
    """Format 1 is English, and kept no body. If it meets other languages, main texts stand in.

    The model that it calls `fast` is today's `six-layers`. In a multilingual index without English
    vectors, all rows are searched as foreign ones.
    """
    if about["format"] == 1:
        model = "six-layers" if about["model"] == "fast" else about["model"]
        about = about | {"multilingual": False, "model": model}
        return table.append_column("start", table["scored"]), about
    if about["multilingual"] and "english_vector" not in table.column_names:
        return table.append_column(
            "english_vector", pa.nulls(len(table), table["vector"].type)
        ), about
    return table, about
