"""From a file to a published run. Every flow that reads pairs begins with this."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from prefect.futures import PrefectFuture
from prefect.utilities.annotations import quote

from pairlens.flows.runtime.progress import report
from pairlens.flows.runtime.workers import THREADS_HERE, Workers, started
from pairlens.models.folder import Model
from pairlens.stages.pairs import SHARD_ROWS
from pairlens.stages.recipes import stages_of
from pairlens.stages.stage import PAIRS, Stage
from pairlens.storage.reading.input_file import InputFile
from pairlens.storage.results.delivery import Delivery, run_of
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.manifest import Run, ShardEntry
from pairlens.storage.workspace.shards import Rows, cut_shards
from pairlens.storage.workspace.store import INPUT, Keys, StageStore, stage_keys
from pairlens.storage.workspace.under_way import Reserve, under_way
from pairlens.tasks.ingest import ingest
from pairlens.tasks.publish import publish
from pairlens.tasks.stage import ShardJob, computes, run_shard, run_step


def deliver_file(
    source: InputFile,
    model: Model,
    workspace: Workspace,
    out: str | None,
    shard_rows: int,
    guard_formulas: bool,
    workers: Workers,
    review: tuple[str, float] | None = None,
) -> dict[str, Any]:
    """`stage_file`, and then the output and the rows to `review`. Returns the run's summary."""
    delivery = Delivery(source, model, workspace, out, guard_formulas, review)
    with under_way(workspace.create()):
        run, computed = stage_file(source, model, workspace, shard_rows, workers)
        if not (out or review):
            return delivery.deliver(run, computed)
        report("Writing", run.rows, run.rows)
        return run_step("write_output", delivery.deliver, run, computed)


def stage_file(
    source: InputFile,
    model: Model,
    workspace: Workspace,
    shard_rows: int = SHARD_ROWS,
    workers: Workers = THREADS_HERE,
) -> tuple[Run, int]:
    """Makes the file's missing stage files and publishes its run. Call it inside a flow.

    Returns the run and the number of stage files that were computed.
    """
    with under_way(workspace):
        run, computed = compute_run(source, model, workspace, shard_rows, workers)
        publish_run(workspace, run)
    return run, computed


def compute_run(
    source: InputFile,
    model: Model,
    workspace: Workspace,
    shard_rows: int = SHARD_ROWS,
    workers: Workers = THREADS_HERE,
    further: Sequence[Stage] = (),
) -> tuple[Run, int]:
    """`stage_file` without publishing. Call it and `publish_run` in one `under_way` block.

    `further` stages are computed after the model's own.
    """
    store, content = StageStore(workspace.root), source.content()
    stages = list({stage.name: stage for stage in (*stages_of(model), *further)}.values())
    with under_way(workspace) as reserve:
        shards, ingested = _ingest(source, model, stages, store, shard_rows, reserve)
        shards, computed = compute_shards(shards, model, stages, workspace, workers.check())
        run = run_of(str(source.path), source.reading, content, model, store, shards)
    source.check_unchanged()
    return run, ingested + computed


def publish_run(workspace: Workspace, run: Run) -> None:
    publish(workspace, quote(run))  # type: ignore[call-overload]


def _ingest(
    source: InputFile,
    model: Model,
    stages: Sequence[Stage],
    store: StageStore,
    shard_rows: int,
    reserve: Reserve,
) -> tuple[list[ShardEntry], int]:
    """Reads the whole file first, so that a fault at its end is met before the model's work."""
    shards: list[ShardEntry] = []
    offset = computed = 0
    for number, batch in enumerate(cut_shards(source.batches(), shard_rows), 1):
        rows = Rows(batch, model)
        reserve({INPUT: rows.input_key, PAIRS: rows.pairs_key})
        computed += computes(ingest, number, rows, store)
        reserve(keys := {INPUT: rows.input_key} | stage_keys(rows.pairs_key, stages, model))
        shards.append(ShardEntry(offset, len(batch.a), keys))
        offset += len(batch.a)
        report("Reading", offset)
    return shards, computed


def compute_shards(
    shards: list[ShardEntry],
    model: Model,
    stages: Sequence[Stage],
    workspace: Workspace,
    workers: Workers,
    step: str = "Scoring",
) -> tuple[list[ShardEntry], int]:
    """The shards with their final keys, and the number of stage files that were computed."""
    store, total = StageStore(workspace.root), sum(shard.rows for shard in shards)
    report(step, 0, total)
    if workers != THREADS_HERE and all(store.has(*key) for s in shards for key in s.keys.items()):
        workers = THREADS_HERE
    sent: deque[tuple[ShardEntry, PrefectFuture[tuple[Keys, int]]]] = deque()
    finished, computed = [], 0
    with under_way(workspace) as reserve, started(workers, model, workspace) as (runner, at_once):
        for number, shard in enumerate(shards, 1):
            job = ShardJob(number, shard.keys, store, model, stages)
            sent.append((shard, runner.submit(run_shard, {"job": job})))
            while len(sent) >= (2 * at_once if number < len(shards) else 1):
                oldest, future = sent.popleft()
                keys, made = future.result()
                if keys != oldest.keys:
                    reserve(keys)
                finished.append(replace(oldest, keys=keys))
                computed += made
                report(step, oldest.offset + oldest.rows, total)
    return finished, computed


def stage_files(
    sources: list[InputFile],
    model: Model,
    place: Workspace,
    workers: Workers,
    further: Sequence[Stage],
) -> tuple[list[Run], int]:
    """`stage_file` for several files, of which all are published or none."""
    with under_way(place):
        staged = [compute_run(s, model, place, workers=workers, further=further) for s in sources]
        for source in sources:
            source.check_unchanged()
        for run, _ in staged:
            publish_run(place, run)
    return [run for run, _ in staged], sum(computed for _, computed in staged)
