"""The task of the `align_words` stage."""

from pairlens.tasks.stage import stage_task

align_words = stage_task("align_words", "Matches the words of each pair by the Hungarian method.")
