"""`pairlens grade`."""

from __future__ import annotations

import json
from argparse import Namespace

from pairlens.cli import options
from pairlens.options import GradeFile
from pairlens.report.terminal import say


def declare(commands: options.Commands) -> None:
    parser = options.command(commands, "grade", run, "mark a quiz's export, and write a gradebook")
    parser.set_defaults(flow="pairlens.flows.grade:grade_quiz")
    what = "a row for each pupil, as Google Forms, Microsoft Forms, Moodle or Canvas export it"
    parser.add_argument("path", metavar="RESPONSES", help=what)
    options.add_json(parser, "the summary")
    options.add(parser, GradeFile, "path")


def run(args: Namespace) -> int:
    from pairlens.cli.running import flow_session
    from pairlens.jobs.quiz_files import QuizFiles
    from pairlens.jobs.runner import grading_model
    from pairlens.report.console import facts_view, show
    from pairlens.report.run import shortest
    from pairlens.text.graphemes import head

    given = GradeFile.among(vars(args))
    files = QuizFiles.read(given)
    grading_model(given)
    for number, question in sorted(dict(reversed(files.quiz.questions().keys())).items()):
        column = files.quiz.columns[number]
        asked = "" if question.text == column else f", for {head(question.text, 80)!r}"
        named = head(column, 80)
        say(f"Question {number} is the column {named!r}{asked}. Points: {question.points:g}")
    for note in files.notes:
        say(note)
    with flow_session(args) as call:
        found = call(given)
    for note in found["notes"][len(files.notes) :]:
        say(note)
    if args.json:
        print(json.dumps(found))
        return 0
    facts = {"pupils": f"{found['pupils']:,}"}
    if found["pupils"]:
        facts["mean"] = f"{found['mean']:.1f} of {found['out_of']:g}"
        facts["marks"] = ", ".join(f"{n:,} by the {who}" for who, n in found["marked_by"].items())
    written = (name for name in ("out", "details", "review", "handouts") if found.get(name))
    show(facts_view(facts | {name: shortest(found[name]) for name in written}))
    return 0
