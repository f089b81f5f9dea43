"""`pairlens score`."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING

from pairlens.cli import options
from pairlens.cli.options import READING
from pairlens.errors import InputError
from pairlens.report.terminal import say

if TYPE_CHECKING:
    from pairlens.models.folder import Model
    from pairlens.storage.reading.input_file import InputFile
    from pairlens.storage.results.summary import Summary
    from pairlens.storage.workspace import Workspace

SHOWN_ROWS = 10
UNDER_THE_BAR = 3


def declare(commands: options.Commands) -> None:
    parser = options.command(commands, "score", run, "score and explain files of pairs")
    parser.add_argument("files", nargs="+", metavar="FILE", help="CSV, TSV, JSONL, Parquet or XLSX")
    parser.add_argument(
        "--out",
        metavar="PATH",
        help="write every row with its results; the suffix gives the format. "
        "A folder for several files, or - for standard output",
    )
    parser.add_argument(
        "--format",
        choices=("csv", "tsv", "jsonl", "parquet", "xlsx", "html"),
        help="the format where --out is a folder (default: parquet) or - (default: csv)",
    )
    options.add_json(parser, "each file's summary")
    parser.add_argument(
        "--fail-under",
        type=options.similarity,
        metavar="X",
        help="exit 3 if a file's mean similarity is under X; rows that are not ok count as 0",
    )
    options.add_reading(parser)
    options.add_model(parser)
    options.add_workers(parser)
    options.add_guard(parser)
    parser.add_argument(
        "--shard-rows",
        type=options.positive,
        metavar="N",
        help="the most rows in a shard; it changes memory use and caching, never a result",
    )


def run(args: Namespace) -> int:
    """Checks the whole call first: a mistake should not cost the server's start."""
    from pairlens.cli.running import flow_session, say_columns
    from pairlens.flows.runtime.head_start import HeadStart
    from pairlens.models.folder import find_scorer
    from pairlens.stages.pairs import SHARD_ROWS
    from pairlens.storage.reading.input_file import InputFile, read_options
    from pairlens.storage.results.summary import Summary
    from pairlens.storage.workspace import Workspace
    from pairlens.storage.workspace.store import StageStore
    from pairlens.storage.writing.output import STANDARD_OUTPUT, plan_outputs

    if args.json and args.out == STANDARD_OUTPUT:
        raise InputError("--json and --out - both write to standard output. Leave one out.")
    reading = {name: getattr(args, name) for name in READING}
    workspace = Workspace.locate(args.workspace)
    model = find_scorer(args.model, workspace.models)
    sources = [InputFile(file, read_options(**reading), model) for file in args.files]
    targets = plan_outputs([source.path for source in sources], args.out, args.format)
    store = StageStore(workspace.create().root)
    shard_rows = args.shard_rows or SHARD_ROWS
    say_columns(sources)

    passed = True
    with flow_session(args, HeadStart(sources[0], model, store, shard_rows)) as call:
        from pairlens.flows.score import score_file

        for source, target in zip(sources, targets, strict=True):
            source.check_unchanged()
            fields = call(
                score_file,
                path=str(source.path),
                out=str(target.absolute()) if target else None,
                shard_rows=shard_rows,
                guard_formulas=args.guard_formulas,
                **reading,
            )
            summary = Summary(**fields)
            _show(args, summary, source, model, workspace)
            passed &= _passes(summary, args.fail_under)
    return 0 if passed else UNDER_THE_BAR


def _show(
    args: Namespace, summary: Summary, source: InputFile, model: Model, workspace: Workspace
) -> None:
    from pairlens.report.console import console, show
    from pairlens.report.run import rows_view, shortest, summary_view
    from pairlens.storage.results import rows_at, scored_rows
    from pairlens.storage.workspace.housekeeping import withdrawn_if_changed
    from pairlens.storage.workspace.manifest import read_run
    from pairlens.storage.workspace.store import StageStore
    from pairlens.storage.writing import write_stream
    from pairlens.storage.writing.output import STANDARD_OUTPUT

    if not summary.rows:
        say(f"{shortest(summary.file)} has no rows to score.")
    if args.json:
        print(json.dumps(asdict(summary)), flush=True)
        return
    store, run = StageStore(workspace.root), read_run(workspace, summary.run_id)
    screen = console(stderr=args.out == STANDARD_OUTPUT)
    if args.out == STANDARD_OUTPUT:
        tables = scored_rows(store, run, source, model)
        with withdrawn_if_changed(workspace, run, source):
            write_stream(sys.stdout.buffer, tables, args.format or "csv", args.guard_formulas)
        sys.stdout.flush()
    elif args.out is None and summary.rows:
        rows = rows_at(store, run, range(SHOWN_ROWS))
        show(rows_view(rows))
        if more := summary.rows - len(rows):
            screen.print(f"... and {more:,} more. Write them all with --out scored.csv.")
        screen.print()
    screen.print(summary_view(summary), soft_wrap=True)


def _passes(summary: Summary, bar: float | None) -> bool:
    from pairlens.report.run import shortest

    mean = summary.mean_all or 0
    if bar is None or mean >= bar:
        return True
    unscored = summary.rows - summary.status.get("ok", 0)
    which = f"with the {unscored:,} rows that are not ok counted as 0, " if unscored else ""
    say(f"{shortest(summary.file)}: {which}the mean, {mean:.3f}, is under {bar:g}.")
    return False
