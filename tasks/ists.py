"""The task that turns a shard of SemEval's lines into numbered pairs with their domain."""

from __future__ import annotations

import pyarrow as pa

from pairlens.papers.fbk.lines import Lines, pair_table
from pairlens.stages.stage import PAIRS
from pairlens.storage.inputs import Rows
from pairlens.storage.keys import Keys, key_of
from pairlens.storage.reading import Batch
from pairlens.storage.store import INPUT, StageStore
from pairlens.storage.under_way import Claim
from pairlens.tasks.training import run_step


def ingest_lines(lines: Lines, at: slice, store: StageStore, claim: Claim) -> Keys:
    """Stores these lines. Later keys build on theirs, so they hold the domain and the track."""
    a, b = lines.a[at], lines.b[at]
    setting = pa.table({"domain": [lines.domain] * len(a), "chunked": [lines.chunked] * len(a)})
    rows = Rows(Batch(setting, [*a], [*b], [None] * len(a), [False] * len(a)))
    keys = {INPUT: rows.input_key, PAIRS: key_of(rows.pairs_key, lines.chunked, lines.domain)}

    def write() -> None:
        store.write(INPUT, keys[INPUT], rows.input_table())
        store.write(PAIRS, keys[PAIRS], pair_table(a, b, lines.chunked, lines.domain))

    claim(keys)
    if not all(store.has(name, key) for name, key in keys.items()):
        run_step("ingest", write)
    return keys
