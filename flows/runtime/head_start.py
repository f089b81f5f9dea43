"""Work that a command does while Prefect's server starts, and that its flow then records."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import Any

from pairlens.errors import TransientError
from pairlens.models.folder import Model
from pairlens.stages.recipes import stages_of
from pairlens.stages.stage import PAIRS, Shard
from pairlens.storage.reading.input_file import InputFile
from pairlens.storage.results.delivery import Delivery, run_of
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.manifest import ShardEntry, write_run
from pairlens.storage.workspace.shards import Rows, cut_shards
from pairlens.storage.workspace.store import INPUT, StageStore, stage_keys
from pairlens.storage.workspace.under_way import under_way

_current: ContextVar[HeadStart | None] = ContextVar("pairlens_head_start", default=None)


class HeadStart:
    """Makes the first shard's files. If that is all of the file, it also delivers the results.

    `made` has the keys of those files, which the flow's tasks report as their own work.
    """

    def __init__(self, source: InputFile, model: Model, workspace: Workspace) -> None:
        self._source, self._model, self._workspace = source, model, workspace
        self.made: set[str] = set()
        self.summary: dict[str, Any] | None = None

    def run(self, shard_rows: int, delivery: Delivery) -> None:
        source, model, store = self._source, self._model, StageStore(self._workspace.root)
        content, batches = (
            source.content(),
            list(islice(cut_shards(source.batches(), shard_rows), 2)),
        )
        if not batches:
            return
        rows, stages = Rows(batches[0], model), stages_of(model)
        keys = {INPUT: rows.input_key} | stage_keys(rows.pairs_key, stages, model)
        with under_way(self._workspace) as reserve:
            reserve(keys)
            if not store.has(INPUT, keys[INPUT]):
                store.write(INPUT, keys[INPUT], rows.input_table())
            if not store.has(PAIRS, keys[PAIRS]):
                store.write(PAIRS, keys[PAIRS], rows.pairs_table())
                self.made.add(keys[PAIRS])
            pairs = store.read(PAIRS, keys[PAIRS])
            shard = Shard(model, pairs, stages, lambda name: store.read(name, keys[name]))
            for stage in (stage for stage in stages if not store.has(stage.name, keys[stage.name])):
                try:
                    shard.tables[stage.name] = stage.compute(shard)
                except TransientError:  # The stage's task has retries for that.
                    return
                store.write(stage.name, keys[stage.name], shard.tables[stage.name])
                self.made.add(keys[stage.name])
            if len(batches) == 1:
                whole = [ShardEntry(0, len(batches[0].a), keys)]
                run = run_of(str(source.path), source, content, model, store, whole)
                source.check_unchanged()
                write_run(self._workspace, run)
                self.summary = delivery.deliver(run, len(self.made))

    @contextmanager
    def offered(self) -> Iterator[None]:
        """To the flow that is called inside this block."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


def made_ahead() -> set[str]:
    head_start = _current.get()
    return head_start.made if head_start else set()


def delivered_ahead() -> dict[str, Any] | None:
    head_start = _current.get()
    return head_start.summary if head_start else None
