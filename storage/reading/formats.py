"""Opens a file with the reader for its format, which is detected mainly from its content."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from pairlens.errors import InputError
from pairlens.records import INPUT_FORMATS
from pairlens.storage.locations import Location, locate
from pairlens.storage.reading import streams
from pairlens.storage.reading.delimited import open_delimited
from pairlens.storage.reading.json_table import open_json
from pairlens.storage.reading.layout import ReadOptions
from pairlens.storage.reading.lines import open_lines
from pairlens.storage.reading.local_copy import LocalCopy, local_copy
from pairlens.storage.reading.table import Block, Table

_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_UNSUPPORTED_MAGIC = (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"SQLite format", b"ARROW1", b"{\\rtf")
_DELIMITERS = {"tsv": "tab", "txt": "none"}
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^\n]*?"\s*:|\s*\[\s*\[\s*"')


def copies_of(given: str | Location, options: ReadOptions) -> list[LocalCopy]:
    return [local_copy(locate(file)) for file in (given, *options.b_file)]


def open_table(given: str | Location, options: ReadOptions) -> Table:
    """A file, a pipe, a URL or a folder of Parquet parts. Messages call it as the user did."""
    files = copies_of(given, options)
    shown = {str(file.path): file.name for file in files}
    shown[str(files[0].path)] = files[0].name if str(given) == "-" else str(given)

    @contextmanager
    def named() -> Iterator[None]:
        try:
            yield
        except InputError as error:
            message = str(error)
            for file in files:
                message = message.replace(str(file.path), shown[str(file.path)])
            raise InputError(message) from error

    def blocks() -> Iterator[Block]:
        with named():
            yield from table.blocks()

    with named():
        path = files[0].path
        table = open_lines(files, options.encoding) if options.b_file else _open(path, options)
    return replace(table, name=shown[str(path)], blocks=blocks)


def _open(path: Path, options: ReadOptions) -> Table:
    if path.is_dir():
        from pairlens.storage.reading.arrow import open_parts

        return open_parts(path)
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the name and the folder.")
    if options.input_format not in (None, *INPUT_FORMATS):
        raise InputError(f"The input format must be one of {', '.join(INPUT_FORMATS)}.")
    suffix = f".{options.input_format}" if options.input_format else streams.format_suffix(path)
    with streams.open_bytes(path) as raw:
        head = raw.read(4096)
    # The readers of binary formats are imported on demand, to keep `inspect` quick.
    if head.startswith(b"PAR1\x15") or (suffix == ".parquet" and head[:4] == b"PAR1"):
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
    if options.input_format in ("parquet", "xlsx"):
        raise InputError(f"{path} is not {options.input_format}. Leave --input-format out.")
    looks_like_json = not options.input_format and _JSON_START.match(start)
    if suffix in (".json", ".jsonl", ".ndjson") or looks_like_json:
        table = open_json(path, encoding, suffix, options.rows)
    else:
        delimiter = options.delimiter or _DELIMITERS.get(options.input_format or "")
        options = replace(options, delimiter=delimiter)
        table = open_delimited(path, encoding, options)
    return replace(table, notes=table.notes + streams.encoding_notes([encoding], options.encoding))
