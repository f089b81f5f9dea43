"""The flow `evaluate-model`: a model's figures on a labelled file."""

from __future__ import annotations

from typing import Any

from prefect import flow

from pairlens.flows.runtime.progress import notify_failure, report
from pairlens.flows.runtime.records import run_name
from pairlens.flows.runtime.staging import stage_file
from pairlens.flows.runtime.workers import Workers
from pairlens.models.folder import find_for
from pairlens.pages.evaluation import evaluation_page
from pairlens.storage.locations import locate
from pairlens.storage.reading.input_file import InputFile, read_options, reading_among
from pairlens.storage.reading.labelled import Labelled, classes_of
from pairlens.storage.results import page_rows, stored_shard
from pairlens.storage.results.checks import checked_rows
from pairlens.storage.results.labelled import Evaluation, judged_columns
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.store import StageStore
from pairlens.storage.workspace.under_way import under_way
from pairlens.storage.writing import check_page, write_page
from pairlens.tasks.artifacts import show_figures
from pairlens.tasks.stage import run_step

_UNLISTED = ("pair", "alignments", "reference_index", "reasons", "columns", "texts", "row")


@flow(
    name="evaluate-model",
    flow_run_name=run_name("evaluate {path}"),
    persist_result=False,
    on_failure=[notify_failure],
)
def evaluate_model(
    path: str,
    label: str | int | None = None,
    out: str | None = None,
    model: str = "fast",
    workspace: str | None = None,
    a: str | int | None = None,
    b: str | int | None = None,
    id: str | int | None = None,
    sheet: str | int | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    workers: int | None = None,
    dask: str | None = None,
    source: str | int | list[str | int] | None = None,
    reference: str | int | list[str | int] | None = None,
    points: str | int | list[str | int] | None = None,
    question: str | int | None = None,
    rows: str | None = None,
    input_format: str | None = None,
    raw_text: bool = False,
) -> dict[str, Any]:
    """Scores a labelled file, and returns how well the scores agree with the labels.

    Args:
        path: The labelled file of pairs.
        label: The column of labels: numbers on any scale, yes and no, or a model's classes.
        out: Where to write a page with the figures and plots. It ends in `.html`.
        model: The model to judge. This and what follows are as in `score-file`.
        source: With this, `reference` or `points`, the support of `check-file` is judged.
    """
    options = read_options(**reading_among(locals()))
    place = Workspace.locate(workspace)
    found = find_for(options.check, model, place.models)
    file, store = InputFile(path, options, found), StageStore(place.root)
    given = Labelled([file.file], known=classes_of(found))
    target = locate(out) if out else None
    if target:
        check_page(target, [file.path])
    with under_way(place.create()):
        run, _ = stage_file(file, found, place, workers=Workers(workers, dask))
        report("Measuring")
        parts = [judged_columns(stored_shard(store, shard.keys, found)) for shard in run.shards]
        evaluation = Evaluation(given, parts, found)
        at, judged = evaluation.worst, evaluation.judged
        listed = checked_rows(store, run, at) if options.check else page_rows(store, run, found, at)
        worst = sorted(listed, key=lambda row: at.index(row["row_no"] - 1))
    if run.content in found.card.get("contents", ()) and judged.measured != "similarity":
        evaluation.notes.append("The model was trained on this file, so these figures flatter it.")
    figures = run_step("measure", evaluation.figures)
    for row in worst:
        row["label"] = evaluation.label(row["row_no"] - 1)
    ours, baseline = judged.measure(judged.scores, judged.gold), judged.baseline_name
    show_figures("evaluate-model", run.file, {found.name: ours, baseline: figures[baseline]})
    shown = [{k: v for k, v in row.items() if k not in _UNLISTED} for row in worst]
    outcome = {"run_id": run.run_id, "file": run.file} | figures | {"worst": shown}
    if target:
        page = evaluation_page(outcome, judged, worst, file.layout.describe())
        run_step("write page", write_page, target, page)
    return outcome
