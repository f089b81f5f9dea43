"""A shard: its pairs, the tables made so far, and what is too large to store."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

import pyarrow as pa

from pairlens.models.folder import Model
from pairlens.stages.stage import PAIRS

T = TypeVar("T")


class Shard:
    """`fetch` gives an upstream table. Without it, tables are computed here, in memory."""

    def __init__(
        self, model: Model, pairs: pa.Table, fetch: Callable[[str], pa.Table] | None = None
    ) -> None:
        self.model, self.pairs, self._fetch = model, pairs, fetch
        self.tables: dict[str, pa.Table] = {PAIRS: pairs}
        self.private: dict[Callable[[Shard], Any], Any] = {}

    def table(self, name: str) -> pa.Table:
        if name not in self.tables:
            self.tables[name] = self._fetch(name) if self._fetch else self._compute(name)
        return self.tables[name]

    def get(self, make: Callable[[Shard], T]) -> T:
        """What `make` makes of this shard, such as token vectors: made once, and never stored."""
        if make not in self.private:
            self.private[make] = make(self)
        return cast(T, self.private[make])

    def _compute(self, name: str) -> pa.Table:
        from pairlens.stages.recipes import stages_of

        return next(stage for stage in stages_of(self.model) if stage.name == name).compute(self)


def results(shard: Shard) -> pa.Table:
    """The result columns of each input row, after `row` and `pair`."""
    from pairlens.stages.recipes import stages_of

    columns: dict[str, pa.ChunkedArray] = {}
    for stage in stages_of(shard.model):
        if stage.gives == "results":
            table = shard.table(stage.name)
            columns |= dict(zip(table.column_names, table.columns, strict=True))
    return pa.table(columns)
