"""The task of the `embed` stage."""

from pairlens.tasks.stage import stage_task

embed = stage_task("embed", "Encodes each distinct text once, and keeps its sentence vector.")
