"""A saved `Index`: one Parquet file, which holds a checksum of all its other bytes."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pairlens.storage import old_files
from pairlens.storage.atomic import replacing

_ABOUT = b"pairlens.index"
_SEAL, _BLANK = b"pairlens-sha256:", b"0" * 64


def _checksum(before: bytes, after: bytes) -> bytes:
    return hashlib.sha256(before + after).hexdigest().encode()


def write_index(path: Path, columns: dict[str, pa.Array], about: dict[str, Any]) -> None:
    table, sink = pa.table(columns, metadata={_ABOUT: json.dumps(about)}), pa.BufferOutputStream()
    with pq.ParquetWriter(sink, table.schema, compression="zstd", write_page_checksum=True) as file:
        file.write_table(table)
        file.add_key_value_metadata({"pairlens.checksum": _SEAL + _BLANK})
    before, _, after = sink.getvalue().to_pybytes().rpartition(_SEAL + _BLANK)
    with replacing(path) as temporary:
        temporary.write_bytes(before + _SEAL + _checksum(before, after) + after)


def read_index(path: Path) -> tuple[pa.Table, dict[str, Any]]:
    """Raises if the file is damaged. Arrow has many kinds of error for that."""
    content = path.read_bytes()
    before, sealed, rest = content.rpartition(_SEAL)
    if sealed and rest[: len(_BLANK)] != _checksum(before, rest[len(_BLANK) :]):
        raise ValueError("The checksum differs.")
    file = pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True)
    if not sealed:
        old_files.check_pages_and_footer(file, _ABOUT)
    about = json.loads(file.metadata.metadata[_ABOUT])
    return old_files.migrate_index(file.read(use_threads=False), about)
