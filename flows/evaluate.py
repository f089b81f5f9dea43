"""The flow `evaluate-model`: a model's figures on a labelled file."""

from __future__ import annotations

from typing import Any

from prefect import flow

from pairlens.checking.verdict import THRESHOLD
from pairlens.evaluation.judgement import Judgement
from pairlens.evaluation.measures import decisions, pass_or_fail
from pairlens.flows.runtime.progress import notify_failure, report
from pairlens.flows.runtime.staging import Staged, stage_labelled
from pairlens.flows.runtime.workers import Workers
from pairlens.models.folder import Model, find_for
from pairlens.models.labels import Labeller
from pairlens.pages.evaluation import evaluation_page
from pairlens.storage.locations import locate
from pairlens.storage.reading.input_file import read_options, reading_among
from pairlens.storage.reading.labelled import Labelled
from pairlens.storage.results import page_rows
from pairlens.storage.results.checks import checked_rows
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.store import StageStore
from pairlens.storage.workspace.under_way import under_way
from pairlens.storage.writing import check_page, write_page
from pairlens.tasks.artifacts import show_figures
from pairlens.tasks.stage import run_step

WORST = 10
_UNLISTED = ("pair", "alignments", "reference_index", "reasons", "columns", "texts", "row")


@flow(
    name="evaluate-model",
    flow_run_name="evaluate {path}",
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
        label: The column of labels: numbers on any scale, or yes and no.
        out: Where to write a page with the figures and plots. It ends in `.html`.
        model: The model to judge. This and what follows are as in `score-file`.
        source: With this, `reference` or `points`, the support of `check-file` is judged.
    """
    options = read_options(**reading_among(locals()))
    place = Workspace.locate(workspace)
    found = find_for(options.check, model, place.models)
    given = Labelled([path], options, found)
    target = locate(out) if out else None
    if target:
        check_page(target, [given.sources[0].path])
    with under_way(place.create()):
        staged = stage_labelled(given, found, place, Workers(workers, dask))
        report("Measuring")
        judged, notes = _judge(staged, given, found)
        (run,), rows = staged.runs, staged.rows[judged.worst(WORST)].tolist()
        store = StageStore(place.root)
        worst = list(
            checked_rows(store, run, rows) if options.check else page_rows(store, run, found, rows)
        )
        worst.sort(key=lambda row: rows.index(row["row_no"] - 1))
    figures = run_step("measure", judged.figures)
    for row, at in zip(worst, rows, strict=True):
        row["label"] = given.words[int(given.gold[at])] if given.words else float(given.gold[at])
    baseline = "word_overlap" if options.check else "cosine"
    show_figures("evaluate-model", run.file, {found.name: figures, baseline: figures[baseline]})
    about = {"run_id": run.run_id, "file": run.file, "model": found.name, "rows": len(judged.gold)}
    shown = [{k: v for k, v in row.items() if k not in _UNLISTED} for row in worst]
    if judged.measured == "probability":
        threshold = found.card["labels"]["threshold"]
        figures["in_use"] = decisions(judged.scores, judged.gold, threshold)
    elif options.check and judged.binary:
        figures["in_use"] = decisions(judged.scores, judged.gold, THRESHOLD)
        figures |= pass_or_fail(judged.scores, judged.gold, THRESHOLD)
    outcome = about | {"measured": judged.measured} | figures | {"notes": notes, "worst": shown}
    if target:
        run_step("write page", write_page, target, evaluation_page(outcome, judged, worst))
    return outcome


def _judge(staged: Staged, given: Labelled, model: Model) -> tuple[Judgement, list[str]]:
    columns, notes = dict(staged.columns), list(staged.notes)
    if "labels" in model.card:
        labeller = model.load(Labeller.load)
        name = "predicted_label" if labeller.threshold is None else "probability"
        columns[name] = labeller.predict(columns).round(3)
    judged = Judgement.of(columns, given.gold[staged.rows], given.words is not None)
    if "labels" in model.card and judged.measured == "similarity":
        notes.append("The model learnt another kind of label, so these figures are of similarity.")
    elif staged.runs[0].content in model.card.get("contents", ()):
        notes.append("The model was trained on this file, so these figures flatter it.")
    if judged.measured == "predicted_label":
        low, high = model.card["labels"]["scale"]
        if not 0.5 < (judged.gold.max() - low) / (high - low) < 2:
            notes.append(f"The model learnt labels of {low:g} to {high:g}. These seem to differ.")
    return judged, notes
