"""The flow `train-model`: a model from a user's labels."""

from __future__ import annotations

from typing import Any

from prefect import flow

from pairlens.flows.runtime.progress import notify_failure, report
from pairlens.flows.runtime.staging import stage_labelled
from pairlens.flows.runtime.workers import Workers
from pairlens.models.folder import find_scorer
from pairlens.storage.reading.input_file import read_options, reading_among
from pairlens.storage.reading.labelled import Labelled
from pairlens.storage.workspace import Workspace, writing_to
from pairlens.storage.workspace.under_way import under_way
from pairlens.tasks.artifacts import show_figures
from pairlens.tasks.stage import run_step


@flow(
    name="train-model",
    flow_run_name="train {name}",
    persist_result=False,
    on_failure=[notify_failure],
)
def train_model(
    path: str | list[str],
    name: str | int,
    label: str | int | None = None,
    group: str | int | None = None,
    replace: bool = False,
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
    rows: str | None = None,
    input_format: str | None = None,
    raw_text: bool = False,
) -> dict[str, Any]:
    """Learns the labels of a file, keeps the model in the workspace, and returns its figures.

    Args:
        path: The labelled file of pairs, or a list of them.
        name: The new model's name.
        label: The column of labels: numbers on any scale, or yes and no.
        group: A column whose equal values stay in one fold of the cross-validation.
        replace: Whether to replace a model of that name.
        model: The model to build on. This and the rest are as in `score-file`.
    """
    from pairlens.training.cards import check_name, save_model
    from pairlens.training.labels import learn  # Slow, and `serve` imports every flow.

    options = read_options(**reading_among(locals()))
    name, group = str(name), None if group is None else str(group)
    place = Workspace.locate(workspace)
    check_name(name, place.models, replace)
    base = find_scorer(model, place.models)
    given = Labelled([path] if isinstance(path, str) else path, options, base, group)
    with under_way(place.create()):
        staged = stage_labelled(given, base, place, Workers(workers, dask))
    report("Learning")
    gold, groups = given.gold[staged.rows], given.groups[staged.rows]
    learnt = run_step("learn", learn, staged.columns, gold, groups, given.words)

    figures = {"trained": learnt.trained, "untrained": learnt.untrained, "cosine": learnt.cosine}
    data = {"files": [s.path.name for s in given.sources], "rows": len(gold), "group": group}
    labels = {"scale": learnt.labeller.scale, "threshold": learnt.labeller.threshold}
    card: dict[str, Any] = {"data": data, "labels": labels, "figures": figures}
    card |= {"helped": learnt.helped, "columns": given.sources[0].file.headers()}
    card |= {"contents": [run.content for run in staged.runs]}
    check_name(name, place.models, replace)  # Another run may have taken it meanwhile.
    with writing_to(place.root):
        run_step("save", save_model, place.models / name, base, learnt.labeller, **card)
    show_figures("train-model", name, figures)
    outcome = {"helped": learnt.helped, "notes": staged.notes, "computed": staged.computed}
    outcome["in_use"] = learnt.in_use
    where = {"name": name, "folder": str(place.models / name), "base": base.name}
    return where | data | labels | figures | outcome
