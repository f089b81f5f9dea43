"""The unit of parallel work: all stages of one shard, in one process."""

from __future__ import annotations

from typing import Any

from prefect import Task, task

from pairlens.stages.recipes import stages_of
from pairlens.tasks.align_chunks import align_chunks
from pairlens.tasks.align_words import align_words
from pairlens.tasks.chunk import chunk
from pairlens.tasks.embed import embed
from pairlens.tasks.features import features
from pairlens.tasks.flags import flags
from pairlens.tasks.gmm import gmm
from pairlens.tasks.score import score
from pairlens.tasks.stage import OPTIONS, OpenShard, ShardJob, computes, stage_task

_TASKS = {t.name: t for t in (embed, chunk, align_words, flags, align_chunks, features, gmm, score)}


def task_for(name: str) -> Task[..., Any]:
    """The task of a stage. One without a file of its own gets a task of its name."""
    if name not in _TASKS:
        _TASKS[name] = stage_task(name)
    return _TASKS[name]


@task(name="shard", task_run_name="shard {job.number}", **OPTIONS)
def run_shard(job: ShardJob) -> int:
    """Makes a shard's missing stage files and counts them. Its token vectors end with the task."""
    shard = OpenShard(job)
    return sum(computes(task_for(stage.name), shard, stage.name) for stage in stages_of(job.model))
