"""Creating the views in a DuckDB connection."""

from __future__ import annotations

from collections import defaultdict
from datetime import datetime
from functools import partial

import duckdb
import pyarrow as pa

from pairlens.recipes import RECIPES
from pairlens.stages import pairs, score, unchecked, verdict
from pairlens.stages.stage import INDEX, PAIRS
from pairlens.storage.cells import well_formed
from pairlens.storage.views.templates import (
    OVER_STAGES,
    literal,
    select,
    shows,
    tables_read,
    template,
)
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.manifest import Run, TableEntry
from pairlens.storage.workspace.receipts import Receipts
from pairlens.storage.workspace.shards import INPUT_SCHEMA
from pairlens.storage.workspace.store import INPUT, StageStore

_RUNS = pa.schema(
    {
        "run_id": pa.string(),
        "file": pa.string(),
        "model": pa.string(),
        "model_version": pa.string(),
        "rows": pa.int64(),
        "finished_at": pa.timestamp("us", "UTC"),
    }
)
_SHARDS = pa.schema(
    {"scan": pa.int32(), "file_no": pa.uint64(), "run_id": pa.string(), "row_offset": pa.int64()}
)


def _schemas() -> dict[str, pa.Schema]:
    """The tables that views may name. Empty ones give each view its columns before any run."""
    found = {s.name: s.schema for recipe in RECIPES.values() for s in recipe.stages if s.schema}
    vectors = found["embed"].set(2, pa.field("vector", pa.list_(pa.float32())))  # No float16 here.
    of_fbk = pa.schema(dict.fromkeys(("pair", "a_chunk", "b_chunk"), INDEX))
    return found | {
        INPUT: INPUT_SCHEMA,
        PAIRS: pairs.CHECK_SCHEMA,
        "embed": vectors,
        "chunk_pair_features": of_fbk,
    }


def create_views(
    db: duckdb.DuckDBPyConnection,
    store: StageStore,
    runs: list[Run],
    root: str,
    verified_rows: int = 0,
) -> dict[str, list[str]]:
    """Makes all views. `root` is an SQL expression for the workspace's folder.

    A run that has lost a file is left out of the views that read it, so that it cannot break
    them. Returns those views by run. The newest shards, up to `verified_rows`, are checked in
    full, and the others by their footers.
    """
    lost = _lost_tables(store, runs, verified_rows)
    left_out: dict[str, list[str]] = defaultdict(list)
    scans = _Scans(root)
    queries = {}
    for view in OVER_STAGES:
        alike: dict[str, list[Run]] = defaultdict(list)
        for run in (run for run in runs if shows(view, run.tables)):
            if lost[run.run_id] and lost[run.run_id] & tables_read(view, run.tables):
                left_out[run.run_id].append(view)
            elif run.shards:
                alike[repr(run.tables)].append(run)
        last = (verdict.STAGE, unchecked.STAGE) if view == "checks" else (score.STAGE,)
        empty = [TableEntry(own.name, "results", _schemas()[own.name].names) for own in last]
        parts = [select(view, empty, lambda name: f"internal.no_{name}")]
        parts += [select(view, g[0].tables, partial(scans.of, g)) for g in alike.values()]
        queries[view] = "\nUNION ALL BY NAME\n".join(f"({part})" for part in parts)

    listed = [vars(run) | {"finished_at": datetime.fromisoformat(run.finished_at)} for run in runs]
    tables = {
        "runs": pa.Table.from_pylist(listed, _RUNS),
        "shards": pa.Table.from_pylist(scans.shards, _SHARDS),
    }
    for name, schema in _schemas().items():
        placed = pa.schema([*schema, _SHARDS.field("run_id"), _SHARDS.field("row_offset")])
        tables[f"no_{name}"] = placed.empty_table()

    db.execute("CREATE SCHEMA internal")
    for name, table in tables.items():
        db.from_arrow(table).create(f"internal.{name}")
    db.execute("CREATE VIEW runs AS FROM internal.runs")
    queries |= {
        f"latest_{v}": template("parts/latest").format(view=v) for v in ("scores", "checks")
    }
    for view, query in queries.items():
        db.execute(f"CREATE VIEW {view} AS {query}")
    return dict(left_out)


def _lost_tables(store: StageStore, runs: list[Run], verified_rows: int) -> dict[str, set[str]]:
    lost: dict[str, set[str]] = {run.run_id: set() for run in runs}
    sound: dict[tuple[str, str], bool] = {}
    for run in reversed(runs):
        for shard in run.shards:
            check = store.has if verified_rows > 0 else store.seems_whole
            verified_rows -= shard.rows
            sound |= {file: check(*file) for file in shard.keys.items() if file not in sound}
            lost[run.run_id] |= {name for name, key in shard.keys.items() if not sound[name, key]}
    return lost


class _Scans:
    """Reads one table of several runs, and gives each row its run and its shard's offset."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.shards: list[dict[str, object]] = []
        self._numbers: dict[tuple[str, ...], int] = {}

    def of(self, runs: list[Run], name: str) -> str:
        placed = [(run.run_id, shard) for run in runs for shard in run.shards]
        keys = {key: n for n, key in enumerate(dict.fromkeys(s.keys[name] for _, s in placed))}
        identity = (name, *(run.run_id for run in runs))
        if identity not in self._numbers:
            self._numbers[identity] = len(self._numbers)
            self.shards += [
                {
                    "scan": self._numbers[identity],
                    "file_no": keys[shard.keys[name]],
                    "run_id": run_id,
                    "row_offset": shard.offset,
                }
                for run_id, shard in placed
            ]
        files = ", ".join(literal("/" + StageStore.relative(name, key)) for key in keys)
        paths = f"[{self.root} || f FOR f IN [{files}]]"
        return (
            "(SELECT s.run_id, s.row_offset, t.* "
            f"FROM read_parquet({paths}, hive_partitioning = false) t "
            f"JOIN internal.shards s ON s.scan = {self._numbers[identity]} "
            "AND s.file_no = t.file_index)"
        )


_SCHEMA = pa.schema(
    {
        "file": pa.string(),
        "outbox": pa.string(),
        "error": pa.string(),
        "reported_at": pa.timestamp("us", "UTC"),
    }
)


def create_inbox_errors(db: duckdb.DuckDBPyConnection, workspace: Workspace) -> None:
    rows = [
        {
            "file": well_formed(receipt.file),
            "outbox": well_formed(receipt.outbox),
            "error": receipt.error,
            "reported_at": receipt.reported_at and datetime.fromisoformat(receipt.reported_at),
        }
        for receipt in Receipts(workspace).errors()
    ]
    db.from_arrow(pa.Table.from_pylist(rows, _SCHEMA)).create("internal.inbox_errors")
    db.execute("CREATE VIEW inbox_errors AS FROM internal.inbox_errors")
