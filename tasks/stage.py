"""Stages, shards and other steps as Prefect tasks."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, ParamSpec, TypeVar

import pyarrow as pa
from prefect import State, Task, task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed

from pairlens.models.folder import Model
from pairlens.stages.recipes import stages_of
from pairlens.stages.shard import Shard
from pairlens.stages.stage import PAIRS, Stage
from pairlens.storage.workspace.store import Keys, StageStore

CACHED = "Cached"
# Prefect's own cache would miss a deleted file or a changed one, so the store's keys decide.
OPTIONS: dict[str, Any] = {"cache_policy": NO_CACHE, "persist_result": False}
# Tables that this process computed before their flow began, by key.
AHEAD: dict[str, pa.Table] = {}


class ShardJob:
    """One shard's work. It names its files and holds no rows, so it can go to any worker.

    It is no dataclass because Prefect would walk, and copy, the fields of one.
    """

    def __init__(self, number: int, keys: Keys, store: StageStore, model: Model) -> None:
        self.number = number
        self.keys = keys
        self.store = store
        self.model = model


class OpenShard:
    """A job under way in one process. The shard is read only if some stage is missing."""

    def __init__(self, job: ShardJob) -> None:
        self.number = job.number
        self.job = job

    @cached_property
    def shard(self) -> Shard:
        fetch = partial(_fetch, self.job)
        return Shard(self.job.model, fetch(PAIRS), fetch)

    def make(self, stage: Stage) -> State[None]:
        store, key = self.job.store, self.job.keys[stage.name]
        if store.has(stage.name, key):
            return outcome(computed=False)
        ahead = AHEAD.pop(key, None)
        table = self.shard.tables[stage.name] = (
            stage.compute(self.shard) if ahead is None else ahead
        )
        store.write(stage.name, key, table)
        return outcome(computed=True)


def _fetch(job: ShardJob, name: str) -> pa.Table:
    return job.store.read(name, job.keys[name])


def outcome(computed: bool) -> State[None]:
    """The state of a task that made its stage file, or found it."""
    return Completed() if computed else Completed(name=CACHED)


def computes(task: Task[..., Any], *args: object) -> bool:
    """Runs a task that ends in an `outcome`, and says whether it had work to do."""
    state = task(*args, return_state=True)
    state.result()  # Raises what the task raised.
    return bool(state.name != CACHED)


def stage_task(name: str, description: str | None = None) -> Task[..., Any]:
    """A task of that name which makes the stage's file if it is missing."""

    def run(shard: OpenShard, stage: str) -> State[None]:
        return shard.make(next(s for s in stages_of(shard.job.model) if s.name == stage))

    run.__qualname__ = name  # Prefect tells tasks apart by their function's name.
    label = name + " {shard.number}"
    return task(name=name, description=description, task_run_name=label, **OPTIONS)(run)


P = ParamSpec("P")
T = TypeVar("T")


def run_step(name: str, step: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Arguments and result go round Prefect, which would walk and copy them."""
    made: list[T] = []
    task(name=name, **OPTIONS)(lambda: made.append(step(*args, **kwargs)))()
    return made[0]
