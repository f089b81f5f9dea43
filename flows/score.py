"""The flow `score-file`: a file of pairs to scored and explained rows."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Any

from prefect import flow

from pairlens.flows.runtime.progress import notify, notify_failure, report
from pairlens.flows.runtime.staging import stage_file
from pairlens.flows.runtime.workers import Workers
from pairlens.models.folder import find_scorer
from pairlens.pages.scores import MOST_PAIRS, scores_page
from pairlens.stages.pairs import SHARD_ROWS
from pairlens.storage.reading.input_file import InputFile, read_options
from pairlens.storage.results import overview, page_rows, scored_rows
from pairlens.storage.results.summary import summarise
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.housekeeping import withdrawn_if_changed
from pairlens.storage.workspace.store import StageStore
from pairlens.storage.workspace.under_way import under_way
from pairlens.storage.writing import check_output, is_page, write_page
from pairlens.tasks.artifacts import show_run
from pairlens.tasks.publish import write_output
from pairlens.tasks.stage import run_step


@flow(
    name="score-file",
    flow_run_name="score {path}",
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
    """
    options = read_options(
        header, a=a, b=b, id=id, sheet=sheet, delimiter=delimiter, encoding=encoding
    )
    place = Workspace.locate(workspace)
    found = find_scorer(model, place.models)
    source = InputFile(path, options, found)
    target = Path(out).expanduser().absolute() if out else None
    if target:
        check_output(target, [source.path])
    store = StageStore(place.create().root)

    with under_way(place):
        run, computed = stage_file(source, found, place, shard_rows, Workers(workers, dask))
        if target:
            with withdrawn_if_changed(place, run, source):
                report("Writing", run.rows, run.rows)
                if is_page(target):
                    rows = page_rows(store, run, found, range(min(run.rows, MOST_PAIRS)))
                    page = scores_page(source.path.name, found.name, overview(store, run), rows)
                    source.check_unchanged()
                    run_step("write page", write_page, target, page)
                else:
                    write_output(target, scored_rows(store, run, source, found), guard_formulas)
        summary = summarise(store, run, computed, str(target) if target else None)
    show_run(summary)
    notify(f"Scored {summary.rows:,} rows of {summary.file}.")
    return asdict(summary)
