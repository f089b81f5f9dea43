"""The task that turns a shard of a user's rows into numbered pairs."""

from __future__ import annotations

from prefect import State, task

from pairlens.stages.pairs import number_pairs
from pairlens.stages.stage import PAIRS
from pairlens.storage.inputs import Rows
from pairlens.storage.store import INPUT, StageStore
from pairlens.tasks.stage import OPTIONS, outcome


@task(name="ingest", task_run_name="ingest {number}", **OPTIONS)
def ingest(number: int, rows: Rows, store: StageStore) -> State[None]:
    """Stores a shard's texts, and apart from them the user's own columns."""
    if not store.has(INPUT, rows.input_key):
        store.write(INPUT, rows.input_key, rows.input_table())
    if store.has(PAIRS, rows.pairs_key):
        return outcome(computed=False)
    batch = rows.batch
    store.write(PAIRS, rows.pairs_key, number_pairs(batch.a, batch.b, batch.malformed))
    return outcome(computed=True)
