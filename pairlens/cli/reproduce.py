"""`pairlens reproduce`: trains a system, tests it, and prints its figures."""

from __future__ import annotations

import argparse
import json
import sys
from importlib import import_module
from pathlib import Path

from pairlens.cli.progress import progress_bar
from pairlens.errors import InputError
from pairlens.flows.runtime.session import prefect_session
from pairlens.report.console import show
from pairlens.report.figures import figure_tables
from pairlens.storage.workspace import Workspace

_RESOURCES = {"dt-team": ("vectors", "ppdb"), "fbk": ("vectors", "glove"), "shipped": ()}


def run(args: argparse.Namespace) -> int:
    data = Path(args.data).resolve()
    if not data.is_dir():
        raise InputError(
            f"There is no folder {data}. Fill one with `pairlens datasets fetch --data {data}`."
        )
    workspace = Workspace.locate(args.workspace)
    extra = {n: Path(v).resolve() for n in ("vectors", "glove", "ppdb") if (v := getattr(args, n))}
    if unused := extra.keys() - _RESOURCES[args.what]:
        raise InputError(f"`reproduce {args.what}` takes no --{min(unused)}. Leave it out.")
    for name, path in extra.items():
        if not path.is_file():
            raise InputError(f"There is no file {path}. Mend --{name}, or leave it out.")
    if args.what != "shipped":
        extra["workspace"] = workspace.root
    if args.out:
        out = Path(args.out).resolve()
    else:
        # The name `fast` always means the packaged model, so a copy is kept apart.
        workspace.create()
        out = workspace.root / "reproduced" if args.what == "shipped" else workspace.models
    with progress_bar("Starting"), prefect_session():
        flow = import_module(f"pairlens.flows.reproduce.{args.what.replace('-', '_')}").reproduce
        figures = flow(data, out, **extra)
    if args.json:
        print(json.dumps([figure._asdict() for figure in figures]))
    else:
        show(figure_tables(figures))
    print(f"The models are in {out}", file=sys.stderr)
    return 0
