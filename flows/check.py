"""The flow `check-file`: a file of answers to a verdict on each, claim by claim."""

from __future__ import annotations

from typing import Any

from pairlens.flows.runtime.progress import notify
from pairlens.flows.runtime.records import job_flow
from pairlens.flows.runtime.rows import run_file
from pairlens.jobs import check
from pairlens.jobs.review import check_review_file, write_unsure
from pairlens.jobs.runner import Results, model_for
from pairlens.options import CheckFile, takes
from pairlens.pages.checks import checks_page
from pairlens.report import ci
from pairlens.report.terminal import counted
from pairlens.storage.reading.input_file import InputFile, read_options
from pairlens.storage.workspace import Workspace


@job_flow("check-file", "check {path}")
@takes(CheckFile, "path", "out")
def check_file(options: CheckFile) -> dict[str, Any]:
    """Checks each answer of a file, and returns the run's summary."""
    workspace = Workspace.locate(options.workspace)
    model = model_for(options)
    source = InputFile(options.path, read_options(options), model)
    check_review_file(options.review, options.out, source.inputs)

    def write_review(results: Results) -> dict[str, Any]:
        checked = results.tables_and_results()
        return write_unsure(checked, str(options.review), options.guard_formulas)

    review = write_review if options.review else None
    pages = {".html": checks_page, ".md": ci.checks_markdown, ".xml": ci.checks_junit}
    summary = run_file(source, model, workspace, options, check.summary, pages, review)
    rows = counted(summary["rows"], "row")
    counts = "{passed:,} pass, {unsure:,} unsure".format_map(summary)
    notify(f"Checked {rows} of {summary['file']}: {counts}.")
    return summary
