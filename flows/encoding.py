"""A list's sentence vectors, through the cached `embed` stage. Call it inside a flow."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from pairlens.flows.progress import report
from pairlens.matching.candidates import Encoded, first_rows
from pairlens.models.folder import Model
from pairlens.stages import embed as embed_stage
from pairlens.stages.pairs import SHARD_ROWS
from pairlens.storage.inputs import Rows
from pairlens.storage.keys import stage_keys
from pairlens.storage.reading import Batch
from pairlens.storage.reading.text_list import TextList
from pairlens.storage.sharding import cut_shards
from pairlens.storage.store import INPUT, StageStore
from pairlens.storage.under_way import Claim
from pairlens.tasks.embed import embed
from pairlens.tasks.ingest import ingest
from pairlens.tasks.stage import OpenShard, ShardJob, computes
from pairlens.text.screening import screen


def encode(
    given: TextList, model: Model, store: StageStore, claim: Claim
) -> tuple[Encoded, dict[str, list[int]]]:
    """The usable rows, and by status the numbers (from 1) of the others."""
    by_status: dict[str, list[int]] = {}
    for at, text in enumerate(given.texts):
        by_status.setdefault("malformed" if text is None else screen(text, text), []).append(at)
    first = first_rows(given.texts, by_status.pop("ok", []))
    distinct = list(dict.fromkeys(first.values()))
    # A text that is paired with itself is encoded once, and nothing more is asked of the pair.
    texts, count = [given.texts[at] for at in distinct], len(distinct)
    whole = Batch(pa.table({"row": distinct}), texts, [*texts], [None] * count, [False] * count)
    vectors: list[np.ndarray] = []
    for number, batch in enumerate(cut_shards([whole], 2 * SHARD_ROWS), 1):
        report("Encoding", sum(map(len, vectors)), count)
        rows = Rows(batch)
        keys = stage_keys(rows.pairs_key, [embed_stage.STAGE], model)
        claim(keys | {INPUT: rows.input_key})
        computes(ingest, number, rows, store)
        computes(embed, OpenShard(ShardJob(number, keys, store, model)), "embed")
        flat = store.read("embed", keys["embed"])["vector"].combine_chunks().flatten()
        vectors.append(flat.to_numpy().reshape(len(batch.a), -1))
    left_out = {status: [at + 1 for at in rows] for status, rows in by_status.items()}
    return Encoded(first, distinct, np.concatenate(vectors or [np.empty((0, 1))])), left_out
