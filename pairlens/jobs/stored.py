"""A finished run's results, read back from the workspace."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

import pyarrow as pa

from pairlens.jobs.runner import Part, Results, Source
from pairlens.models.folder import Model
from pairlens.recipes import stages_of
from pairlens.stages import judge
from pairlens.stages.stage import PAIRS, Shard, Stage
from pairlens.storage.workspace.manifest import Run
from pairlens.storage.workspace.store import StageStore


def stored_shard(
    store: StageStore, keys: Mapping[str, str], model: Model, stages: Sequence[Stage] = ()
) -> Shard:
    """A shard whose tables are read as they are needed."""

    def fetch(name: str) -> pa.Table:
        return store.read(name, keys[name])

    return Shard(model, fetch(PAIRS), stages or stages_of(model), fetch)


def stored_results(
    source: Source, model: Model, store: StageStore, run: Run, stages: Sequence[Stage] = ()
) -> Results:
    stages = (*(stages or stages_of(model)), *judge.stages_for(model))
    parts = [
        Part(shard.offset, shard.rows, partial(stored_shard, store, shard.keys, model, stages))
        for shard in run.shards
    ]
    return Results(source, model, parts)
