"""`pairlens runs` and `pairlens clean`."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from dataclasses import asdict
from datetime import datetime

from rich import box, filesize
from rich.table import Table

from pairlens.cli.terminal import printable
from pairlens.report.console import cell, show
from pairlens.report.run import shortest
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.housekeeping import clean, remove_run, verify_runs
from pairlens.storage.workspace.manifest import Run, readable_runs

FIELDS = ("run_id", "file", "model", "model_version", "rows", "finished_at")


def listing(args: Namespace) -> int:
    runs, problems = readable_runs(Workspace.locate(args.workspace).existing())
    for problem in problems:
        print("pairlens:", printable(problem), file=sys.stderr)
    if args.json:
        print(json.dumps([{name: getattr(run, name) for name in FIELDS} for run in runs]))
    elif runs:
        show(_table(runs))
    else:
        print("No runs. `pairlens score FILE` makes one.", file=sys.stderr)
    return 0


def _table(runs: list[Run]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.add_column("run_id", no_wrap=True)
    table.add_column("finished", no_wrap=True)
    table.add_column("model", overflow="fold")
    table.add_column("rows", justify="right", no_wrap=True)
    table.add_column("file", overflow="fold")
    for run in runs:
        finished = f"{datetime.fromisoformat(run.finished_at).astimezone():%Y-%m-%d %H:%M}"
        texts = (run.run_id, finished, run.model, f"{run.rows:,}", shortest(run.file))
        table.add_row(*map(cell, texts))
    return table


def remove(args: Namespace) -> int:
    run_id = remove_run(Workspace.locate(args.workspace), args.run_id)
    said = f"Removed run {run_id}. `pairlens clean` frees the files that no other run shares."
    print(printable(said), file=sys.stderr)
    return 0


def verify(args: Namespace) -> int:
    found = verify_runs(Workspace.locate(args.workspace))
    if args.json:
        print(json.dumps(asdict(found)))
    else:
        checked = f"Checked {found.files:,} files of {found.runs:,} run{'s' * (found.runs != 1)}"
        print(f"{checked}:" if found.problems else f"{checked}. All are intact.")
        for problem in found.problems:
            print(printable(problem))
    return 1 if found.problems else 0


def free(args: Namespace) -> int:
    freed = clean(Workspace.locate(args.workspace), args.dry_run)
    if args.json:
        print(json.dumps(asdict(freed)))
        return 0
    files = f"{freed.files:,} file{'s' * (freed.files != 1)} ({filesize.decimal(freed.bytes)})"
    verb = "Would free" if freed.dry_run else "Freed"
    print(f"{verb} {files}." if freed.files else "Nothing to free.")
    if count := freed.runs_under_way:
        print(f"The files of {count} run{'s' * (count > 1)} under way are kept.")
    return 0
