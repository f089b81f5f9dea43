"""`pairlens serve`."""

from __future__ import annotations

import argparse
import os
from argparse import Namespace
from functools import partial
from typing import Any

from pairlens.cli import options
from pairlens.cli.options import READING
from pairlens.report.terminal import say
from pairlens.text.urls import without_secrets


def declare(commands: options.Commands) -> None:
    summary = "watch an inbox and serve the deployments, with Prefect's server and UI"
    parser = options.command(commands, "serve", run, summary)
    parser.add_argument(
        "--inbox", default="inbox", metavar="DIR", help="the folder to watch (default: ./inbox)"
    )
    parser.add_argument(
        "--outbox", default="outbox", metavar="DIR", help="gets the results (default: ./outbox)"
    )
    parser.add_argument(
        "--cron",
        default="* * * * *",
        metavar="EXPR",
        help="when to look in the inbox, in UTC (default: '%(default)s', every minute)",
    )
    parser.add_argument(
        "--port",
        type=_port,
        default=4200,
        metavar="N",
        help="the port on 127.0.0.1, or 0 for a free one (default: %(default)s). "
        "Unused if Prefect is configured for a server",
    )
    parser.add_argument(
        "--check",
        action="store_true",
        help="check the inbox's files in place of scoring them; --source and the like imply it",
    )
    options.add_against(parser)
    options.add_reading(parser)
    options.add_model(parser)
    options.add_workers(parser)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def run(args: Namespace) -> int:
    from pairlens.flows.runtime.serve import run_until_stopped

    return run_until_stopped(partial(_serve, args), on_stop=partial(say, "Stopping."))


def _serve(args: Namespace) -> None:
    """Checks the whole call first: a mistake should not wait for the first scheduled run."""
    from pairlens.flows.runtime.serve import serve
    from pairlens.models.folder import find_for, model_names
    from pairlens.storage.inbox import make_folders
    from pairlens.storage.locations import address
    from pairlens.storage.reading.input_file import read_options
    from pairlens.storage.workspace import Workspace
    from pairlens.storage.writing import check_output

    names = (*READING, *options.CHECKING)
    reading = {name: value for name in names if (value := getattr(args, name)) is not None}
    check = read_options(check=args.check, **reading).check
    workspace = Workspace.locate(args.workspace)
    found = find_for(check, args.model, workspace.models)
    model = found.path.name if args.model in model_names(workspace.models) else str(found.path)
    inbox, outbox = make_folders(args.inbox, args.outbox, workspace)
    check_output(outbox / "FILE.parquet", [])
    shared = {"model": "fast" if check else model, "workspace": str(workspace.create().root)}
    shared |= {name: getattr(args, name) for name in ("workers", "dask") if getattr(args, name)}
    watched = {"inbox": address(inbox), "outbox": address(outbox), **reading}
    watched |= {"check": True, "model": model} if check else {}
    say("Starting.")
    serve(args.port, args.cron, watched, shared, partial(_announce, args.cron, shared | watched))


def _announce(cron: str, given: dict[str, Any], api: str, ui: str | None, suffix: str) -> None:
    for line in (
        f"UI         {ui}",
        f"inbox      {given['inbox']}, read at '{cron}' (UTC)",
        f"outbox     {given['outbox']}",
        f"workspace  {given['workspace']}",
        f"model      {given['model']}",
        f"schedule   score-inbox/scheduled{suffix}",
        "",
        f"To score a file now (relative paths begin in {os.path.realpath('.')}):",
        f"  export PREFECT_API_URL={api}",
        f"  prefect deployment run score-file/default{suffix} -p path=pairs.csv -p out=scored.csv"
        " --watch",
        "",
        "Serving. Ctrl-C stops.",
    ):
        say(without_secrets(line))
