"""What `score` and `check` share: each file through a flow, and its rows to standard output."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

from rich.console import RenderableType

from pairlens.cli.options import GATE_NOT_PASSED, input_files
from pairlens.cli.running import flow_session, say_columns
from pairlens.errors import InputError
from pairlens.models.folder import Model
from pairlens.report.console import console, show
from pairlens.report.run import shortest
from pairlens.report.terminal import say
from pairlens.stages.pairs import SHARD_ROWS
from pairlens.storage.locations import locate
from pairlens.storage.reading.input_file import InputFile, read_options
from pairlens.storage.results import scored_rows
from pairlens.storage.results.review import check_review
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.housekeeping import withdrawn_if_changed
from pairlens.storage.workspace.manifest import Run, read_run
from pairlens.storage.workspace.store import StageStore
from pairlens.storage.writing import check_output, write_stream
from pairlens.storage.writing.output import STANDARD_OUTPUT, plan_outputs

SHOWN_ROWS = 10
Summary = dict[str, Any]


def run_files(
    args: Namespace,
    model: Model,
    reading: dict[str, Any],
    flow: str,
    rows_view: Callable[[StageStore, Run], RenderableType],
    summary_view: Callable[[Summary], RenderableType],
    gate: Callable[[Summary], str | None],
    review: tuple[str, float] | None = None,
) -> int:
    """Checks the whole call first, so that a mistake does not cost the server's start.

    `flow` names a function of the module `args.flow`. `gate` says why a file does not pass, if so.
    """
    streamed = args.out == STANDARD_OUTPUT
    if args.json and streamed:
        raise InputError("--json and --out - both write to standard output. Leave one out.")
    workspace = Workspace.locate(args.workspace)
    reading = reading | {"b_file": args.b_file}
    options = read_options(check=model.recipe == "check", **reading)
    sources = [InputFile(file, options, model) for file in input_files(args, args.files)]
    workspace.create()  # Before an output's folder inside it, so that it is private.
    targets = plan_outputs([source.path for source in sources], args.out, args.format)
    if args.b_file and targets[0]:
        check_output(targets[0], sources[0].inputs)
    further = {}
    if review:
        check_review(locate(review[0]), model, sources[0], targets[0])
        further = {"review": str(locate(review[0])), "review_share": review[1]}
    store, shard_rows = StageStore(workspace.root), args.shard_rows or SHARD_ROWS

    def present(summary: Summary, source: InputFile, run: Run) -> None:
        if not run.rows:
            say(f"{shortest(run.file)} has no rows to {'check' if options.check else 'score'}.")
        if args.json:
            print(json.dumps(summary), flush=True)
            return
        screen = console(stderr=streamed)
        if streamed:
            tables = scored_rows(store, run, source, model)
            with withdrawn_if_changed(workspace, run, source):
                write_stream(sys.stdout.buffer, tables, args.format or "csv", args.guard_formulas)
        elif args.out is None and run.rows:
            show(rows_view(store, run))
            if (more := run.rows - SHOWN_ROWS) > 0:
                name = "checked" if options.check else "scored"
                screen.print(f"... and {more:,} more. Write them all with --out {name}.csv.")
            screen.print()
        screen.print(summary_view(summary), soft_wrap=True)
        sys.stdout.flush()

    say_columns(sources)
    if "question" in model.columns and not all(source.layout.question for source in sources):
        say(f"{model.name} was trained with questions, and grades less well without --question.")
    status = 0

    def conclude(summary: Summary, source: InputFile) -> None:
        nonlocal status
        present(summary, source, read_run(workspace, summary["run_id"]))
        if why := gate(summary):
            say(f"{shortest(summary['file'])}: {why}")
            status = GATE_NOT_PASSED

    with flow_session(args) as call:
        for source, target in zip(sources, targets, strict=True):
            source.check_unchanged()
            summary = call(
                resolve_name(f"{args.flow}:{flow}"),
                path=str(source.path),
                out=str(target) if target else None,
                shard_rows=shard_rows,
                guard_formulas=args.guard_formulas,
                **reading,
                **further,
            )
            conclude(summary, source)
    return status


def under_pass_rate(summary: Summary, least: float | None) -> str | None:
    rate = summary["pass_rate"] or 0
    if least is None or rate >= least:
        return None
    return f"the pass rate, {rate:.4g}, is under {least:g}."
