"""Loading the model and computing the first shard while Prefect's server starts."""

from __future__ import annotations

from pairlens.models.folder import Model
from pairlens.models.trees import import_lightgbm_alone
from pairlens.stages.pairs import number_pairs
from pairlens.storage.reading.input_file import InputFile
from pairlens.storage.workspace.shards import Rows, cut_shards
from pairlens.storage.workspace.store import StageStore, stage_keys


def warm_up(source: InputFile, model: Model, store: StageStore, shard_rows: int) -> None:
    """If the first shard has yet to be encoded, its tasks will find their tables in memory."""
    from pairlens.stages.recipes import stages_of
    from pairlens.stages.shard import Shard, results
    from pairlens.tasks.stage import AHEAD

    batch = next(cut_shards(source.batches(), shard_rows), None)
    if batch is None:
        return
    keys = stage_keys(Rows(batch).pairs_key, stages_of(model), model)
    if not store.has("embed", keys["embed"]):
        import_lightgbm_alone()
        shard = Shard(model, number_pairs(batch.a, batch.b, batch.malformed))
        results(shard)
        AHEAD.update({keys[stage.name]: shard.table(stage.name) for stage in stages_of(model)})
