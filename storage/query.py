"""Running a user's SQL so that it can read, and do nothing else."""

from __future__ import annotations

import re
from itertools import pairwise

import duckdb

from pairlens.errors import InputError

_EXPLAIN = re.compile(r"\s*explain(\s+analy[sz]e)?\s", re.IGNORECASE)
# Table functions that a SELECT may call and that write files or run SQL given as a string.
_ACTING = re.compile(r"enable_logging|enable_profiling|query|json_execute_serialized_sql")


def read_only(db: duckdb.DuckDBPyConnection, query: str) -> duckdb.DuckDBPyRelation:
    """The rows of one query. DuckDB's own errors pass through."""
    checked = _checked(db, query)
    db.execute("SET lock_configuration = true")
    return db.sql(checked)


def _checked(db: duckdb.DuckDBPyConnection, query: str) -> str:
    statements = db.extract_statements(query)
    if len(statements) != 1:
        raise InputError(f"Give one SQL query; this text holds {len(statements)}.")
    kind = statements[0].type
    if kind == duckdb.StatementType.SELECT and not _acts(query):
        return query
    if kind == duckdb.StatementType.EXPLAIN and (prefix := _EXPLAIN.match(query)):
        return prefix[0] + _checked(db, query[prefix.end() :])
    if kind.name == "MULTI" and not _acts(query):
        # PIVOT is several statements to DuckDB. As a subquery it can only be a query.
        return f"FROM ({query.rstrip().rstrip(';')}\n)"
    raise InputError(
        "The sql command only reads: give a SELECT, DESCRIBE, SUMMARIZE, PIVOT or EXPLAIN. "
        "To save rows, add --format csv and redirect the output."
    )


def _acts(query: str) -> bool:
    encoded = query.encode()
    starts = [start for start, _ in duckdb.tokenize(query)]
    tokens = [encoded[i:j].decode() for i, j in zip(starts, [*starts[1:], None], strict=False)]
    return any(
        _ACTING.fullmatch(re.split(r"[\s/-]", name)[0].strip('"').lower()) and after[0] == "("
        for name, after in pairwise(tokens)
    )
