"""Checks an output's place before the work, and writes it whole or not at all."""

from __future__ import annotations

import codecs
import io
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import BinaryIO, TextIO, cast

import pyarrow as pa

from pairlens.errors import InputError, PairlensError
from pairlens.storage.atomic import replacing
from pairlens.storage.writing.results import write_delimited, write_jsonl

ENDINGS = (".csv", ".tsv", ".jsonl", ".parquet", ".xlsx", ".html")


def _ending(path: Path) -> str:
    if path.suffix.lower() not in ENDINGS:
        raise InputError(f"Cannot tell a format from {path}. End it in {', '.join(ENDINGS)}.")
    return path.suffix.lower()


def check_page(path: Path, inputs: Sequence[Path]) -> None:
    if path.suffix.lower() != ".html":
        raise InputError(f"The report is a page, so end {path} in .html. For figures, use --json.")
    check_output(path, inputs)


def check_output(path: Path, inputs: Sequence[Path]) -> None:
    """Raise `InputError` if writing `path` would fail, or would replace an input."""
    _ending(path)
    target = Path(os.path.realpath(path))
    try:
        place = next(place for place in (target, *target.parents) if place.exists())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another --out.") from error
    fault = None
    if place == target:
        place = target.parent
        if any(source.exists() and target.samefile(source) for source in inputs):
            fault = "it is an input file"
        elif not target.is_file():
            fault = "it is a folder" if target.is_dir() else "it is not a regular file"
        elif not os.access(target, os.W_OK):
            fault = "it is read-only"
    if not place.is_dir():
        fault = f"{place} is not a folder"
    if fault is None:
        try:
            tempfile.TemporaryFile(dir=place).close()
        except OSError as error:
            fault = f"no file can be made in {place} ({error.strerror})"
    if fault:
        raise InputError(f"Cannot write {path}: {fault}. Choose another --out.")


def is_page(path: Path) -> bool:
    return _ending(path) == ".html"


def write_page(path: Path, page: str) -> None:
    with _replacing_output(path) as temporary:
        temporary.write_text(page, encoding="utf-8", errors="replace", newline="")


def write_results(path: Path, tables: Iterable[pa.Table], *, guard_formulas: bool = True) -> None:
    """Write tables made by `with_results`: at least one, and all of one schema."""
    ending = _ending(path)
    with _replacing_output(path) as temporary:
        if ending == ".parquet":
            _write_parquet(temporary, tables)
        elif ending == ".xlsx":
            from pairlens.storage.writing.workbook import write_workbook

            write_workbook(temporary, tables)
        else:
            with temporary.open("w", encoding="utf-8", newline="") as stream:
                write_stream(stream, tables, ending[1:], guard_formulas=guard_formulas)


@contextmanager
def _replacing_output(path: Path) -> Iterator[Path]:
    try:
        with replacing(path) as temporary:
            yield temporary
    except OSError as error:
        raise PairlensError(
            f"Could not write {path}: {error.strerror or error}. Make room, close the file if it "
            "is open, or choose another --out."
        ) from error


def write_stream(
    stream: TextIO | BinaryIO, tables: Iterable[pa.Table], format: str, guard_formulas: bool = True
) -> None:
    """Write `csv`, `tsv` or `jsonl` to an open stream. A binary one gets UTF-8."""
    binary = isinstance(stream, io.RawIOBase | io.BufferedIOBase)
    text = cast(TextIO, codecs.getwriter("utf-8")(cast(BinaryIO, stream)) if binary else stream)
    if format == "jsonl":
        write_jsonl(text, tables)
    else:
        delimiter = {"csv": ",", "tsv": "\t"}[format]
        write_delimited(text, tables, delimiter, guard_formulas=guard_formulas)


def _write_parquet(path: Path, tables: Iterable[pa.Table]) -> None:
    import pyarrow.parquet as pq

    tables = iter(tables)
    first = next(tables)
    with path.open("wb") as raw, pq.ParquetWriter(raw, first.schema, compression="zstd") as writer:
        for table in chain([first], tables):
            writer.write_table(table)
