"""The task of the `gmm` stage."""

from pairlens.tasks.stage import stage_task

gmm = stage_task("gmm", "Gives each pair its membership of the levels 0 to 5.")
