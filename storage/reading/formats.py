"""Opens a file with the reader for its format, which is detected mainly from its content."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from pairlens.errors import InputError
from pairlens.storage.reading import streams
from pairlens.storage.reading.delimited import open_delimited
from pairlens.storage.reading.json_table import open_json
from pairlens.storage.reading.layout import ReadOptions
from pairlens.storage.reading.table import Table

_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_UNSUPPORTED_MAGIC = (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"SQLite format", b"ARROW1", b"{\\rtf")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^\n]*?"\s*:|\s*\[\s*\[\s*"')


def open_table(path: Path, options: ReadOptions) -> Table:
    if not path.is_file():
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file in it.")
        if path.exists():
            raise InputError(f"{path} is a pipe or a device. Save its content to a file first.")
        raise InputError(f"There is no file {path}. Check the name and the folder.")
    with streams.open_bytes(path) as raw:
        head = raw.read(4096)
    # The readers of binary formats are imported on demand, to keep `inspect` quick.
    if head.startswith(b"PAR1\x15") or (
        streams.format_suffix(path) == ".parquet" and head[:4] == b"PAR1"
    ):
        from pairlens.storage.reading.arrow import open_parquet

        return open_parquet(path)
    if head.startswith(_WORKBOOK_MAGIC):
        from pairlens.storage.reading.workbook import open_workbook

        return open_workbook(path, options)
    not_a_table = InputError(
        f"{path} is not a table. Save it as CSV, TSV, JSON Lines, Parquet or an Excel workbook."
    )
    if head.startswith(_UNSUPPORTED_MAGIC):
        raise not_a_table
    encoding = streams.detect_encoding(path, options.encoding)
    start = head.decode(encoding, "ignore").lstrip("\ufeff")
    controls = len(re.findall(r"[\x00-\x08\x0e-\x19]", start))
    if controls > 8 + len(start) / 25 or re.match(r"(?i)\s*<(\?xml|!doctype|html)", start):
        raise not_a_table
    if streams.format_suffix(path) in (".json", ".jsonl", ".ndjson") or _JSON_START.match(start):
        table = open_json(path, encoding)
    else:
        table = open_delimited(path, encoding, options)
    if encoding == "cp1252":
        return replace(table, notes=table.notes + streams.mixed_encoding_notes(path))
    return table
