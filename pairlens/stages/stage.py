"""A stage, and the shard of pairs that it works on.

In every table, `row`, `pair` and `text` count from 0 within a shard. Sides are the user's A and B,
and offsets are `[start, end)` in code points of the text as the user gave it.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any, Literal, NamedTuple, TypeVar, cast

import numpy as np
import pyarrow as pa

from pairlens.cancelling import stop_if_cancelled
from pairlens.models.folder import Model
from pairlens.ragged import Array
from pairlens.stages import slices

T = TypeVar("T")

PAIRS = "pairs"
# The columns that tie a table of results to its shard. Users never see them.
INDEX_COLUMNS = ("row", "pair")
INDEX = pa.int32()
SPANS = pa.list_(pa.list_(INDEX))
STRINGS = pa.list_(pa.string())


@dataclass(frozen=True)
class Stage:
    """One step from a shard's tables to a new table. Its task, columns and views derive from this.

    `needs` names the tables that it reads, `parts` the model files, and `settings` the options.
    With `version` they decide its cache key, so raise `version` whenever the same input gives
    another output.

    `gives` says how the table is published:
    - "results": a `row` column and result columns, for each input row in order. They appear in
      output files, SQL and Python, except that those in `sql_only` appear in SQL alone.
    - "features": a `pair` column and a float column for each feature, in the view `features`.
      Only such a table may go without a `schema`.
    - "detail": in whichever views have a template that names the stage.

    A stage that `holds_gil` is mostly Python. Threads take turns at consecutive ones, so that one
    shard is ready for a network, which uses the other cores, while the next is being prepared.
    """

    name: str
    version: int
    run: Callable[[Shard], pa.Table]
    needs: tuple[str, ...] = (PAIRS,)
    parts: tuple[str, ...] = ()
    gives: Literal["detail", "features", "results"] = "detail"
    schema: pa.Schema | None = None
    sql_only: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    holds_gil: bool = False

    @property
    def public(self) -> list[pa.Field]:
        """The result columns that this stage adds."""
        if self.gives != "results":
            return []
        if self.schema is None:
            raise TypeError(f"The stage {self.name} gives results, so it needs a schema.")
        return [field for field in self.schema if field.name not in INDEX_COLUMNS + self.sql_only]

    def compute(self, shard: Shard) -> pa.Table:
        if shard.routes:
            tables = [self.compute(own.shard) for own in shard.routes]
            for own, table in zip(shard.routes, tables, strict=True):
                own.shard.tables[self.name] = table
            return slices.merged(tables, [own.numbers for own in shard.routes])
        if self.name in shard.sliced:
            return shard.sliced[self.name]
        with shard.reading() as read:
            table = self.run(shard)
        if undeclared := read - {PAIRS, *self.needs}:
            raise LookupError(
                f"The stage {self.name} reads {', '.join(sorted(undeclared))}. "
                "Add that to its `needs`, or its cache key would miss a change."
            )
        shard.model.warn_of_changes(self.parts)
        if self.schema is None:
            return table
        return table_of(dict(zip(table.column_names, table.columns, strict=True)), self.schema)


def table_of(columns: Mapping[str, Any], schema: pa.Schema) -> pa.Table:
    """Arrow would drop a column that the schema lacks, in silence."""
    if differing := {*columns} ^ {*schema.names}:
        raise TypeError(f"The columns and the schema differ in {', '.join(sorted(differing))}.")
    return pa.table(dict(columns), schema=schema)


class Routed(NamedTuple):
    """The rows of a shard that take one route, as a shard, and their `numbers` in the whole."""

    shard: Shard
    numbers: slices.Numbers


class Shard:
    """Some pairs, the tables made of them so far, and unstored values such as token vectors.

    A table that is not yet here is loaded by `fetch`, or without that computed by its stage.
    """

    def __init__(
        self,
        model: Model,
        pairs: pa.Table,
        stages: Iterable[Stage] = (),
        fetch: Callable[[str], pa.Table] | None = None,
    ) -> None:
        self.model, self.pairs, self._fetch = model, pairs, fetch
        self.stages = {stage.name: stage for stage in stages}
        self.tables: dict[str, pa.Table] = {PAIRS: pairs}
        self._made: dict[Callable[[Shard], Any], tuple[Any, set[str]]] = {}
        self._read: set[str] = set()

    def table(self, name: str) -> pa.Table:
        self._read.add(name)
        if name not in self.tables:
            stop_if_cancelled()
            fetch = self._fetch
            self.tables[name] = fetch(name) if fetch else self.stages[name].compute(self)
        return self.tables[name]

    @cached_property
    def routes(self) -> list[Routed]:
        """Its English rows and its other rows, if there are any others. Stages run on each."""
        is_foreign = self.pairs["multilingual"].to_numpy()
        if self.model.is_multilingual or not is_foreign.any():
            return []
        models = (self.model.multilingual if own else self.model for own in np.unique(is_foreign))
        return [self._routed(model, is_foreign == model.is_multilingual) for model in models]

    def _routed(self, model: Model, chosen: Array) -> Routed:
        pairs, numbers = slices.selected(self.pairs, chosen)
        whole = weakref.proxy(self)  # A cycle would keep the vectors until the collector runs.

        def fetch(name: str) -> pa.Table:
            return slices.part_of(whole.table(name), numbers)

        return Routed(Shard(model, pairs, self.stages.values(), fetch), numbers)

    def by_route(self) -> list[Routed]:
        """As `routes`, but an English shard is its own one."""
        return self.routes or [
            Routed(self, slices.selected(self.pairs, np.ones(len(self.pairs), bool))[1])
        ]

    @cached_property
    def sliced(self) -> dict[str, pa.Table]:
        """If the shard is too large to hold at once: the tables that come before its `score`."""
        names = [*takewhile(lambda name: name != "score", self.stages)]
        cuts = slices.slices_of(self.pairs) if "score" in self.stages else []
        made, texts = [], []
        for cut in cuts:
            pairs, own = slices.renumbered(self.pairs[cut])
            part = Shard(self.model, pairs, [self.stages[name] for name in names])
            made.append({name: part.table(name) for name in names})
            texts.append(own)
        return {n: slices.joined([own[n] for own in made], cuts, texts) for n in names if cuts}

    def get(self, make: Callable[[Shard], T]) -> T:
        """What `make` makes of this shard, such as token vectors: made once, and never stored."""
        if make not in self._made:
            with self.reading() as read:
                self._made[make] = make(self), read
        value, read = self._made[make]
        self._read |= read
        return cast(T, value)

    def forget(self, make: Callable[[Shard], Any]) -> None:
        self._made.pop(make, None)

    @contextmanager
    def reading(self) -> Iterator[set[str]]:
        """Collects the names of the tables that are read inside the block."""
        outer, self._read = self._read, set()
        try:
            yield self._read
        finally:
            self._read = outer

    def results(self) -> pa.Table:
        """All columns of the stages that give results. A later stage overrides an earlier."""
        columns: dict[str, pa.ChunkedArray] = {}
        for stage in self.stages.values():
            if stage.gives == "results":
                table = self.table(stage.name)
                columns |= dict(zip(table.column_names, table.columns, strict=True))
        return pa.table(columns)
