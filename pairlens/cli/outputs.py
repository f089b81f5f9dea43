"""Where each file's results go, settled before any work is done."""

from __future__ import annotations

import os
from pathlib import Path

from pairlens.errors import InputError
from pairlens.storage.writing import ENDINGS, check_output

STANDARD_OUTPUT = "-"
STREAM_FORMATS = ("csv", "tsv", "jsonl")


def plan_outputs(files: list[Path], out: str | None, format: str | None) -> list[Path | None]:
    """A checked output path for each file, or None where none is written."""
    if out == STANDARD_OUTPUT:
        if len(files) > 1 or (format or "csv") not in STREAM_FORMATS:
            raise InputError("--out - takes one file, as csv, tsv or jsonl. Give --out a path.")
        return [None]
    if out is None:
        if format:
            raise InputError("--format needs --out: a folder, or - for standard output.")
        return [None] * len(files)

    path = Path(out).expanduser()
    if len(files) > 1 or path.is_dir() or out.endswith(("/", os.sep)):
        targets = _in_folder(files, path, format or "parquet")
    elif format and path.suffix.lower() != f".{format}":
        raise InputError(f"--out {out} does not end in .{format}. Leave --format out.")
    else:
        targets = [path]
    for target in targets:
        check_output(target, files)
    return [*targets]


def _in_folder(files: list[Path], folder: Path, format: str) -> list[Path]:
    if not folder.is_dir() and folder.suffix.lower() in ENDINGS:
        raise InputError(f"With several files, --out is a folder, and {folder} names a file.")
    targets: dict[Path, Path] = {}
    for file in files:
        target = folder / f"{file.name}.{format}"
        if target in targets:
            raise InputError(
                f"{targets[target]} and {file} would both be written to {target}. "
                "Score them one at a time, or rename one."
            )
        targets[target] = file
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make the folder {folder}: {error.strerror}. Give --out a writable folder."
        ) from error
    return list(targets)
