"""Loading the model while Prefect's server starts."""

from __future__ import annotations

from pairlens.models.folder import Model
from pairlens.stages.pairs import number_pairs
from pairlens.storage.inputs import Rows
from pairlens.storage.keys import stage_keys
from pairlens.storage.sharding import cut_shards
from pairlens.storage.source import Source
from pairlens.storage.store import StageStore

_PAIR = (["A red bus left at noon"], ["The bus did not leave"])


def warm_up(source: Source, model: Model, store: StageStore, shard_rows: int) -> None:
    """Runs one pair through the stages, if the file's first shard has yet to be encoded."""
    from pairlens.stages.recipes import stages_of
    from pairlens.stages.shard import Shard, results

    batch = next(cut_shards(source.batches(), shard_rows), None)
    if batch is None or not any(a and b for a, b in zip(batch.a, batch.b, strict=True)):
        return
    keys = stage_keys(Rows(batch).pairs_key, stages_of(model), model)
    if not store.has("embed", keys["embed"]):
        results(Shard(model, number_pairs(*_PAIR)))
