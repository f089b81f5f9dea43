"""`pairlens diff`."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from pathlib import Path

from pairlens.cli import options
from pairlens.options import Diffing
from pairlens.report.terminal import counted, say


def declare(commands: options.Commands) -> None:
    summary = "tell whether one result file is really worse than another"
    parser = options.command(commands, "diff", run, summary)
    parser.add_argument("old", metavar="OLD", help="a file that `score` or `check` wrote")
    parser.add_argument("new", metavar="NEW", help="the same for the new version")
    parser.add_argument(
        "--fail-if-worse",
        action="store_true",
        help="exit 3 if the pass rate, the support or the similarity fell by more than chance",
    )
    options.add_json(parser)
    options.add(parser, Diffing)


def run(args: Namespace) -> int:
    from pairlens.jobs.diff import compare_results
    from pairlens.jobs.result_file import ResultFile
    from pairlens.pages.changes import changes_page
    from pairlens.report import ci
    from pairlens.report.changes import changes_view
    from pairlens.report.console import show
    from pairlens.storage import writing
    from pairlens.storage.locations import locate
    from pairlens.storage.reading.input_file import read_options
    from pairlens.storage.workspace import Workspace

    streamed = options.is_streamed(args)
    out = locate(args.out) if args.out and not streamed else None
    if out:
        writing.check_output(out, [locate(args.old), locate(args.new)], reports=True)
    reading = read_options(Diffing.among(vars(args), id=None))
    workspace = Workspace.locate(args.workspace)
    old, new = (ResultFile(path, reading, workspace) for path in (args.old, args.new))
    found = compare_results(old, new, args.id)
    if len(found.listed) and not (old.answer and new.answer):
        say("It is not evident which column holds the answers. To see them, name it with --a.")
    pages = {".html": changes_page, ".md": ci.changes_markdown, ".xml": ci.changes_junit}
    if streamed:
        writing.write_stream(sys.stdout.buffer, [found.changed], "csv", args.guard_formulas)
    elif out and (page := pages.get(out.suffix.lower())):
        writing.write_page(out, page(f"{Path(args.old).name} to {Path(args.new).name}", found))
    elif out:
        writing.write_results(out, [found.changed], guard_formulas=args.guard_formulas)
    for name, path in (("only_old", args.old), ("only_new", args.new)):
        if found.summary[name]:
            say(f"Left out: {counted(found.summary[name], 'row')} only in {path}.")
    if args.json:
        print(json.dumps(found.summary))
    else:
        show(changes_view(found), stderr=streamed)
    if args.fail_if_worse and found.summary["regressed"]:
        say(f"{args.new} is worse than {args.old}.")
        return options.GATE_NOT_PASSED
    return 0
