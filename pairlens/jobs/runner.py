"""How a job has its stages computed, and how it reads their results."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol, TypeVar

import pyarrow as pa

from pairlens.jobs.second_opinion import judged_in_memory, opener
from pairlens.models.folder import SIX_LAYERS, Model
from pairlens.options import SHARD_ROWS, WithModel
from pairlens.recipes import find_checker, find_scorer, result_schema, router_of, stages_of
from pairlens.records import DIAGNOSIS
from pairlens.stages import judge
from pairlens.stages.failures import computed_shard
from pairlens.stages.pairs import number_pairs, shard_cuts
from pairlens.stages.stage import Shard, Stage
from pairlens.storage.reading import Batch, Layout, PairFile
from pairlens.storage.reading.input_file import InputFile
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.shards import Rows, cut_shards, shards_at_once
from pairlens.storage.writing import with_results

T = TypeVar("T")
Source = PairFile | InputFile


@dataclass(frozen=True)
class Part:
    """A shard of `rows` rows, after `offset` others. It is in memory only while it is open."""

    offset: int
    rows: int
    open: Callable[[], Shard]


def model_for(options: WithModel) -> Model:
    """The model that the options name, if it can do their job."""
    find = find_checker if options.checks else find_scorer
    model = find(options.model, Workspace.locate(options.workspace).models)
    settings = (options.settings if options.checks else {}) | (
        {"english_only": True} if options.english_only else {}
    )
    return model.with_settings({**model.settings, **settings})


def grading_model(options: WithModel) -> Model:
    """`fast`, the default, stands for `six-layers`: the shipped grader is fitted on that."""
    return model_for(replace(options, model=SIX_LAYERS) if options.model == "fast" else options)


def public_columns(results: pa.Table, model: Model, layout: Layout | None = None) -> pa.Table:
    """The result columns that users see, in the order that the stages declare."""
    has_both = layout and layout.references
    has_lists = (
        layout and layout.has_references and (has_both or layout.against in (None, "reference"))
    )
    hidden = {*(() if has_lists else ["reference_index"]), *(() if has_both else DIAGNOSIS)}
    return results.select([name for name in result_schema(model).names if name not in hidden])


def _in_threads(work: Callable[[Any], T], items: Sequence[Any]) -> Iterator[T]:
    """A few at a time, so that memory does not grow with the items."""
    with ThreadPoolExecutor(step := shards_at_once()) as pool:
        for start in range(0, len(items), 2 * step):
            yield from pool.map(work, items[start : start + 2 * step])


@dataclass(frozen=True)
class Results:
    """What a model makes of the rows of a table or a file. `judge` has the counts of any judge."""

    source: Source
    model: Model
    parts: Sequence[Part]
    judge: dict[str, Any] | None = None

    def __len__(self) -> int:
        return sum(part.rows for part in self.parts)

    def map(self, read: Callable[[Shard], T]) -> Iterator[T]:
        """What `read` gives for each shard, in order."""
        return _in_threads(lambda part: read(part.open()), self.parts)

    def columns(self, *names: str) -> pa.Table:
        """Those of these result columns that the model gives, for all rows."""
        tables = self.map(lambda shard: _among(shard.results(), names))
        return pa.concat_tables(
            [*tables] or [_among(result_schema(self.model).empty_table(), names)]
        )

    def rows(
        self, wanted: Sequence[int], read: Callable[[Shard, list[int]], list[dict[str, Any]]]
    ) -> list[dict[str, Any]]:
        """These rows (from 0), each with its `row_no`. `read` gives rows of a shard by number."""
        found: dict[int, dict[str, Any]] = {}
        for part in self.parts:
            if inside := [at for at in wanted if 0 <= at - part.offset < part.rows]:
                rows = read(part.open(), [at - part.offset for at in inside])
                found |= {
                    at: {"row_no": at + 1} | row for at, row in zip(inside, rows, strict=True)
                }
        return [found[at] for at in wanted if at in found]

    def tables(self) -> Iterator[pa.Table]:
        """Every input row with its results, a shard at a time. There is at least one table."""
        return (table for table, _ in self.tables_and_results())

    def tables_and_results(self) -> Iterator[tuple[pa.Table, pa.Table]]:
        """Each of `tables`, with all its result columns, even those that only SQL shows."""
        batches, waiting = self.source.batches(), self.source.schema.empty_table()
        computed = (
            self.map(Shard.results) if self.parts else [result_schema(self.model).empty_table()]
        )
        done = 0
        for results in computed:
            done += len(results)
            # After the last shard this reads to the end, which checks that the file is unchanged.
            while (len(waiting) < len(results) or done == len(self)) and (
                more := next(batches, None)
            ):
                waiting = pa.concat_tables([waiting, more.input]) if len(waiting) else more.input
            public = public_columns(results, self.model, self.source.layout)
            yield with_results(waiting[: len(results)], public), results
            waiting = waiting[len(results) :]


def _among(table: pa.Table, names: Sequence[str]) -> pa.Table:
    return table.select([name for name in names if name in table.column_names])


def with_further(model: Model, further: Sequence[Stage]) -> list[Stage]:
    """The model's stages, and then those of `further` that it lacks."""
    return list({stage.name: stage for stage in (*stages_of(model), *further)}.values())


class Runner(Protocol):
    """Computes a model's stages: `InMemory` for Python, and as cached tasks in a flow."""

    model: Model

    def results(self, sources: Sequence[Any], further: Sequence[Stage] = ()) -> list[Results]:
        """For users' rows. `further` stages are computed after the model's own."""

    def score(self, table: pa.Table, raw: bool) -> list[pa.Table]:
        """The result columns, in parts, for pairs `a` and `b` that a job has put together."""

    def compute(self, stages: Sequence[Stage], pairs: Sequence[pa.Table]) -> Iterable[Shard]:
        """A shard for each of these `pairs` tables."""

    def step(self, name: str, work: Callable[[], T]) -> T:
        """Runs a piece of work that is no stage."""


class InMemory:
    """Caches nothing. A part of its results is computed whenever it is opened.

    With a judge all parts are computed at once, since the least sure rows may be in any.
    """

    def __init__(self, model: Model) -> None:
        self.model = model

    def results(self, sources: Sequence[Source], further: Sequence[Stage] = ()) -> list[Results]:
        stages, found = with_further(self.model, further), []
        for source in sources:
            parts, offset = [], 0
            for batch in cut_shards(source.batches(), SHARD_ROWS):
                parts.append(Part(offset, len(batch.a), partial(self._shard, batch, stages)))
                offset += len(batch.a)
            figures = None
            if judge.stages_for(self.model):
                computed = _in_threads(lambda part: part.open(), parts)
                shards, figures = judged_in_memory(self.model, computed)
                parts = [replace(p, open=opener(s)) for p, s in zip(parts, shards, strict=True)]
            found.append(Results(source, self.model, parts, figures))
        return found

    def _shard(self, batch: Batch, stages: Sequence[Stage]) -> Shard:
        return computed_shard(self.model, Rows(batch, self.model).pairs_table(), stages)

    def score(self, table: pa.Table, raw: bool) -> list[pa.Table]:
        def results(pairs: pa.Table) -> pa.Table:
            return computed_shard(self.model, pairs, stages_of(self.model)).results()

        return list(_in_threads(results, pairs_to_score(table, raw, self.model)))

    def compute(self, stages: Sequence[Stage], pairs: Sequence[pa.Table]) -> Iterable[Shard]:
        return (computed_shard(self.model, table, stages) for table in pairs)

    def step(self, name: str, work: Callable[[], T]) -> T:
        return work()


def pairs_to_score(table: pa.Table, raw: bool, model: Model) -> list[pa.Table]:
    """The `pairs` tables for `Runner.score`. Texts that cannot be read here are exact copies."""
    a, b = table["a"].to_pylist(), table["b"].to_pylist()
    router = replace(router_of(model), refuses=False)
    return [number_pairs(a[rows], b[rows], router, raw=raw) for rows in shard_cuts(a, b)]
