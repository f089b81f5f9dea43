"""The flow `train-model`: a model from a user's labels."""

from __future__ import annotations

from typing import Any

from pairlens.flows.runtime.records import job_flow
from pairlens.flows.runtime.runner import task_runner
from pairlens.flows.runtime.workers import Workers
from pairlens.jobs.runner import model_for
from pairlens.options import TrainFiles, takes
from pairlens.storage.reading.input_file import InputFile, read_options
from pairlens.storage.workspace import Workspace
from pairlens.tasks.artifacts import show_figures


@job_flow("train-model", "train {name}")
@takes(TrainFiles, "path", "name")
def train_model(options: TrainFiles) -> dict[str, Any]:
    """Learns the labels of a file, keeps the model in the workspace, and returns its figures."""
    from pairlens.jobs.train import train  # Slow, and `serve` imports every flow.

    workspace = Workspace.locate(options.workspace)
    base = model_for(options)
    paths = [options.path] if isinstance(options.path, str) else options.path
    sources = [InputFile(path, read_options(options), base) for path in paths]
    with task_runner(base, workspace, Workers(options.workers, options.dask)) as runner:
        found = train(sources, runner, options)
    baseline = "word_overlap" if options.checks else "cosine"
    figures = {scorer: found[scorer] for scorer in ("trained", "untrained", baseline)}
    show_figures("train-model", found["name"], figures)
    return found | {"computed": runner.computed}
