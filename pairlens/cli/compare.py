"""`pairlens compare`."""

from __future__ import annotations

import json
from argparse import Namespace

from pairlens.cli import options


def declare(commands: options.Commands) -> None:
    parser = options.command(commands, "compare", run, "score and explain one pair")
    parser.add_argument("a", metavar="A", help="the first text: the answer")
    parser.add_argument("b", metavar="B", help="the second text: the reference")
    options.add_question(parser, "for a model that was trained with questions", "TEXT")
    options.add_json(parser)
    options.add_raw_text(parser)
    options.add_model(parser)


def run(args: Namespace) -> int:
    from pairlens.api import compare

    options.note_file_names(args.a, args.b)
    given = {name: getattr(args, name) for name in ("question", "model", "workspace", "raw_text")}
    result = compare(args.a, args.b, **given)
    if args.json:
        print(json.dumps(result.to_dict()))
    else:
        from pairlens.report.console import show

        show(result)
    return 0
