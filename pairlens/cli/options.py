"""Options that several commands share."""

from __future__ import annotations

import argparse
import math
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

# What `add_reading` adds, by the names that the flows take.
READING = ("a", "b", "id", "sheet", "delimiter", "header", "encoding")

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


class _StoreLast(argparse.Action):
    """argparse's default action, with a note when an option is given again."""

    _given_in: argparse.Namespace | None = None

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        option_string: str | None = None,
    ) -> None:
        if option_string and self._given_in is namespace:
            note = f"{option_string} is given more than once. The last one is used."
            print("pairlens:", note, file=sys.stderr)
        self._given_in = namespace
        setattr(namespace, self.dest, values)


def command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], int], summary: str
) -> argparse.ArgumentParser:
    description = f"{summary[0].upper()}{summary[1:]}."
    # An abbreviation that works today could become ambiguous with tomorrow's options.
    parser = commands.add_parser(name, help=summary, description=description, allow_abbrev=False)
    parser.register("action", None, _StoreLast)
    parser.set_defaults(run=run)
    return parser


def add_json(parser: argparse.ArgumentParser, what: str = "the result") -> None:
    parser.add_argument("--json", action="store_true", help=f"print {what} as JSON")


def add_workspace(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--workspace",
        metavar="DIR",
        help="folder of cached stages, runs and trained models "
        "(default: $PAIRLENS_WORKSPACE, or ./pairlens-data)",
    )


def add_model(parser: argparse.ArgumentParser, what: str = "the model") -> None:
    parser.add_argument(
        "--model", default="fast", metavar="NAME|DIR", help=f"{what} (default: %(default)s)"
    )
    parser.add_argument(
        "--device",
        metavar="NAME",
        help="where `accurate` runs its cross-encoder: cpu, cuda or cuda:N "
        "(default: $PAIRLENS_DEVICE, or CUDA if there is any)",
    )
    add_workspace(parser)


def add_workers(parser: argparse.ArgumentParser) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument(
        "--workers",
        type=positive,
        metavar="N",
        help="compute shards in N local processes (default: threads of one process)",
    )
    group.add_argument("--dask", metavar="ADDRESS", help="compute shards on this Dask cluster")


def add_guard(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--no-formula-guard",
        dest="guard_formulas",
        action="store_false",
        help="leave cells that a spreadsheet would run as formulas as they are",
    )


def add_reading(parser: argparse.ArgumentParser, label: bool = False) -> None:
    group = parser.add_argument_group("reading", "COL is a header name, or a number from 1.")
    group.add_argument("--a", metavar="COL", help="the first text: the answer")
    group.add_argument("--b", metavar="COL", help="the second text: the reference")
    group.add_argument("--id", metavar="COL", help="shown as input_id in SQL")
    if label:
        group.add_argument("--label", metavar="COL", help="the gold label")
    group.add_argument("--sheet", help="the sheet of a workbook")
    found = "(default: found in the file)"
    group.add_argument("--delimiter", metavar="CHAR", help=f"one character, or tab {found}")
    group.add_argument("--encoding", metavar="NAME", help=f"such as cp1251 {found}")
    group.add_argument(
        "--header",
        action=argparse.BooleanOptionalAction,
        help=f"whether the first row names the columns {found}",
    )


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def similarity(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 <= value <= 5:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 5, such as 3.5")
    return value
