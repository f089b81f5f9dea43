"""What `score-file` and `check-file` share: a file's rows to results, an output and a summary."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from pairlens.flows.runtime.progress import report
from pairlens.flows.runtime.runner import task_runner
from pairlens.flows.runtime.workers import Workers
from pairlens.jobs.runner import Results
from pairlens.models.folder import Model
from pairlens.options import RowByRow
from pairlens.storage.locations import Location, locate
from pairlens.storage.reading.input_file import InputFile
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.housekeeping import withdrawn_if_changed
from pairlens.storage.writing import check_output, write_page, write_results
from pairlens.tasks.artifacts import show_run

# By a file's ending, what makes its text of the results and a title.
Pages = Mapping[str, Callable[[Results, str], str]]


def run_file(
    source: InputFile,
    model: Model,
    workspace: Workspace,
    options: RowByRow,
    summarise: Callable[[Results], dict[str, Any]],
    pages: Pages,
    write_more: Callable[[Results], dict[str, Any]] | None = None,
) -> dict[str, Any]:
    """Returns the run's summary, with what `write_more` adds to it."""
    out = locate(options.out) if options.out else None
    if out:
        check_output(out, source.inputs, reports=options.checks)
    workers = Workers(options.workers, options.dask)
    with task_runner(model, workspace, workers, options.shard_rows) as runner:
        (results,), (run,) = runner.results([source]), runner.runs
        summary = {"run_id": run.run_id, "file": run.file, "out": str(out) if out else None}
        figures = {"model": model.name, "rows": run.rows} | summarise(results)
        cached = len(run.shards) * len(run.tables) - runner.computed
        counts = {"computed": runner.computed, "cached": cached}
        with withdrawn_if_changed(workspace, run, source):
            if out or write_more:
                report("Writing", run.rows, run.rows)
            if out:
                runner.step("write_output", lambda: _write(out, source, results, options, pages))
            if write_more:
                figures |= runner.step("write_review", lambda: write_more(results))
    show_run(summary | figures | counts)
    return summary | figures | counts


def _write(
    out: Location,
    source: InputFile,
    results: Results,
    options: RowByRow,
    pages: Pages,
) -> None:
    if page := pages.get(out.suffix.lower()):
        text = page(results, source.path.name)
        source.check_unchanged()
        write_page(out, text)
    else:
        write_results(out, results.tables(), guard_formulas=options.guard_formulas)
