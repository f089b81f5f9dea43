"""`pairlens sql`."""

from __future__ import annotations

import json
import sys
import warnings
from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pairlens.cli import options
from pairlens.errors import InputError
from pairlens.report.terminal import printable

if TYPE_CHECKING:
    import duckdb
    import pyarrow as pa
    from rich.text import Text


TABLE_ROWS = 200
CELL_CHARACTERS = 300


def declare(commands: options.Commands) -> None:
    parser = options.command(commands, "sql", run, "query the workspace with read-only SQL")
    parser.epilog = (
        "Views: runs, pairs, scores, latest_scores, chunks, embeddings, word_alignments, "
        "chunk_alignments, features, chunk_pair_features. They join on run_id and row_no."
    )
    parser.add_argument("query", metavar="QUERY", help="one query, in DuckDB's dialect")
    parser.add_argument(
        "--format", choices=("table", "csv", "json"), default="table", help="(default: table)"
    )
    options.add_workspace(parser)


def run(args: Namespace) -> int:
    import duckdb

    from pairlens.api import connect
    from pairlens.storage.views.catalog import IncompleteWorkspace
    from pairlens.storage.views.query import read_only

    with warnings.catch_warnings(record=True) as problems:
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", IncompleteWorkspace)
        db = connect(args.workspace)
    for problem in problems:
        print("pairlens:", printable(str(problem.message)), file=sys.stderr)
    try:
        with db:
            write = {"table": _table, "csv": _csv, "json": _json}[args.format]
            write(read_only(db, args.query))
    except duckdb.Error as error:
        raise InputError(
            f"{str(error).strip()}\n"
            "`show tables` lists the views, and `describe scores` the columns of one."
        ) from error
    return 0


def _table(rows: duckdb.DuckDBPyRelation) -> None:
    from rich import box
    from rich.table import Table

    from pairlens.report.console import cell, show

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, kind in zip(rows.columns, rows.types, strict=True):
        numeric = kind.id.endswith(("int", "integer")) or kind.id in ("float", "double", "decimal")
        table.add_column(cell(name), justify="right" if numeric else "left", overflow="fold")
    first = _as_texts(rows).limit(TABLE_ROWS + 1).fetchall()
    for row in first[:TABLE_ROWS]:
        table.add_row(*(_shown(value) for value in row))
    show(table)
    if len(first) > TABLE_ROWS:
        print(f"The first {TABLE_ROWS} rows. --format csv or json gives all.", file=sys.stderr)


def _shown(value: str | None) -> Text:
    from pairlens.report.console import cell

    return cell("NULL", "dim") if value is None else cell(value, limit=CELL_CHARACTERS)


def _csv(rows: duckdb.DuckDBPyRelation) -> None:
    from pairlens.storage.writing import write_stream

    write_stream(sys.stdout.buffer, _tables(_as_texts(rows)), "csv")


def _json(rows: duckdb.DuckDBPyRelation) -> None:
    from pairlens.storage.cells import as_json

    separator = "["
    for table in _tables(rows.set_alias("_row").project("to_json(_row)::VARCHAR")):
        for text in table.column(0).to_pylist():
            # DuckDB writes NaN, which JSON lacks.
            sys.stdout.write(separator + as_json(json.loads(text)))
            separator = ",\n"
    print("[]" if separator == "[" else "]")


def _as_texts(rows: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    return rows.project("COLUMNS(*)::VARCHAR")


def _tables(rows: duckdb.DuckDBPyRelation) -> Iterator[pa.Table]:
    """At least one table, so that a query without rows still has its header."""
    import duckdb
    import pyarrow as pa

    reader = rows.to_arrow_reader(10_000)
    try:
        first = next(reader, None)
        yield pa.Table.from_batches([first] if first else [], reader.schema)
        yield from (pa.Table.from_batches([batch]) for batch in reader)
    except (OSError, pa.ArrowException) as error:  # DuckDB's error, passed on by Arrow.
        raise duckdb.Error(str(error)) from error
