"""Computing the first shard while Prefect's server starts, and handing it to the flow."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

import pyarrow as pa

from pairlens.errors import TransientError
from pairlens.models.folder import Model
from pairlens.stages.recipes import shard_of, stages_of
from pairlens.storage.reading.input_file import InputFile
from pairlens.storage.workspace.shards import Rows, cut_shards
from pairlens.storage.workspace.store import StageStore, stage_keys

_current: ContextVar[HeadStart | None] = ContextVar("pairlens_head_start", default=None)


class HeadStart:
    """The first shard's tables, by cache key. Its tasks then only write them."""

    def __init__(self, source: InputFile, model: Model, store: StageStore, shard_rows: int) -> None:
        self._source, self._model, self._store, self._shard_rows = source, model, store, shard_rows
        self.tables: dict[str, pa.Table] = {}

    def compute(self) -> None:
        batch = next(cut_shards(self._source.batches(), self._shard_rows), None)
        if batch is None:
            return
        rows, stages = Rows(batch), stages_of(self._model)
        keys = stage_keys(rows.pairs_key, stages, self._model)
        if not self._store.has(stages[0].name, keys[stages[0].name]):
            shard = shard_of(self._model, rows.pairs_table())
            with suppress(TransientError):  # The stage's task has retries for that.
                self.tables = {keys[stage.name]: shard.table(stage.name) for stage in stages}

    @contextmanager
    def offered(self) -> Iterator[None]:
        """Flows that are called inside this block can take the tables."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


def precomputed() -> dict[str, pa.Table]:
    head_start = _current.get()
    return head_start.tables if head_start else {}
