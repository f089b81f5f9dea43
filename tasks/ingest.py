"""The task that turns a shard of a user's rows into numbered pairs."""

from __future__ import annotations

from prefect import State, task

from pairlens.stages.stage import PAIRS
from pairlens.storage.workspace.shards import Rows
from pairlens.storage.workspace.store import INPUT, StageStore, key_with_errors
from pairlens.tasks.stage import OPTIONS, outcome


@task(name="ingest", task_run_name="ingest {number}", **OPTIONS)
def ingest(number: int, rows: Rows, store: StageStore) -> State[None]:
    """Stores a shard's texts, and apart from them the user's own columns."""
    if not store.has(INPUT, rows.input_key):
        store.write(INPUT, rows.input_key, rows.input_table())
    if store.has(PAIRS, rows.pairs_key):
        return outcome(computed=False)
    pairs = rows.pairs_table()
    rows.pairs_key = key_with_errors(rows.pairs_key, pairs)
    store.write(PAIRS, rows.pairs_key, pairs)
    return outcome(computed=True)
