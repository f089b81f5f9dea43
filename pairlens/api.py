"""The Python API. It runs the pipeline's stages in memory, without Prefect or a workspace.

Each function imports what it needs when it is called, so that `import pairlens` costs nothing.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pairlens.errors import InputError

if TYPE_CHECKING:
    import duckdb
    import polars as pl
    import pyarrow as pa

    from pairlens.models.folder import Model
    from pairlens.result import Result


def compare(
    a: str | None,
    b: str | Sequence[str] | None,
    *,
    model: str | Path = "fast",
    workspace: str | Path | None = None,
) -> Result:
    """Scores and explains one pair.

    `b` may be a list of references; the result is then the best one's. `model` is a name or a
    folder, and `workspace` is where the names of trained models are looked up.
    """
    from pairlens.models.reasons import reasons
    from pairlens.result import Result
    from pairlens.stages.pairs import number_pairs
    from pairlens.stages.predict import row_features
    from pairlens.stages.recipes import result_schema, shard_of

    for text in [a, *b] if isinstance(b, list | tuple) else [a, b]:
        _check_text(text)
    shard = shard_of(_model(model, workspace), number_pairs([a], [b]))
    (row,) = shard.results().select(result_schema(shard.model).names).to_pylist()
    features = [shard.table(s.name) for s in shard.stages.values() if s.gives == "features"]
    (why,) = reasons(shard.model, row_features(shard.table("score"), features))
    (best,) = shard.pairs["b"].take(shard.table("score")["pair"]).to_pylist()
    return Result.from_row(row | {"a": a, "b": best}, why)


def score(
    frame: Any,
    a: str | int | None = None,
    b: str | int | None = None,
    *,
    model: str | Path = "fast",
    workspace: str | Path | None = None,
) -> pl.DataFrame:
    """Every row of a polars, pandas or Arrow table, followed by its result columns.

    `a` and `b` are the text columns, by name or by number from 1. They may be left out where
    there is no doubt.
    """
    from concurrent.futures import ThreadPoolExecutor

    import pyarrow as pa

    from pairlens.stages.pairs import SHARD_ROWS, number_pairs
    from pairlens.stages.recipes import shard_of
    from pairlens.storage.reading import Batch, from_frame
    from pairlens.storage.reading.input_file import read_options
    from pairlens.storage.results import no_rows, public_columns
    from pairlens.storage.workspace.shards import cut_shards, shards_at_once
    from pairlens.storage.writing import with_results

    if isinstance(frame, str | Path):
        raise InputError(
            "pairlens.score takes a table, not a path. Read the file first, as with "
            "polars.read_csv, or give it to the command `pairlens score`."
        )
    found = _model(model, workspace)
    try:
        file = from_frame(frame, read_options(a=a, b=b), found.columns)
    except InputError as error:
        raise InputError(re.sub(r"(?<= )--([ab])\b|^--(a)\b", r"\1\2=", str(error))) from None

    def scored(batch: Batch) -> pa.Table:
        table = shard_of(found, number_pairs(batch.a, batch.b, batch.malformed)).results()
        return with_results(batch.input, public_columns(table, found, file.layout.has_references))

    with ThreadPoolExecutor(shards_at_once()) as pool:
        tables = list(pool.map(scored, cut_shards(file.batches(), SHARD_ROWS)))
    return _frame(pa.concat_tables(tables or [no_rows(file, found)]))


def connect(workspace: str | Path | None = None) -> duckdb.DuckDBPyConnection:
    """A DuckDB connection with views of the runs that the workspace holds now.

    The database lives in memory: it never blocks a run, and tables made in it are not kept.
    """
    from pairlens.storage.views import catalog
    from pairlens.storage.workspace import Workspace

    return catalog.connect(Workspace.locate(workspace))


def _model(name: str | Path, workspace: str | Path | None) -> Model:
    from pairlens.models.folder import find_scorer
    from pairlens.storage.workspace import Workspace

    return find_scorer(name, Workspace.locate(workspace).models)


def _frame(table: pa.Table) -> pl.DataFrame:
    """A column at a time: polars's threads, which convert a whole table, do not survive a fork."""
    import polars as pl

    return pl.DataFrame([pl.Series(n, table[n].combine_chunks()) for n in table.column_names])


def _check_text(text: object) -> None:
    if not isinstance(text, str | None):
        raise InputError(
            f"compare takes texts, not {type(text).__name__}. For a table, use pairlens.score."
        )
    try:
        (text or "").encode()
    except UnicodeEncodeError as error:
        raise InputError("A text is not valid Unicode. Give it in UTF-8.") from error
