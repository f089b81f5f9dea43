"""The flow `evaluate-model`: a model's figures on a labelled file."""

from __future__ import annotations

from typing import Any

from pairlens.flows.runtime.records import job_flow
from pairlens.flows.runtime.runner import task_runner
from pairlens.flows.runtime.workers import Workers
from pairlens.jobs.evaluate import Evaluation
from pairlens.jobs.runner import model_for
from pairlens.options import EvaluateFile, takes
from pairlens.pages.evaluation import evaluation_page
from pairlens.storage.locations import locate
from pairlens.storage.reading.input_file import InputFile, read_options
from pairlens.storage.workspace import Workspace
from pairlens.storage.writing import check_page, write_page
from pairlens.tasks.artifacts import show_figures

_UNLISTED = ("pair", "alignments", "reference_index", "reasons", "columns", "texts", "row")
_OF_DOUBT = ("accuracy", "unsure_share", "sure_accuracy")


@job_flow("evaluate-model", "evaluate {path}")
@takes(EvaluateFile, "path")
def evaluate_model(options: EvaluateFile) -> dict[str, Any]:
    """Scores or checks a labelled file, and returns how well the results agree with the labels."""
    workspace, reading = Workspace.locate(options.workspace), read_options(options)
    model = model_for(options)
    source, out = InputFile(options.path, reading, model), options.out and locate(options.out)
    if out:
        check_page(out, [source.path])
    with task_runner(model, workspace, Workers(options.workers, options.dask)) as runner:
        evaluation = Evaluation(source, runner)
        worst = evaluation.worst_rows()
    (run,), figures, judged = (
        runner.runs,
        runner.step("measure", evaluation.figures),
        evaluation.judged,
    )
    ours, baseline = judged.measure(judged.scores, judged.gold), judged.baseline_name
    ours |= {name: figures[name] for name in _OF_DOUBT if "unsure" in figures}
    show_figures("evaluate-model", run.file, {model.name: ours, baseline: figures[baseline]})
    shown = [{name: v for name, v in row.items() if name not in _UNLISTED} for row in worst]
    outcome = {"run_id": run.run_id, "file": run.file} | figures | {"worst": shown}
    if out:
        page = evaluation_page(outcome, judged, worst, source.layout, evaluation.set_aside_curves())
        runner.step("write page", lambda: write_page(out, page))
    return outcome
