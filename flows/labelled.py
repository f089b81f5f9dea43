"""From labelled files to the rows that can be learnt from or judged. Call it inside a flow."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pairlens.errors import InputError
from pairlens.flows.staging import compute_run, publish_run
from pairlens.flows.workers import Workers
from pairlens.models.folder import Model
from pairlens.ragged import Array
from pairlens.storage.labelled import Labelled
from pairlens.storage.manifest import Run
from pairlens.storage.results import shard_features
from pairlens.storage.store import StageStore
from pairlens.storage.under_way import under_way
from pairlens.storage.workspace import Workspace


@dataclass(frozen=True)
class Staged:
    """`columns` are the features of the `rows` that are ok and labelled."""

    runs: list[Run]
    rows: Array
    columns: dict[str, Array]
    notes: list[str]
    computed: int


def stage_labelled(given: Labelled, model: Model, place: Workspace, workers: Workers) -> Staged:
    store = StageStore(place.root)
    with under_way(place):
        staged = [compute_run(source, model, place, workers=workers) for source in given.sources]
        for source in given.sources:
            source.check_unchanged()
        for run, _ in staged:
            publish_run(place, run)
    parts = [shard_features(store, run, shard) for run, _ in staged for shard in run.shards]
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    blank = np.isnan(given.gold)
    unscored = np.isnan(columns["similarity"]) & ~blank
    rows = np.flatnonzero(~(blank | unscored))
    if len(set(given.gold[rows])) < 2:
        raise InputError(
            "The rows that can be scored do not have two different labels. "
            "`pairlens score` shows each row's status."
        )
    notes = [
        f"Left out, {why}: {given.named(np.flatnonzero(which).tolist())}."
        for why, which in (("without a label", blank), ("with a status other than ok", unscored))
        if which.any()
    ]
    if far := given.outliers():
        notes.append(f"Check these labels, which lie far from the rest: {given.named(far, True)}.")
    kept = {name: values[rows] for name, values in columns.items()}
    return Staged([run for run, _ in staged], rows, kept, notes, sum(n for _, n in staged))
