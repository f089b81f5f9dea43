"""The flow `match-lists`: the duplicates in one list, or the best matches between two."""

from __future__ import annotations

import sys
from typing import Any

from pairlens.flows.runtime.progress import report
from pairlens.flows.runtime.records import job_flow
from pairlens.flows.runtime.runner import task_runner
from pairlens.flows.runtime.workers import Workers
from pairlens.jobs.match import Matches
from pairlens.jobs.pairing import Lists
from pairlens.jobs.runner import model_for
from pairlens.options import MatchFiles, takes
from pairlens.pages.matches import matches_page
from pairlens.storage.locations import locate
from pairlens.storage.reading.text_list import read_lists
from pairlens.storage.workspace import Workspace
from pairlens.storage.writing import is_page, write_page, write_results, write_stream
from pairlens.storage.writing.output import STANDARD_OUTPUT


@job_flow("match-lists", "match {paths}")
@takes(MatchFiles, "paths")
def match_lists(options: MatchFiles) -> dict[str, Any]:
    """Scores each item with its nearest neighbours, and returns the summary."""
    given, workspace = read_lists(options.paths, options), Workspace.locate(options.workspace)
    model = model_for(options)
    with task_runner(model, workspace, Workers(options.workers, options.dask)) as runner:
        lists = Lists.prepared(given, runner, options.raw_text)
        matches = Matches(lists, runner, options, options.dedupe)
        run = runner.publish(str(locate(options.paths[0])), {"a": "a", "b": "b"})
    report("Writing")
    runner.step("write_output", lambda: _write(matches, options))
    return {"run_id": run.run_id, "out": options.out, **matches.summary()}


def _write(matches: Matches, options: MatchFiles) -> None:
    if options.out != STANDARD_OUTPUT and is_page(locate(options.out)):
        write_page(locate(options.out), matches_page(matches))
        return
    found = matches.duplicates
    rows = [found.table(options.drop) if found and options.dedupe else matches.table()]
    if options.out == STANDARD_OUTPUT:
        write_stream(sys.stdout.buffer, rows, options.format or "csv", options.guard_formulas)
    else:
        write_results(locate(options.out), rows, guard_formulas=options.guard_formulas)
