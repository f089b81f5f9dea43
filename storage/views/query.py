"""Running a user's SQL so that it can read, and do nothing else.

DuckDB has no setting that lets a query read files and not write them, so its own parts are made
to refuse instead. The parser admits one query. The query runs as a subquery, where the binder
allows no COPY, INSERT or the like. The settings are locked, so no log or profile can be opened.
"""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import duckdb

from pairlens.errors import InputError

_ONLY_READS = (
    "The sql command only reads: give a SELECT, DESCRIBE, SUMMARIZE, PIVOT or EXPLAIN. "
    "To save rows, add --format csv and redirect the output."
)
# Table functions may act, or run SQL given as a string. Those that are known to read are allowed.
_ACTING_FUNCTIONS = """
SELECT DISTINCT function_name FROM duckdb_functions()
WHERE function_type = 'table'
  AND split_part(function_name, '_', 1) NOT IN ('read', 'parquet', 'duckdb', 'pragma', 'test')
  AND function_name NOT IN (
    'generate_series', 'glob', 'icu_calendar_names', 'json_each', 'json_tree', 'pg_timezone_names',
    'query_table', 'range', 'repeat', 'repeat_row', 'sniff_csv', 'summary', 'unnest'
  )
UNION SELECT 'json_serialize_plan'  -- It binds any statement, and binding EXPORT makes a folder.
"""


class _Token(NamedTuple):
    start: int
    end: int
    text: str


def read_only(db: duckdb.DuckDBPyConnection, query: str) -> duckdb.DuckDBPyRelation:
    """The rows of one query. DuckDB's own errors pass through."""
    guarded = _guarded(db, query)
    db.execute("SET lock_configuration = true")
    try:
        rows = db.sql(guarded)
        rows.columns  # noqa: B018 (this binds the query)
    except duckdb.BinderException as error:
        if "must be at the top level" in str(error):
            raise InputError(_ONLY_READS) from error
        raise
    return rows


def _guarded(db: duckdb.DuckDBPyConnection, query: str) -> str:
    statements = db.extract_statements(query)
    if len(statements) != 1:
        raise InputError(f"Give one SQL query; this text holds {len(statements)}.")
    kind, tokens = statements[0].type.name, _tokens(query)
    if kind == "EXPLAIN":
        start = tokens[2 if tokens[1].text in ("analyze", "analyse") else 1].start
        return query[:start] + _guarded(db, query[start:])
    called = {name.text.strip('"') for name, after in pairwise(tokens) if after.text == "("}
    acting = {name for (name,) in db.sql(_ACTING_FUNCTIONS).fetchall()}
    if kind not in ("SELECT", "MULTI") or called & acting:
        raise InputError(_ONLY_READS)
    # A PIVOT is several statements, and the one that finds its columns runs outside the subquery.
    if kind == "MULTI" and any(token.text == "copy" for token in tokens):
        raise InputError(f'{_ONLY_READS} In a PIVOT, write a column of that name as "copy".')
    return f"FROM ({query[tokens[0].start : tokens[-1].end]}\n)"


def _tokens(query: str) -> list[_Token]:
    """DuckDB's tokens in lower case, without comments and semicolons."""
    encoded, found = query.encode(), duckdb.tokenize(query)
    starts = [len(encoded[:offset].decode()) for offset, _ in found]
    tokens = [
        _Token(start, end, query[start:end].strip().lower())
        for (_, kind), start, end in zip(found, starts, [*starts[1:], len(query)], strict=True)
        if kind.name != "comment"
    ]
    return [token for token in tokens if token.text != ";"]
