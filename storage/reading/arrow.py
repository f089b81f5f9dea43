"""Parquet files and frames in memory. Their columns keep their types."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from pairlens.errors import InputError
from pairlens.storage.cells import as_text
from pairlens.storage.reading import streams
from pairlens.storage.reading.local_copy import is_part
from pairlens.storage.reading.table import BLOCK_ROWS, Block, Fit, Table, unique_names


def open_parquet(path: Path) -> Table:
    def read(take: Callable[[pq.ParquetFile], Iterable[Any]]) -> Iterator[Any]:
        with streams.open_bytes(path) as raw:
            try:
                yield from take(pq.ParquetFile(raw, buffer_size=1 << 18, pre_buffer=False))
            except (pa.ArrowException, OSError) as error:
                raise InputError(f"{path} is damaged Parquet ({error}). Copy it again.") from error

    (schema,) = read(lambda file: [file.schema_arrow])
    return _table(
        str(path), schema, lambda: read(lambda f: f.iter_batches(BLOCK_ROWS, use_threads=False))
    )


def parts_of(folder: Path) -> list[Path]:
    """A folder's Parquet parts, with part-10 after part-9."""
    names = filter(is_part, (path.relative_to(folder).as_posix() for path in folder.rglob("*")))
    ordered = sorted(names, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(20), name))
    return [folder / name for name in ordered if (folder / name).is_file()]


def open_parts(folder: Path) -> Table:
    """All the parts as one table. A subfolder such as `day=3` gives its rows that column."""
    if not (paths := parts_of(folder)):
        raise InputError(f"{folder} is a folder without Parquet parts. Name a file in it.")
    parts = [open_parquet(path) for path in paths]
    keys = [
        dict(unquote(s).split("=", 1) for s in path.relative_to(folder).parts[:-1] if "=" in s)
        for path in paths
    ]
    try:
        schema = pa.unify_schemas([part.schema for part in parts], promote_options="permissive")
    except pa.ArrowException as error:
        raise InputError(
            f"The parts in {folder} are not of one table ({error}). Name them one by one."
        ) from error
    for name in dict.fromkeys(name for own in keys for name in own if name not in schema.names):
        schema = schema.append(pa.field(name, pa.string()))

    def batches() -> Iterator[pa.RecordBatch]:
        for part, own in zip(parts, keys, strict=True):
            for block in part.blocks():
                held, size = dict(zip(part.columns, block.columns, strict=True)), len(block.fits)
                absent = {n: pa.repeat(own.get(n), size) for n in schema.names if n not in held}
                yield pa.record_batch(held | absent).select(schema.names).cast(schema)

    return replace(_table(str(folder), schema, batches), notes=(f"{len(parts):,} Parquet parts",))


def open_frame(frame: Any) -> Table:
    library = type(frame).__module__.partition(".")[0]
    if library == "polars" and hasattr(frame, "lazy"):
        # A column at a time: polars's threads, which convert a whole frame, do not survive a fork.
        eager = frame.collect() if hasattr(frame, "collect") else frame
        table = pa.table({column.name: column.to_arrow() for column in eager.get_columns()})
    elif library == "pandas" and hasattr(frame, "columns"):
        columns = [_from_pandas(column) for _, column in frame.items()]
        table = pa.Table.from_arrays(columns, [str(name) for name in frame.columns])
    else:
        try:
            table = pa.table(frame)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"A polars, pandas or Arrow table is needed, not this {type(frame).__name__}."
            ) from error
    return _table("the frame", table.schema, lambda: table.to_batches(BLOCK_ROWS))


def _from_pandas(column: Any) -> pa.Array:
    """A column of Python objects that Arrow has no one type for becomes text."""
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, UnicodeError, OverflowError):
        values = [None if missing else v for v, missing in zip(column, column.isna(), strict=True)]
    if not any(isinstance(value, list | tuple) for value in values):
        return pa.array(map(as_text, values), pa.string())
    lists = [v if v is None or isinstance(v, list | tuple) else [v] for v in values]
    return pa.array([v and list(map(as_text, v)) for v in lists], pa.list_(pa.string()))


def _table(name: str, source: pa.Schema, batches: Callable[[], Iterable[pa.RecordBatch]]) -> Table:
    schema = pa.schema(map(pa.Field.with_name, source, unique_names(source.names)))

    def blocks() -> Iterator[Block]:
        for batch in batches():
            if batch.num_rows:
                yield Block(schema, batch.columns, [Fit.WHOLE] * batch.num_rows)

    return Table(name, source.names, schema, blocks)
