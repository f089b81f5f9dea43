"""A finished run's results, read back from the workspace."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

import pyarrow as pa

from pairlens.jobs.runner import Part, Results, Source
from pairlens.models.folder import Model
from pairlens.stages.recipes import stages_of
from pairlens.stages.stage import PAIRS, Shard
from pairlens.storage.workspace.manifest import Run
from pairlens.storage.workspace.store import StageStore


def stored_shard(store: StageStore, keys: Mapping[str, str], model: Model) -> Shard:
    """A shard whose tables are read as they are needed."""

    def fetch(name: str) -> pa.Table:
        return store.read(name, keys[name])

    return Shard(model, fetch(PAIRS), stages_of(model), fetch)


def stored_results(source: Source, model: Model, store: StageStore, run: Run) -> Results:
    parts = [
        Part(shard.offset, shard.rows, partial(stored_shard, store, shard.keys, model))
        for shard in run.shards
    ]
    return Results(source, model, parts)
