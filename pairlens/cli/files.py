"""What `score` and `check` share: each file through a flow, and its rows to standard output."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from rich.console import RenderableType

from pairlens.cli.options import GATE_NOT_PASSED, input_files, is_streamed
from pairlens.cli.running import flow_session, say_columns
from pairlens.jobs.runner import Results
from pairlens.jobs.stored import stored_results
from pairlens.models.folder import Model
from pairlens.options import RowByRow
from pairlens.report.console import console, show
from pairlens.report.run import shortest
from pairlens.report.terminal import say
from pairlens.storage.reading.input_file import InputFile, read_options
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.housekeeping import withdrawn_if_changed
from pairlens.storage.workspace.manifest import read_run
from pairlens.storage.workspace.store import StageStore
from pairlens.storage.writing import check_output, write_stream
from pairlens.storage.writing.output import plan_outputs
from pairlens.text.identification import identify
from pairlens.text.screening import plain

SHOWN_ROWS = 10
Summary = dict[str, Any]
Kind = TypeVar("Kind", bound=RowByRow)


def plan(args: Namespace, kind: type[Kind], model: Model) -> list[tuple[InputFile, Kind]]:
    """Each file with its options. A mistake is found here, before the server has started."""
    is_streamed(args)
    reading = read_options(kind.among(vars(args), path=""))
    sources = [InputFile(file, reading, model) for file in input_files(args, args.files)]
    workspace = Workspace.locate(args.workspace)
    if args.out and Path(args.out).absolute().is_relative_to(workspace.root):
        workspace.create()  # Else the output's folder would make it, for all to read.
    paths = [source.path for source in sources]
    targets = plan_outputs(paths, args.out, args.format, reports=reading.check)
    if args.b_file and targets[0]:
        check_output(targets[0], sources[0].inputs, reports=reading.check)
    return [
        (source, kind.among(vars(args), path=str(source.path), out=str(out) if out else None))
        for source, out in zip(sources, targets, strict=True)
    ]


def run_files(
    args: Namespace,
    planned: list[tuple[InputFile, Kind]],
    model: Model,
    rows_view: Callable[[Results], RenderableType],
    summary_view: Callable[[Summary], RenderableType],
    gate: Callable[[Summary], str | None],
) -> int:
    """`gate` says why a file does not pass, if it does not."""
    workspace, streamed, status = Workspace.locate(args.workspace).create(), is_streamed(args), 0

    def present(summary: Summary, source: InputFile) -> None:
        screen, run = console(stderr=streamed), read_run(workspace, summary["run_id"])
        results = stored_results(source, model, StageStore(workspace.root), run)
        if streamed:
            with withdrawn_if_changed(workspace, run, source):
                write_stream(
                    sys.stdout.buffer, results.tables(), args.format or "csv", args.guard_formulas
                )
        elif args.out is None and run.rows:
            show(rows_view(results))
            if (more := run.rows - SHOWN_ROWS) > 0:
                screen.print(f"... and {more:,} more. Write them all with --out results.csv.")
            screen.print()
        screen.print(summary_view(summary), soft_wrap=True)

    say_columns(source for source, _ in planned)
    with flow_session(args, _head_start(planned[0][0])) as call:
        for source, options in planned:
            source.check_unchanged()
            summary = call(options)
            if not summary["rows"]:
                say(f"{shortest(summary['file'])} has no rows.")
            if args.json:
                print(json.dumps(summary))
            else:
                present(summary, source)
            sys.stdout.flush()
            if why := gate(summary):
                say(f"{shortest(summary['file'])}: {why}")
                status = GATE_NOT_PASSED
    return status


def _head_start(source: InputFile) -> Iterator[object]:
    """Tells the languages of the first rows. The run finds them cached, and the word lists read."""
    with suppress(Exception):  # The run will meet it again, and report it.
        for batch in islice(source.batches(), 1):
            for text in batch.a:
                yield identify(plain(text, batch.raw_text) or "")


def under_pass_rate(summary: Summary, least: float | None) -> str | None:
    rate = summary["pass_rate"] or 0
    if least is None or rate >= least:
        return None
    return f"the pass rate, {rate:.4g}, is under {least:g}."
