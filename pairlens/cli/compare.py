"""`pairlens compare`."""

from __future__ import annotations

import json
from argparse import Namespace

from pairlens.cli import options
from pairlens.options import OnTexts


def declare(commands: options.Commands) -> None:
    parser = options.command(commands, "compare", run, "score and explain one pair")
    parser.add_argument("a", metavar="A", help="the first text: the answer")
    parser.add_argument("b", metavar="B", help="the second text: the reference")
    parser.add_argument("--question", metavar="TEXT", help="for a model trained with questions")
    options.add_json(parser)
    options.add(parser, OnTexts)


def run(args: Namespace) -> int:
    from pairlens.api import compare

    options.note_file_names(args.a, args.b)
    result = compare(args.a, args.b, question=args.question, **vars(OnTexts.among(vars(args))))
    if args.json:
        print(json.dumps(result.to_dict()))
    else:
        from pairlens.report.console import show

        show(result)
    return 0
