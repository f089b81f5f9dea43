"""`pairlens serve`."""

from __future__ import annotations

import argparse
import os
from argparse import Namespace
from functools import partial
from typing import Any

from pairlens.cli import options
from pairlens.options import Watching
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
    options.add(parser, Watching, "inbox", "outbox", "quiet_seconds", "stall_seconds")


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
    from pairlens.jobs.runner import model_for
    from pairlens.models.folder import model_names
    from pairlens.storage.inbox import make_folders
    from pairlens.storage.locations import address
    from pairlens.storage.workspace import Workspace
    from pairlens.storage.writing import check_output

    given = Watching.among(vars(args))
    check = given.checks
    workspace = Workspace.locate(args.workspace)
    found = model_for(given)
    model = found.path.name if args.model in model_names(workspace.models) else str(found.path)
    inbox, outbox = make_folders(args.inbox, args.outbox, workspace)
    check_output(outbox / "FILE.parquet", [])
    shared = {"model": "fast" if check else model, "workspace": str(workspace.create().root)}
    shared |= {name: getattr(args, name) for name in ("workers", "dask") if getattr(args, name)}
    reading = {name: value for name, value in vars(given).items() if value is not None}
    watched = reading | shared | {"inbox": address(inbox), "outbox": address(outbox)}
    watched |= {"check": check, "model": model}
    say("Starting.")
    serve(args.port, args.cron, watched, shared, partial(_announce, args.cron, watched))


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
