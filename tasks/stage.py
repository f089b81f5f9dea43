"""Stages, shards and other steps as Prefect tasks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache, cached_property
from itertools import groupby
from threading import Lock
from typing import Any, ParamSpec, TypeVar

import pyarrow as pa
from prefect import State, Task, task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed

from pairlens.errors import TransientError, cause_in_row
from pairlens.models.folder import Model
from pairlens.recipes import stages_of
from pairlens.stages import embed
from pairlens.stages.failures import with_failures_marked
from pairlens.stages.stage import PAIRS, Shard, Stage
from pairlens.storage.workspace.store import Keys, StageStore, key_with_errors, stage_keys

P = ParamSpec("P")
T = TypeVar("T")

CACHED = "Cached"
_TURN = Lock()


def _may_pass(task: object, run: object, state: State[Any]) -> bool:
    return isinstance(state.result(raise_on_failure=False), TransientError)


# Prefect's own cache would miss a deleted file or a changed one, so the store's keys decide.
OPTIONS: dict[str, Any] = {"cache_policy": NO_CACHE, "persist_result": False}
RETRIED: dict[str, Any] = OPTIONS | {
    "retries": 2,
    "retry_delay_seconds": [1, 3],
    "retry_condition_fn": _may_pass,
}


class ShardJob:
    """One shard's work. It names its files, so it can go to any worker.

    By default the `stages` are the model's. It is no dataclass because Prefect would walk, and
    copy, the fields of one. Jobs that share a lock as their `encoding_turn` encode one at a time.
    """

    encoding_turn: AbstractContextManager[object] = nullcontext()

    def __init__(
        self, number: int, keys: Keys, store: StageStore, model: Model, stages: Sequence[Stage] = ()
    ) -> None:
        self.number, self.keys, self.store, self.model = number, keys, store, model
        self.stages = {stage.name: stage for stage in stages or stages_of(model)}

    def read(self, name: str) -> pa.Table:
        return self.store.read(name, self.keys[name])

    def shard(self) -> Shard:
        return Shard(self.model, self.read(PAIRS), self.stages.values(), self.read)

    def without_failures(self, error: Exception) -> ShardJob:
        """The same job, with the status `error` in the rows that raise."""
        stages = list(self.stages.values())
        pairs = with_failures_marked(self.model, self.read(PAIRS), stages, error)
        key = key_with_errors(self.keys[PAIRS], pairs)
        self.store.write(PAIRS, key, pairs)
        keys = self.keys | stage_keys(key, stages, self.model)
        return ShardJob(self.number, keys, self.store, self.model, stages)


class OpenShard:
    """A job under way in one process. The shard is read only if some stage is missing."""

    def __init__(self, job: ShardJob) -> None:
        self.number, self.job = job.number, job

    @cached_property
    def shard(self) -> Shard:
        return self.job.shard()

    def make(self, name: str) -> State[None]:
        store, key = self.job.store, self.job.keys[name]
        if store.has(name, key):
            return outcome(computed=False)
        with self.job.encoding_turn if name == embed.STAGE.name else nullcontext():
            self.shard.tables[name] = table = self.job.stages[name].compute(self.shard)
        store.write(name, key, table)
        return outcome(computed=True)


def outcome(computed: bool) -> State[None]:
    """The state of a task that made its stage file, or found it."""
    return Completed() if computed else Completed(name=CACHED)


def computes(task: Task[..., Any], *args: object) -> bool:
    """Runs a task that ends in an `outcome`, and says whether it had work to do."""
    state = task(*args, return_state=True)
    state.result()  # Raises what the task raised.
    return bool(state.name != CACHED)


@cache
def stage_task(name: str, description: str | None) -> Task[..., Any]:
    """A task of the stage's name, which makes its file if that is missing."""

    def run(shard: OpenShard) -> State[None]:
        return shard.make(name)

    run.__qualname__ = name  # Prefect tells tasks apart by their function's name.
    label = name + " {shard.number}"
    return task(name=name, description=description, task_run_name=label, **RETRIED)(run)


def _run_stages(job: ShardJob) -> int:
    shard, computed = OpenShard(job), 0
    for holds_gil, stages in groupby(job.stages.values(), lambda stage: stage.holds_gil):
        with _TURN if holds_gil else nullcontext():
            for stage in stages:
                computed += computes(stage_task(stage.name, stage.run.__doc__), shard)
    return computed


@task(name="shard", task_run_name="shard {job.number}", **OPTIONS)
def run_shard(job: ShardJob) -> tuple[Keys, int]:
    """Makes a shard's missing stage files. Its token vectors end with the task.

    Returns the files' keys, which are not the job's if a row failed, and how many were computed.
    """
    try:
        return job.keys, _run_stages(job)
    except Exception as error:
        cause_in_row(error)
        job = run_step("find_failing_rows", job.without_failures, error)
        return job.keys, _run_stages(job)


def run_shard_unrecorded(job: ShardJob) -> tuple[Keys, int]:
    """As `run_shard`, with no task, for a process that has no Prefect server to report to."""

    def made(job: ShardJob) -> tuple[Keys, int]:
        shard = OpenShard(job)
        return job.keys, sum(shard.make(name).name != CACHED for name in job.stages)

    try:
        return made(job)
    except Exception as error:
        return made(job.without_failures(error))


def run_step(name: str, step: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Runs any function as a task. Prefect sees no argument or result, which it would copy."""
    made: list[T] = []
    task(name=name, **RETRIED)(lambda: made.append(step(*args, **kwargs)))()
    return made[0]
