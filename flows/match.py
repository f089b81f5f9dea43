"""The flow `match-lists`: the duplicates in one list, or the best matches between two."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
from prefect import flow

from pairlens.flows.runtime.progress import report
from pairlens.flows.runtime.staging import compute_shards, publish_run
from pairlens.flows.runtime.workers import Workers
from pairlens.jobs.match import Matches
from pairlens.jobs.pairing import Lists, Settings
from pairlens.models.folder import Model, find_scorer
from pairlens.pages.matches import matches_page
from pairlens.stages import pairs
from pairlens.stages.recipes import stages_of
from pairlens.stages.stage import PAIRS, Shard, Stage
from pairlens.storage.locations import locate
from pairlens.storage.reading import Batch
from pairlens.storage.reading.input_file import read_options
from pairlens.storage.reading.text_list import read_lists
from pairlens.storage.results import stored_shard
from pairlens.storage.results.delivery import run_of
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.manifest import ShardEntry
from pairlens.storage.workspace.shards import Rows
from pairlens.storage.workspace.store import INPUT, StageStore, key_of, stage_keys
from pairlens.storage.workspace.under_way import Reserve, under_way
from pairlens.storage.writing import is_page, write_page, write_results, write_stream
from pairlens.storage.writing.output import STANDARD_OUTPUT
from pairlens.tasks.stage import run_step


@flow(name="match-lists", persist_result=False)
def match_lists(
    paths: list[str],
    out: str,
    format: str,
    writes: str,
    settings: dict[str, Any],
    reading: dict[str, Any],
    also: list[str],
    id_b: str | None,
    guard_formulas: bool,
    model: str,
    workspace: str,
    workers: int | None,
    dask: str | None,
) -> dict[str, Any]:
    """Scores each item with its nearest neighbours. It `writes` "pairs", "rows" or "kept" rows."""
    lists = read_lists(paths, read_options(**reading), also, id_b)
    place, asked = Workspace.locate(workspace).create(), Settings(**settings)
    with under_way(place) as reserve:
        runner = _Cached(find_scorer(model, place.models), place, Workers(workers, dask), reserve)
        matches = Matches(
            Lists.prepared(lists, runner, asked.raw), runner, asked, writes != "pairs"
        )
        content = key_of([shard.keys for shard in runner.scored])
        named = str(locate(paths[0])), {"a": "a", "b": "b"}, content
        publish_run(place, run := run_of(*named, runner.model, runner.store, runner.scored))
    report("Writing")
    if out != STANDARD_OUTPUT and is_page(locate(out)):
        run_step("write page", write_page, locate(out), matches_page(matches))
    else:
        found = matches.duplicates
        rows = [found.table(writes == "kept") if found and writes != "pairs" else matches.table()]
        if out == STANDARD_OUTPUT:
            write_stream(sys.stdout.buffer, rows, format, guard_formulas)
        else:
            run_step(
                "write_output", write_results, locate(out), rows, guard_formulas=guard_formulas
            )
    return {"run_id": run.run_id, "out": out, **matches.summary()}


class _Cached:
    """Computes stages as tasks. `scored` are the shards of the run that is published."""

    def __init__(self, model: Model, place: Workspace, workers: Workers, reserve: Reserve) -> None:
        self.model, self.store = model, StageStore(place.root)
        self._place, self._workers, self._reserve = place, workers.check(), reserve
        self.scored: list[ShardEntry] = []

    def _computed(
        self, stages: Sequence[Stage], tables: Sequence[pa.Table], workers: Workers
    ) -> list[ShardEntry]:
        shards, offset = [], 0
        for table in tables:
            key = key_of(PAIRS, pairs.VERSION, table.to_pydict())
            self._reserve(keys := stage_keys(key, stages, self.model))
            if not self.store.has(PAIRS, key):
                self.store.write(PAIRS, key, table)
            shards.append(ShardEntry(offset, len(table), keys))
            offset += len(table)
        step = {"embed": "Encoding", "confirm": "Confirming"}.get(stages[-1].name, "Scoring")
        return compute_shards(shards, self.model, stages, self._place, workers, step)[0]

    def compute(self, stages: Sequence[Stage], pairs: Sequence[pa.Table]) -> Iterator[Shard]:
        shards = self._computed(stages, pairs, Workers())
        return (stored_shard(self.store, shard.keys, self.model) for shard in shards)

    def score(self, table: pa.Table, raw: bool) -> list[pa.Table]:
        a, b = table["a"].to_pylist(), table["b"].to_pylist()
        cuts, results = list(pairs.shard_cuts(a, b)), []
        tables = [pairs.number_pairs(a[rows], b[rows], english=True, raw=raw) for rows in cuts]
        shards = self._computed(stages_of(self.model), tables, self._workers)
        offset = sum(shard.rows for shard in self.scored)
        for cut, shard in zip(cuts, shards, strict=True):
            rows = Rows(
                Batch(table[cut], a[cut], b[cut], [None] * shard.rows, [False] * shard.rows)
            )
            self._reserve(keys := {INPUT: rows.input_key} | shard.keys)
            self.store.write(INPUT, rows.input_key, rows.input_table())
            self.scored.append(ShardEntry(offset + shard.offset, shard.rows, keys))
            results.append(stored_shard(self.store, keys, self.model).results())
        return results
