"""The flow `score-file`: a file of pairs to scored and explained rows."""

from __future__ import annotations

from typing import Any

from prefect import flow

from pairlens.flows.runtime.progress import notify, notify_failure
from pairlens.flows.runtime.records import run_name
from pairlens.flows.runtime.staging import deliver_file
from pairlens.flows.runtime.workers import Workers
from pairlens.models.folder import find_scorer
from pairlens.stages.pairs import SHARD_ROWS
from pairlens.storage.reading.input_file import InputFile, read_options, reading_among
from pairlens.storage.results.review import SHARE
from pairlens.storage.workspace import Workspace
from pairlens.tasks.artifacts import show_run


@flow(
    name="score-file",
    flow_run_name=run_name("score {path}"),
    persist_result=False,
    on_failure=[notify_failure],
)
def score_file(
    path: str,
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
    shard_rows: int = SHARD_ROWS,
    guard_formulas: bool = True,
    workers: int | None = None,
    dask: str | None = None,
    rows: str | None = None,
    input_format: str | None = None,
    raw_text: bool = False,
    b_file: str | list[str] | None = None,
    question: str | int | None = None,
    review: str | None = None,
    review_share: float = SHARE,
) -> dict[str, Any]:
    """Scores and explains each pair of a file, and returns the run's summary.

    Args:
        path: The file of pairs.
        out: Where to write the rows with their results. The suffix gives the format.
        model: A model's name or folder.
        workspace: The folder of cached stages and SQL views.
        a: The column of the first text (the answer), by name or by number from 1.
        b: The column of the second text (the reference).
        id: A column to show as `input_id` in SQL.
        sheet: The sheet of a workbook.
        delimiter: One character, or `tab`. Found in the file if not given, as the next two are.
        header: Whether the first row names the columns.
        encoding: The text's encoding, such as `cp1251`.
        shard_rows: The most rows in a shard.
        guard_formulas: Keep spreadsheets from running cells of the output as formulas.
        workers: Compute shards in this many local processes.
        dask: Compute shards on the Dask cluster whose scheduler has this address.
        rows: Where a JSON document keeps its rows, such as `results.results`.
        input_format: Such as `csv` or `jsonl`, where it cannot be told from the file.
        raw_text: Compare markup and typos as they stand.
        b_file: One or more files whose lines pair up with the lines of `path`.
        question: The column of the questions, for a model that was trained with them.
        review: Where to write the rows that a trained model is least sure of.
        review_share: The share of the graded rows that go there.
    """
    options = read_options(**reading_among(locals()))
    place = Workspace.locate(workspace)
    found = find_scorer(model, place.models)
    source = InputFile(path, options, found)
    where = Workers(workers, dask)
    unsure = (review, review_share) if review else None
    summary = deliver_file(source, found, place, out, shard_rows, guard_formulas, where, unsure)
    show_run(summary)
    notify(f"Scored {summary['rows']:,} rows of {summary['file']}.")
    return summary
