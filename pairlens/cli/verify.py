"""`pairlens verify`."""

from __future__ import annotations

import json
from argparse import Namespace

from pairlens.cli import options
from pairlens.errors import InputError
from pairlens.options import Checking, Verifying
from pairlens.records import AGAINST


def declare(commands: options.Commands) -> None:
    parser = options.command(commands, "verify", run, "check one answer, claim by claim")
    parser.add_argument("answer", metavar="ANSWER", help="the text to check")
    options.add_json(parser)
    options.add(parser, Checking, "a", "b", texts=True)


def run(args: Namespace) -> int:
    from pairlens.api import verify

    given = {kind: texts for kind in AGAINST if (texts := getattr(args, kind))}
    if len(given) != 1:
        raise InputError("Give one of --source, --reference and --points. It may be repeated.")
    options.note_file_names(args.answer, *(text for texts in given.values() for text in texts))
    result = verify(
        args.answer,
        **{kind: texts if len(texts) > 1 else texts[0] for kind, texts in given.items()},
        question=args.question,
        **vars(Verifying.among(vars(args))),
    )
    if args.json:
        print(json.dumps(result.to_dict()))
    else:
        from pairlens.report.console import show

        show(result)
    return 0
