"""Work that a command does while Prefect's server starts, and that its flow then records."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import Future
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
from pairlens.storage.workspace.shards import Rows, cut_shards, shards_at_once
from pairlens.storage.workspace.store import INPUT, Keys, StageStore, stage_keys
from pairlens.storage.workspace.under_way import Reserve

_current: ContextVar[HeadStart | None] = ContextVar("pairlens_head_start", default=None)


class HeadStart:
    """Delivers the results of a file of one shard. Of a larger one, threads make the first two.

    `made` has, by a shard's pairs key, the keys of the files that were made for it. The flow's
    tasks report those as their own work.
    """

    def __init__(self, source: InputFile, model: Model, workspace: Workspace) -> None:
        self._source, self._model, self._workspace = source, model, workspace
        self._store, self._threads = StageStore(workspace.root), list[Thread]()
        self.made: dict[str, Future[set[str]]] = {}
        self.ingested: set[str] = set()
        self.summary: dict[str, Any] | None = None

    def run(self, shard_rows: int, delivery: Delivery, reserve: Reserve) -> None:
        source, model, store = self._source, self._model, self._store
        content, batches = source.content(), islice(cut_shards(source.batches(), shard_rows), 2)
        shards = [Rows(batch, model) for batch in batches]
        keys = [stage_keys(rows.pairs_key, stages_of(model), model) for rows in shards]
        for own in keys:
            reserve(own)
        if len(shards) > 1:
            for rows, own in islice(zip(shards, keys, strict=True), shards_at_once()):
                if own[PAIRS] not in self.made:
                    self.made[own[PAIRS]] = done = Future[set[str]]()
                    thread = Thread(target=self._make_quietly, args=(rows, own, done), daemon=True)
                    thread.start()
                    self._threads.append(thread)
        if len(shards) != 1:
            return
        (rows,), own = shards, {INPUT: shards[0].input_key} | keys[0]
        reserve(own)
        if not store.has(INPUT, own[INPUT]):
            store.write(INPUT, own[INPUT], rows.input_table())
        if not store.has(PAIRS, own[PAIRS]):
            store.write(PAIRS, own[PAIRS], rows.pairs_table())
            self.ingested.add(own[PAIRS])
        made: set[str] = set()
        self.made[own[PAIRS]] = done = Future[set[str]]()
        done.set_result(made)
        with suppress(TransientError):  # The stage's task has retries for that.
            self._make(lambda: store.read(PAIRS, own[PAIRS]), own, made)
            whole = [ShardEntry(0, len(rows.batch.a), own)]
            run = run_of(str(source.path), source, content, model, store, whole)
            source.check_unchanged()
            write_run(self._workspace, run)
            self.summary = delivery.deliver(run, len(self.ingested) + len(made))

    def _make(self, pairs: Callable[[], pa.Table], keys: Keys, made: set[str]) -> None:
        store, stages = self._store, stages_of(self._model)
        if missing := [stage for stage in stages if not store.has(stage.name, keys[stage.name])]:
            shard = Shard(self._model, pairs(), stages, lambda name: store.read(name, keys[name]))
            for stage in missing:
                shard.tables[stage.name] = table = stage.compute(shard)
                store.write(stage.name, keys[stage.name], table)
                made.add(keys[stage.name])

    def _make_quietly(self, rows: Rows, keys: Keys, done: Future[set[str]]) -> None:
        made: set[str] = set()
        try:
            with suppress(Exception):  # The stage's task meets the same fault, and reports it.
                self._make(rows.pairs_table, keys, made)
        finally:
            done.set_result(made)

    def wait(self) -> None:
        for thread in self._threads:
            thread.join()

    @contextmanager
    def offered(self) -> Iterator[None]:
        """To the flow that is called inside this block."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


def claim_ingested(pairs_key: str) -> bool:
    """Whether this pairs file was made ahead. Only the first shard that has it counts it."""
    ingested = head_start.ingested if (head_start := _current.get()) else set()
    found = pairs_key in ingested
    ingested.discard(pairs_key)
    return found


def claim_stages(pairs_key: str) -> Future[set[str]] | None:
    """The keys of the shard's stage files that are made ahead, likewise for the first to ask."""
    head_start = _current.get()
    return head_start.made.pop(pairs_key, None) if head_start else None


def delivered_ahead() -> dict[str, Any] | None:
    head_start = _current.get()
    return head_start.summary if head_start else None
