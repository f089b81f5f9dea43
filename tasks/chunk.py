"""The task of the `chunk` stage."""

from pairlens.tasks.stage import stage_task

chunk = stage_task("chunk", "Cuts each text into phrases, with tags and lemmas.")
