"""The tasks that turn a shard of a user's rows, or of SemEval's lines, into numbered pairs."""

from __future__ import annotations

import pyarrow as pa
from prefect import State, task

from pairlens.papers.fbk.lines import Lines, pair_table
from pairlens.stages.stage import PAIRS
from pairlens.storage.reading import Batch
from pairlens.storage.workspace.shards import Rows
from pairlens.storage.workspace.store import INPUT, Keys, StageStore, key_of, key_with_errors
from pairlens.storage.workspace.under_way import Reserve
from pairlens.tasks.stage import OPTIONS, outcome, run_step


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


def ingest_lines(lines: Lines, at: slice, store: StageStore, reserve: Reserve) -> Keys:
    """Stores these lines. Later keys build on theirs, so they hold the domain and the track."""
    a, b = lines.a[at], lines.b[at]
    setting = pa.table({"domain": [lines.domain] * len(a), "chunked": [lines.chunked] * len(a)})
    rows = Rows(Batch(setting, [*a], [*b], [None] * len(a), [False] * len(a)))
    keys = {INPUT: rows.input_key, PAIRS: key_of(rows.pairs_key, lines.chunked, lines.domain)}

    def write() -> None:
        store.write(INPUT, keys[INPUT], rows.input_table())
        store.write(PAIRS, keys[PAIRS], pair_table(a, b, lines.chunked, lines.domain))

    reserve(keys)
    if not all(store.has(name, key) for name, key in keys.items()):
        run_step("ingest", write)
    return keys
