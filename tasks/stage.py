"""Stages, shards and other steps as Prefect tasks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import cache, cached_property
from typing import Any, ParamSpec, TypeVar

import pyarrow as pa
from prefect import State, Task, task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed

from pairlens.errors import TransientError
from pairlens.models.folder import Model
from pairlens.stages.recipes import stages_of
from pairlens.stages.stage import PAIRS, Shard, Stage
from pairlens.storage.workspace.store import Keys, StageStore

P = ParamSpec("P")
T = TypeVar("T")

CACHED = "Cached"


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

    `head_start` gives the keys of files that this run began to make before its flow did. It is
    no dataclass because Prefect would walk, and copy, the fields of one.
    """

    def __init__(
        self,
        number: int,
        keys: Keys,
        store: StageStore,
        model: Model,
        head_start: Future[set[str]] | None = None,
    ) -> None:
        self.number, self.keys, self.store, self.model = number, keys, store, model
        self._head_start, self.made_ahead = head_start, set[str]()

    def wait_for_head_start(self) -> None:
        """Only after this can the job go to another process."""
        if self._head_start:
            self.made_ahead = self._head_start.result()
            self._head_start = None

    def read(self, name: str) -> pa.Table:
        return self.store.read(name, self.keys[name])


class OpenShard:
    """A job under way in one process. The shard is read only if some stage is missing."""

    def __init__(self, job: ShardJob, stages: Sequence[Stage] = ()) -> None:
        self.number, self.job = job.number, job
        self.stages = {stage.name: stage for stage in stages or stages_of(job.model)}

    @cached_property
    def shard(self) -> Shard:
        return Shard(self.job.model, self.job.read(PAIRS), self.stages.values(), self.job.read)

    def make(self, name: str) -> State[None]:
        store, key = self.job.store, self.job.keys[name]
        if store.has(name, key):
            return outcome(computed=key in self.job.made_ahead)
        self.shard.tables[name] = table = self.stages[name].compute(self.shard)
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


def run_stage(shard: OpenShard, stage: Stage) -> bool:
    """Runs the stage's task, and says whether it had work to do."""
    return computes(stage_task(stage.name, stage.run.__doc__), shard)


@task(name="shard", task_run_name="shard {job.number}", **OPTIONS)
def run_shard(job: ShardJob) -> int:
    """Makes a shard's missing stage files and counts them. Its token vectors end with the task."""
    job.wait_for_head_start()
    shard = OpenShard(job)
    return sum(run_stage(shard, stage) for stage in shard.stages.values())


def run_step(name: str, step: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Runs any function as a task. Prefect sees no argument or result, which it would copy."""
    made: list[T] = []
    task(name=name, **RETRIED)(lambda: made.append(step(*args, **kwargs)))()
    return made[0]
