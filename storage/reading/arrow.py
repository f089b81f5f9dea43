"""Parquet files and frames in memory. Their columns keep their types."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pairlens.errors import InputError
from pairlens.storage.cells import as_text
from pairlens.storage.reading import streams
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
