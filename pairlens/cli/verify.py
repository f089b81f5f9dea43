"""`pairlens verify`."""

from __future__ import annotations

import json
import warnings
from argparse import Namespace

from pairlens.cli import options
from pairlens.errors import InputError
from pairlens.options import Checking, Verifying
from pairlens.records import AGAINST
from pairlens.report.terminal import say


def declare(commands: options.Commands) -> None:
    parser = options.command(commands, "verify", run, "check one answer, claim by claim")
    parser.add_argument(
        "answer", nargs="?", metavar="ANSWER", help="the text to check, unless --messages has it"
    )
    options.add_json(parser)
    options.add(parser, Checking, "a", "b", "judge_limit", texts=True)


def run(args: Namespace) -> int:
    from pairlens.api import verify

    given = {kind: texts for kind in AGAINST if (texts := getattr(args, kind))}
    is_whole = args.messages or (given and args.answer is not None)
    if not is_whole or (args.points and (args.messages or len(given) > 1)):
        raise InputError(
            "Give an ANSWER with --source, --reference or both, or with --points; or --messages."
        )
    try:
        messages = args.messages and json.loads(args.messages)
    except ValueError as error:
        raise InputError(
            f'--messages takes JSON ({error}). For a file, write "$(cat FILE)".'
        ) from error
    options.note_file_names(args.answer or "", *(text for own in given.values() for text in own))
    with warnings.catch_warnings(record=True) as warned:  # Such as a judge's failure.
        result = verify(
            args.answer,
            **{kind: texts if len(texts) > 1 else texts[0] for kind, texts in given.items()},
            messages=messages,
            question=args.question,
            **vars(Verifying.among(vars(args))),
        )
    for warning in warned:
        say(str(warning.message))
    if args.json:
        print(json.dumps(result.to_dict()))
    else:
        from pairlens.report.console import show

        show(result)
    return 0
