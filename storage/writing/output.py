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
from pairlens.storage.locations import STANDARD_INPUT, Location, Remote, locate
from pairlens.storage.writing import hand_edits
from pairlens.storage.writing.results import write_delimited, write_jsonl

ENDINGS = (".csv", ".tsv", ".jsonl", ".parquet", ".xlsx", ".html")
# For CI, which only some jobs write: Markdown and JUnit.
REPORTS = (".md", ".xml")


def _ending(path: Location, reports: bool = False) -> str:
    endings = (*ENDINGS, *REPORTS) if reports else ENDINGS
    if path.suffix.lower() not in endings:
        raise InputError(f"Cannot tell a format from {path}. End it in {', '.join(endings)}.")
    return path.suffix.lower()


def check_page(path: Location, inputs: Sequence[Location]) -> None:
    if path.suffix.lower() != ".html":
        raise InputError(f"The report is a page, so end {path} in .html. For figures, use --json.")
    check_output(path, inputs)


def check_output(path: Location, inputs: Sequence[Location], reports: bool = False) -> None:
    """Raise `InputError` if writing `path` would fail, or would replace an input or hand edits."""
    _ending(path, reports)
    for source in inputs:
        if path == source or (str(path).startswith(f"{source}/") and path.suffix == ".parquet"):
            clash = "is an input file" if path == source else "would be a part of the input"
            raise InputError(f"Cannot write {path}: it {clash}. Choose another --out.")
    if isinstance(path, Remote):
        path.check_writable()
        _check_unedited(path)
        return
    local = [source for source in inputs if isinstance(source, Path)]
    target = Path(os.path.realpath(path))
    try:
        place = next(place for place in (target, *target.parents) if place.exists())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another --out.") from error
    fault = None
    if place == target:
        place = target.parent
        if any(source.exists() and target.samefile(source) for source in local):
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
    _check_unedited(path)


def _check_unedited(path: Location) -> None:
    if hand_edits.is_edited(path):
        raise InputError(
            f"Cannot write {path}: it holds your grades or other changes, "
            "which would be lost. Choose another name, or move it away."
        )


def is_page(path: Location) -> bool:
    return _ending(path) == ".html"


def write_page(path: Location, page: str) -> None:
    with _replacing_output(path) as temporary:
        temporary.write_text(page, encoding="utf-8", errors="replace", newline="")


def write_results(
    path: Location, tables: Iterable[pa.Table], *, guard_formulas: bool = True
) -> None:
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
def _replacing_output(path: Location) -> Iterator[Path]:
    try:
        with replacing(path) as temporary:
            yield temporary
            _check_unedited(path)  # It may have been saved during the run.
        hand_edits.forget(path)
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


STANDARD_OUTPUT = "-"
STREAM_FORMATS = ("csv", "tsv", "jsonl")


def plan_outputs(
    files: list[Location], out: str | None, format: str | None, reports: bool = False
) -> list[Location | None]:
    """A checked output path for each file, or None where none is written."""
    if out == STANDARD_OUTPUT:
        if len(files) > 1 or (format or "csv") not in STREAM_FORMATS:
            raise InputError("--out - takes one file, as csv, tsv or jsonl. Give --out a path.")
        return [None]
    if out is None:
        if format:
            raise InputError("--format needs --out: a folder, or - for standard output.")
        return [None] * len(files)

    path = locate(out)
    if len(files) > 1 or path.is_dir() or out.endswith(("/", os.sep)):
        targets = _in_folder(files, path, format or "parquet")
    elif format and path.suffix.lower() != f".{format}":
        raise InputError(f"--out {out} does not end in .{format}. Leave --format out.")
    else:
        targets = [path]
    for target in targets:
        check_output(target, files, reports)
    return [*targets]


def _in_folder(files: list[Location], folder: Location, format: str) -> list[Location]:
    if not folder.is_dir() and folder.suffix.lower() in (*ENDINGS, *REPORTS):
        raise InputError(f"With several files, --out is a folder, and {folder} names a file.")
    targets: dict[Location, Location] = {}
    for file in files:
        target = folder / f"{'stdin' if file == STANDARD_INPUT else file.name}.{format}"
        if target in targets:
            raise InputError(
                f"{targets[target]} and {file} would both be written to {target}. "
                "Score them one at a time, or rename one."
            )
        targets[target] = file
    try:
        if isinstance(folder, Path):
            folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make the folder {folder}: {error.strerror}. Give --out a writable folder."
        ) from error
    return list(targets)
