"""The task of the `features` stage."""

from pairlens.tasks.stage import stage_task

features = stage_task("features", "Computes the model's features of each pair.")
