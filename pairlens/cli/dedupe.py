"""`pairlens dedupe`."""

from __future__ import annotations

from argparse import Namespace

from pairlens.cli import match, options


def declare(commands: options.Commands) -> None:
    summary = "mark or drop the rows of a list that repeat an earlier one"
    parser = options.command(commands, "dedupe", run, summary)
    parser.add_argument("file", metavar="FILE", help="a text on each line, or in the column --a")
    parser.add_argument(
        "--against",
        dest="other",
        metavar="FILE2",
        help="mark only the rows that repeat a row of this file, such as a training set",
    )
    match.add_matching(parser, "min_similarity")


def run(args: Namespace) -> int:
    return match.run(args, dedupe=True)
