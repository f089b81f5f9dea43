"""The flow `grade-quiz`: from a quiz's export to a gradebook."""

from __future__ import annotations

from pathlib import PurePath
from typing import Any

from pairlens.flows.runtime.progress import notify, report
from pairlens.flows.runtime.records import job_flow
from pairlens.flows.runtime.runner import task_runner
from pairlens.flows.runtime.workers import THREADS_HERE
from pairlens.jobs.grade import Graded
from pairlens.jobs.quiz_files import QuizFiles
from pairlens.jobs.runner import grading_model
from pairlens.options import GradeFile, takes
from pairlens.pages.quiz import handouts, quiz_page
from pairlens.report.terminal import counted
from pairlens.storage.locations import locate
from pairlens.storage.workspace import Workspace
from pairlens.storage.writing import hand_edits, is_page, write_page, write_results


@job_flow("grade-quiz", "grade {path}")
@takes(GradeFile, "path", "out")
def grade_quiz(options: GradeFile) -> dict[str, Any]:
    """Marks every answer, writes the files that are asked for, and returns the summary."""
    files, workspace = QuizFiles.read(options), Workspace.locate(options.workspace)
    with task_runner(grading_model(options), workspace, THREADS_HERE) as runner:
        graded = Graded(files.quiz, files.marks, runner)
        report("Writing")
        written = runner.step("write_output", lambda: _write(graded, files, options))
    notify(f"Graded {counted(len(files.quiz.pupils), 'pupil')} of {files.quiz.name}.")
    return graded.summary() | written


def _write(graded: Graded, files: QuizFiles, options: GradeFile) -> dict[str, Any]:
    files.check_outputs()  # One may have been saved during the run.
    tables = {"out": graded.gradebook, "details": graded.details, "review": graded.review}
    for name, path in files.outputs.items():
        if is_page(path):
            write_page(path, quiz_page(graded, PurePath(files.quiz.name).name))
        else:
            write_results(path, [tables[name]()], guard_formulas=options.guard_formulas)
        hand_edits.record(path)
    notes = files.notes + graded.notes()
    if options.handouts:
        notes += files.remove_stale_handouts(locate(options.handouts))
    pages = handouts(graded, PurePath(files.quiz.name).stem)
    for path, page in zip(files.handouts, pages, strict=False):
        write_page(path, hand_edits.sealed(page))
    written = {name: str(path) for name, path in files.outputs.items()}
    return written | {"handouts": options.handouts, "notes": notes}
