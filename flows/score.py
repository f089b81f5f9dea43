"""The flow `score-file`: a file of pairs to scored and explained rows."""

from __future__ import annotations

from functools import partial
from typing import Any

from pairlens.flows.runtime.progress import notify
from pairlens.flows.runtime.records import job_flow
from pairlens.flows.runtime.rows import run_file
from pairlens.jobs import score
from pairlens.jobs.review import check_review, write_review
from pairlens.jobs.runner import model_for
from pairlens.options import ScoreFile, takes
from pairlens.pages.scores import scores_page
from pairlens.report.terminal import counted
from pairlens.storage.reading.input_file import InputFile, read_options
from pairlens.storage.workspace import Workspace


@job_flow("score-file", "score {path}")
@takes(ScoreFile, "path", "out")
def score_file(options: ScoreFile) -> dict[str, Any]:
    """Scores and explains each pair of a file, and returns the run's summary."""
    workspace = Workspace.locate(options.workspace)
    model = model_for(options)
    source = InputFile(options.path, read_options(options), model)
    check_review(source, model, options)
    review = partial(write_review, options=options) if options.review else None
    pages = {".html": scores_page}
    summary = run_file(source, model, workspace, options, score.summary, pages, review)
    notify(f"Scored {counted(summary['rows'], 'row')} of {summary['file']}.")
    return summary
