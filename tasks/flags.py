"""The task of the `flags` stage."""

from pairlens.tasks.stage import stage_task

flags = stage_task(
    "flags", "Finds the negations, numbers, antonyms, swaps and names that set two texts apart."
)
