"""The runner of every flow: it computes stages as cached tasks, and publishes runs to SQL."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import pyarrow as pa
from prefect.utilities.annotations import quote

from pairlens.flows.runtime.progress import report
from pairlens.flows.runtime.workers import THREADS_HERE, SentShard, Workers, started
from pairlens.jobs.runner import Results, pairs_to_score, with_further
from pairlens.jobs.second_opinion import SecondOpinion
from pairlens.jobs.stored import stored_results, stored_shard
from pairlens.models.folder import Model
from pairlens.options import SHARD_ROWS
from pairlens.recipes import stages_of
from pairlens.stages import judge
from pairlens.stages.pairs import VERSION
from pairlens.stages.stage import PAIRS, Shard, Stage
from pairlens.storage.reading import Batch
from pairlens.storage.reading.input_file import InputFile
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.active_runs import KeepFiles, active_run
from pairlens.storage.workspace.manifest import Run, ShardEntry, run_of
from pairlens.storage.workspace.shards import Rows, cut_shards
from pairlens.storage.workspace.store import INPUT, StageStore, key_of, stage_keys
from pairlens.tasks.ingest import ingest
from pairlens.tasks.publish import publish
from pairlens.tasks.stage import ShardJob, computes, run_step

T = TypeVar("T")
_STEPS = {"embed": "Encoding", "confirm": "Confirming", "judge": "Judging"}


@contextmanager
def task_runner(
    model: Model, workspace: Workspace, workers: Workers, shard_rows: int = SHARD_ROWS
) -> Iterator[TaskRunner]:
    """Until the block ends, `clean` frees none of the runner's files."""
    with active_run(workspace.create()) as keep:
        yield TaskRunner(model, workspace, workers, shard_rows, keep)


class TaskRunner:
    """`runs` are those that it has published. `computed` counts the stage files that it made."""

    def __init__(
        self, model: Model, workspace: Workspace, workers: Workers, shard_rows: int, keep: KeepFiles
    ) -> None:
        self.model, self.workspace, self._store = model, workspace, StageStore(workspace.root)
        self._workers, self._shard_rows, self._keep = workers, shard_rows, keep
        self._scored: list[ShardEntry] = []
        self.runs: list[Run] = []
        self.computed = 0

    def results(self, sources: Sequence[InputFile], further: Sequence[Stage] = ()) -> list[Results]:
        """Each file is a run. All are published, or none."""
        stages, runs, figures = with_further(self.model, further), [], []
        for source in sources:
            named = str(source.path), source.reading, source.content
            shards = self._run_file(source, stages)
            shards, of_judge = self._judged(shards)
            figures.append(of_judge)
            runs.append(run_of(*named, self.model, self._store, shards))
        for source in sources:
            source.check_unchanged()
        for run in runs:
            self._publish(run)
        return [
            replace(stored_results(source, self.model, self._store, run, stages), judge=of_judge)
            for source, run, of_judge in zip(sources, runs, figures, strict=True)
        ]

    def _judged(self, shards: list[ShardEntry]) -> tuple[list[ShardEntry], dict[str, Any] | None]:
        """The shards after any second opinion, and its counts. No worker asks, or needs the key."""
        if not (stages := judge.stages_for(self.model)):
            return shards, None
        opened = [partial(stored_shard, self._store, shard.keys, self.model) for shard in shards]
        opinion = SecondOpinion(self.model, opened, self._store)
        run_step("ask_judge", opinion.ask, partial(copy_context().run, report, "Asking the judge"))
        answered = []
        for shard, replies in zip(shards, opinion.replies(), strict=True):
            known = shard.keys | {judge.REPLIES: key_of(judge.REPLIES, replies.to_pydict())}
            self._keep(keys := stage_keys(known[PAIRS], stages, self.model, known))
            self._store.write(judge.REPLIES, keys[judge.REPLIES], replies)
            answered.append(replace(shard, keys=keys))
        return self._run_shards(answered, stages, THREADS_HERE), opinion.figures()

    def score(self, table: pa.Table, raw: bool) -> list[pa.Table]:
        return [
            shard.results()
            for shard in self.add_to_run(table, pairs_to_score(table, raw, self.model))
        ]

    def add_to_run(self, rows: pa.Table, pairs: Sequence[pa.Table]) -> Iterator[Shard]:
        """Computes these pairs for `publish`. `rows` has a row for each, to show in SQL."""
        stages, first = stages_of(self.model), sum(shard.rows for shard in self._scored)
        added = []
        for shard in self._run_shards(self._stored(pairs, stages), stages, self._workers):
            blank: list[Any] = [None] * shard.rows
            own = Rows(Batch(rows.slice(shard.offset, shard.rows), blank, blank, blank, blank))
            self._keep(keys := {INPUT: own.input_key} | shard.keys)
            self._store.write(INPUT, own.input_key, own.input_table())
            added.append(ShardEntry(first + shard.offset, shard.rows, keys))
        self._scored += added
        return (stored_shard(self._store, shard.keys, self.model) for shard in added)

    def publish(self, file: str, reading: dict[str, Any]) -> Run:
        """All that `add_to_run` was given, as one run of this file."""
        content = key_of([shard.keys for shard in self._scored])
        self._publish(run_of(file, reading, content, self.model, self._store, self._scored))
        return self.runs[-1]

    def compute(self, stages: Sequence[Stage], pairs: Sequence[pa.Table]) -> Iterable[Shard]:
        shards = self._run_shards(self._stored(pairs, stages), stages, THREADS_HERE)
        return (stored_shard(self._store, shard.keys, self.model, stages) for shard in shards)

    def step(self, name: str, work: Callable[[], T]) -> T:
        return run_step(name, work)

    def _publish(self, run: Run) -> None:
        publish(self.workspace, quote(run))  # type: ignore[call-overload]
        self.runs.append(run)

    def _run_file(self, source: InputFile, stages: Sequence[Stage]) -> list[ShardEntry]:
        """Reads the whole file first, so that a fault at its end is met before the model's work.

        Telling the rows' languages is far slower, and is done while earlier shards are computed.
        """
        total = 0
        for batch in source.batches():
            report("Reading", total := total + len(batch.a))
        return self._run_shards(self._ingest(source, stages), stages, self._workers, total)

    def _ingest(self, source: InputFile, stages: Sequence[Stage]) -> Iterator[ShardEntry]:
        offset = 0
        for number, batch in enumerate(cut_shards(source.batches(), self._shard_rows), 1):
            rows = Rows(batch, self.model)
            self._keep({INPUT: rows.input_key, PAIRS: rows.pairs_key})
            self.computed += computes(ingest, number, rows, self._store)
            self._keep(keys := stage_keys(rows.pairs_key, stages, self.model))
            yield ShardEntry(offset, len(batch.a), {INPUT: rows.input_key} | keys)
            offset += len(batch.a)

    def _stored(self, tables: Sequence[pa.Table], stages: Sequence[Stage]) -> list[ShardEntry]:
        shards, offset = [], 0
        for pairs in tables:
            key = key_of(PAIRS, VERSION, pairs.to_pydict())
            self._keep(keys := stage_keys(key, stages, self.model))
            if not self._store.has(PAIRS, key):
                self._store.write(PAIRS, key, pairs)
            shards.append(ShardEntry(offset, len(pairs), keys))
            offset += len(pairs)
        return shards

    def _run_shards(
        self,
        shards: Iterable[ShardEntry],
        stages: Sequence[Stage],
        workers: Workers,
        total: int | None = None,
    ) -> list[ShardEntry]:
        """Makes their missing stage files. Where a row fails, its shard gets other keys.

        Given the `total` of their rows, threads begin before the last shard has come.
        """
        if total is None or workers != THREADS_HERE:
            shards = list(shards)
            total = sum(shard.rows for shard in shards)
            files = (file for shard in shards for file in shard.keys.items())
            if workers != THREADS_HERE and all(self._store.has(*file) for file in files):
                workers = THREADS_HERE
        report(step := _STEPS.get(stages[-1].name, "Scoring"), 0, total)
        sent: deque[tuple[ShardEntry, SentShard]] = deque()
        finished = []

        def wait_until(left: int) -> None:
            while len(sent) > left:
                oldest, future = sent.popleft()
                keys, computed = future.result()
                if keys != oldest.keys:
                    self._keep(keys)
                finished.append(replace(oldest, keys=keys))
                self.computed += computed
                report(step, oldest.offset + oldest.rows, total)

        with started(workers, self.model, self.workspace) as (submit, at_once):
            for number, shard in enumerate(shards, 1):
                job = ShardJob(number, shard.keys, self._store, self.model, stages)
                sent.append((shard, submit(job)))
                wait_until(2 * at_once - 1)
            wait_until(0)
        return finished
