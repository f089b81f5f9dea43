"""The flow `check-file`: a file of answers to a verdict on each, claim by claim."""

from __future__ import annotations

from typing import Any

from prefect import flow

from pairlens.flows.runtime.progress import notify, notify_failure
from pairlens.flows.runtime.records import run_name
from pairlens.flows.runtime.staging import deliver_file
from pairlens.flows.runtime.workers import Workers
from pairlens.models.folder import find_checker
from pairlens.stages.pairs import SHARD_ROWS
from pairlens.storage.reading.input_file import InputFile, read_options, reading_among
from pairlens.storage.workspace import Workspace
from pairlens.tasks.artifacts import show_run


@flow(
    name="check-file",
    flow_run_name=run_name("check {path}"),
    persist_result=False,
    on_failure=[notify_failure],
)
def check_file(
    path: str,
    out: str | None = None,
    source: str | int | list[str | int] | None = None,
    reference: str | int | list[str | int] | None = None,
    points: str | int | list[str | int] | None = None,
    question: str | int | None = None,
    model: str = "check",
    workspace: str | None = None,
    a: str | int | None = None,
    b: str | int | None = None,
    id: str | int | None = None,
    sheet: str | int | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    shard_rows: int = SHARD_ROWS,
    guard_formulas: bool = True,
    workers: int | None = None,
    dask: str | None = None,
    rows: str | None = None,
    input_format: str | None = None,
    raw_text: bool = False,
    b_file: str | list[str] | None = None,
) -> dict[str, Any]:
    """Checks each answer of a file, and returns the run's summary.

    Args:
        path: The file of answers.
        out: Where to write the rows with their results. The suffix gives the format.
        source: The column, or columns, from which all that an answer says must follow.
        reference: The column, or columns, of references. An answer must say what one says.
        points: The column, or columns, of a rubric's points. An answer must make them all.
        question: The column of what the answers reply to.
        model: `check`, or the folder of its export. The rest are as in `score-file`.
    """
    options = read_options(**reading_among(locals()), check=True)
    place = Workspace.locate(workspace)
    found = find_checker(model, place.models)
    file, where = InputFile(path, options, found), Workers(workers, dask)
    summary = deliver_file(file, found, place, out, shard_rows, guard_formulas, where)
    show_run(summary)
    notify(f"Checked {summary['rows']:,} rows of {summary['file']}: {summary['passed']:,} pass.")
    return summary
