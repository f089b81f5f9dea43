"""Work that a command does while Prefect's server starts, and that its flow then records."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import islice
from threading import Thread
from typing import Any

import pyarrow as pa

from pairlens.errors import TransientError
from pairlens.models.folder import Model
from pairlens.stages.recipes import stages_of
from pairlens.stages.stage import PAIRS, Shard
from pairlens.storage.reading.input_file import InputFile
from pairlens.storage.results.delivery import Delivery, run_of
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.manifest import ShardEntry, write_run
from pairlens.storage.workspace.shards import Rows, cut_shards
from pairlens.storage.workspace.store import INPUT, Keys, StageStore, stage_keys
from pairlens.storage.workspace.under_way import Reserve

_current: ContextVar[HeadStart | None] = ContextVar("pairlens_head_start", default=None)


class HeadStart:
    """Delivers the results of a file of one shard. Of a larger one, a thread makes the first two.

    `made` has the keys of those files, which the flow's tasks report as their own work.
    """

    def __init__(self, source: InputFile, model: Model, workspace: Workspace) -> None:
        self._source, self._model, self._workspace = source, model, workspace
        self._store, self._thread = StageStore(workspace.root), Thread()
        self.made: set[str] = set()
        self.summary: dict[str, Any] | None = None

    def run(self, shard_rows: int, delivery: Delivery, reserve: Reserve) -> None:
        source, model, store = self._source, self._model, self._store
        content, batches = source.content(), islice(cut_shards(source.batches(), shard_rows), 2)
        shards = [Rows(batch, model) for batch in batches]
        keys = [stage_keys(rows.pairs_key, stages_of(model), model) for rows in shards]
        for own in keys:
            reserve(own)
        if len(shards) > 1:
            self._thread = Thread(target=self._make_quietly, args=(shards, keys), daemon=True)
            self._thread.start()
        if len(shards) != 1:
            return
        (rows,), own = shards, {INPUT: shards[0].input_key} | keys[0]
        reserve(own)
        if not store.has(INPUT, own[INPUT]):
            store.write(INPUT, own[INPUT], rows.input_table())
        if not store.has(PAIRS, own[PAIRS]):
            store.write(PAIRS, own[PAIRS], rows.pairs_table())
            self.made.add(own[PAIRS])
        with suppress(TransientError):  # The stage's task has retries for that.
            self._make(lambda: store.read(PAIRS, own[PAIRS]), own)
            whole = [ShardEntry(0, len(rows.batch.a), own)]
            run = run_of(str(source.path), source, content, model, store, whole)
            source.check_unchanged()
            write_run(self._workspace, run)
            self.summary = delivery.deliver(run, len(self.made))

    def _make(self, pairs: Callable[[], pa.Table], keys: Keys) -> None:
        store, stages = self._store, stages_of(self._model)
        if missing := [stage for stage in stages if not store.has(stage.name, keys[stage.name])]:
            shard = Shard(self._model, pairs(), stages, lambda name: store.read(name, keys[name]))
            for stage in missing:
                shard.tables[stage.name] = table = stage.compute(shard)
                store.write(stage.name, keys[stage.name], table)
                self.made.add(keys[stage.name])

    def _make_quietly(self, shards: list[Rows], keys: list[Keys]) -> None:
        with suppress(Exception):  # The stage's task meets the same fault, and reports it.
            for rows, own in zip(shards, keys, strict=True):
                self._make(rows.pairs_table, own)

    def wait(self) -> None:
        if self._thread.is_alive():
            self._thread.join()

    @contextmanager
    def offered(self) -> Iterator[None]:
        """To the flow that is called inside this block."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


def made_ahead(wait: bool = False) -> set[str]:
    head_start = _current.get()
    if head_start and wait:
        head_start.wait()
    return head_start.made if head_start else set()


def delivered_ahead() -> dict[str, Any] | None:
    head_start = _current.get()
    return head_start.summary if head_start else None
