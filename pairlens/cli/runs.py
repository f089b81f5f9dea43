"""`pairlens runs`."""

from __future__ import annotations

import json
import sys
from argparse import SUPPRESS, Namespace
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING

from pairlens.cli import options
from pairlens.report.terminal import printable

if TYPE_CHECKING:
    from rich.table import Table

    from pairlens.storage.workspace.manifest import Run

FIELDS = ("run_id", "file", "model", "model_version", "rows", "finished_at")


def declare(commands: options.Commands) -> None:
    runs = options.command(commands, "runs", listing, "list, verify or remove runs")
    options.add_json(runs, "the runs")
    options.add_workspace(runs)
    actions = runs.add_subparsers(title="commands", metavar="[COMMAND]")
    removing = options.command(actions, "remove", remove, "take a run out of the views")
    removing.add_argument("run_id", metavar="RUN_ID", help="a run's id, or a unique start of it")
    # Without a default, so that a --workspace before `remove` holds.
    removing.add_argument(
        "--workspace", metavar="DIR", default=SUPPRESS, help="the run's workspace"
    )

    verifying = options.command(actions, "verify", verify, "find damaged stage files")
    verifying.add_argument("--workspace", metavar="DIR", default=SUPPRESS, help="the workspace")
    verifying.add_argument("--json", action="store_true", default=SUPPRESS, help="print it as JSON")


def listing(args: Namespace) -> int:
    from pairlens.report.console import show
    from pairlens.storage.workspace import Workspace
    from pairlens.storage.workspace.manifest import readable_runs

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
    from rich import box
    from rich.table import Table

    from pairlens.report.console import cell
    from pairlens.report.run import shortest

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
    from pairlens.storage.workspace import Workspace
    from pairlens.storage.workspace.housekeeping import remove_run

    run_id = remove_run(Workspace.locate(args.workspace), args.run_id)
    said = f"Removed run {run_id}. `pairlens clean` frees the files that no other run shares."
    print(printable(said), file=sys.stderr)
    return 0


def verify(args: Namespace) -> int:
    from pairlens.storage.workspace import Workspace
    from pairlens.storage.workspace.housekeeping import verify_runs

    found = verify_runs(Workspace.locate(args.workspace))
    if args.json:
        print(json.dumps(asdict(found)))
    else:
        checked = f"Checked {found.files:,} files of {found.runs:,} run{'s' * (found.runs != 1)}"
        print(f"{checked}:" if found.problems else f"{checked}. All are intact.")
        for problem in found.problems:
            print(printable(problem))
    return 1 if found.problems else 0
