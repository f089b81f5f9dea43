"""The flow `train-model`: a model from a user's labels."""

from __future__ import annotations

from typing import Any

from prefect import flow

from pairlens.flows.runtime.progress import notify_failure, report
from pairlens.flows.runtime.staging import stage_files
from pairlens.flows.runtime.workers import Workers
from pairlens.models.folder import find_scorer
from pairlens.storage.reading.input_file import InputFile, read_options, reading_among
from pairlens.storage.reading.labelled import Labelled
from pairlens.storage.results import stored_shard
from pairlens.storage.results.labelled import train, training_stages
from pairlens.storage.workspace import Workspace, writing_to
from pairlens.storage.workspace.store import StageStore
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
    question: str | int | None = None,
    entailment: bool | None = None,
) -> dict[str, Any]:
    """Learns the labels of a file, keeps the model in the workspace, and returns its figures.

    Args:
        path: The labelled file of pairs, or a list of them.
        name: The new model's name.
        label: The column of labels: numbers on any scale, yes and no, or classes.
        group: A column whose equal values stay in one fold of the cross-validation.
        replace: Whether to replace a model of that name.
        model: The model to build on. This and what follows are as in `score-file`.
        question: The column of the questions. The model then keeps the graded answers.
        entailment: Whether the entailment model reads each answer. By default, with `question`.
    """
    from pairlens.training.cards import check_name

    options = read_options(**reading_among(locals()))
    name, place = str(name), Workspace.locate(workspace)
    check_name(name, place.models, replace)
    base, store = find_scorer(model, place.models), StageStore(place.root)
    sources = [InputFile(own, options, base) for own in ([path] if isinstance(path, str) else path)]
    given = Labelled([source.file for source in sources], None if group is None else str(group))
    stages = training_stages(base, given, entailment)
    with under_way(place.create()):
        runs, computed = stage_files(sources, base, place, Workers(workers, dask), stages)
        report("Learning")
        shards = (stored_shard(store, shard.keys, base) for run in runs for shard in run.shards)
        saved = place.models / name, replace, [run.content for run in runs]
        with writing_to(place.root):
            found = run_step("learn", train, given, shards, stages, base, *saved)
    show_figures("train-model", name, {n: found[n] for n in ("trained", "untrained", "cosine")})
    return found | {"computed": computed}
