"""The task of the `align_chunks` stage."""

from pairlens.tasks.stage import stage_task

align_chunks = stage_task(
    "align_chunks", "Links phrases, and gives each link a relation and a strength."
)
