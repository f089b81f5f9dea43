"""`pairlens reproduce`: trains a system, tests it, and prints its figures."""

from __future__ import annotations

import argparse
import json
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from pairlens.cli import options
from pairlens.errors import InputError

_RESOURCES = {"dt-team": ("vectors", "ppdb"), "fbk": ("vectors", "glove"), "shipped": ()}


def declare(commands: options.Commands) -> None:
    summary = "train a published system or the shipped model, and print its figures"
    parser = options.command(commands, "reproduce", run, summary)
    parser.add_argument("what", choices=("dt-team", "fbk", "shipped"))
    parser.add_argument("--data", required=True, metavar="DIR", help="the folder of data sets")
    parser.add_argument(
        "--out", metavar="DIR", help="write the model folders here (default: the workspace)"
    )
    parser.add_argument(
        "--vectors",
        metavar="FILE",
        help="dt-team, fbk: word2vec or GloVe vectors (default: NLTK's Google News sample)",
    )
    parser.add_argument(
        "--glove",
        metavar="FILE",
        help="fbk: the third vector space (default: the encoder's word table)",
    )
    parser.add_argument(
        "--ppdb",
        metavar="FILE",
        help="dt-team: PPDB, or a list of word pairs (default: the one in --data)",
    )
    parser.add_argument(
        "--only",
        choices=("identification", "six-layers", "accurate", "fast", "check"),
        help="shipped: make just this one, on the packaged others",
    )
    options.add_json(parser, "the figures")
    options.add_workspace(parser)


def run(args: argparse.Namespace) -> int:
    from pairlens.cli.running import progress_bar
    from pairlens.flows.runtime.session import prefect_session
    from pairlens.report.agreement import figure_tables
    from pairlens.report.console import show
    from pairlens.storage.workspace import Workspace

    data = Path(args.data).resolve()
    if not data.is_dir():
        raise InputError(
            f"There is no folder {data}. Fill one with `pairlens datasets fetch --data {data}`."
        )
    workspace = Workspace.locate(args.workspace)
    extra: dict[str, Any] = {
        n: Path(v).resolve() for n in ("vectors", "glove", "ppdb") if (v := getattr(args, n))
    }
    if unused := extra.keys() - _RESOURCES[args.what]:
        raise InputError(f"`reproduce {args.what}` takes no --{min(unused)}. Leave it out.")
    for name, path in extra.items():
        if not path.is_file():
            raise InputError(f"There is no file {path}. Mend --{name}, or leave it out.")
    if args.what == "shipped":
        extra["only"] = args.only
    elif args.only:
        raise InputError(f"`reproduce {args.what}` takes no --only. Leave it out.")
    else:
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
