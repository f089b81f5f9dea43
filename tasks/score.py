"""The task of the `score` stage."""

from pairlens.tasks.stage import stage_task

score = stage_task("score", "Scores and explains each row.")
