"""A run's rows as a page shows them: with the user's other columns, and reasons for each score."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from pairlens.models.folder import Model
from pairlens.models.reasons import reasons
from pairlens.stages import schemas
from pairlens.storage.manifest import Run
from pairlens.storage.results import rows_at, shard_features, shard_results
from pairlens.storage.store import INPUT, StageStore

_OVERVIEW = ("similarity", "status", "flags")


def overview(store: StageStore, run: Run) -> pa.Table:
    tables = [shard_results(store, run, shard, _OVERVIEW) for shard in run.shards]
    return pa.concat_tables(tables or [schemas.SCORE.empty_table().select(_OVERVIEW)])


def page_rows(
    store: StageStore, run: Run, model: Model, wanted: Sequence[int]
) -> Iterator[dict[str, Any]]:
    """These rows (from 0), read as they are needed. They come shard by shard, and else in order."""
    texts = run.reading["a"], run.reading["b"]
    for shard in run.shards:
        inside = [at - shard.offset for at in wanted if 0 <= at - shard.offset < shard.rows]
        if not inside:
            continue
        features = {n: values[inside] for n, values in shard_features(store, run, shard).items()}
        own = store.read(INPUT, shard.keys[INPUT])["input"].take(inside).to_pylist()
        rows = rows_at(store, run, [shard.offset + at for at in inside])
        for row, why, columns in zip(rows, reasons(model, features), own, strict=True):
            others = {name: v for name, v in json.loads(columns).items() if name not in texts}
            yield row | {"reasons": why, "columns": others}
