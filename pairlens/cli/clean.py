"""`pairlens clean`."""

from __future__ import annotations

import json
from argparse import Namespace
from dataclasses import asdict

from pairlens.cli import options


def declare(commands: options.Commands) -> None:
    parser = options.command(commands, "clean", run, "free the files that no run needs")
    parser.add_argument("--dry-run", action="store_true", help="only say how much would be freed")
    options.add_json(parser, "the counts")
    options.add_workspace(parser)


def run(args: Namespace) -> int:
    from rich import filesize

    from pairlens.storage.workspace import Workspace
    from pairlens.storage.workspace.housekeeping import clean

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
