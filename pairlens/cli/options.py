"""Options that several commands share."""

from __future__ import annotations

import argparse
import math
import os
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

from pairlens.errors import InputError
from pairlens.records import INPUT_FORMATS
from pairlens.report.terminal import say

# What `add_reading` adds, by the names that the flows take.
FORMAT_OVERRIDES = ("sheet", "delimiter", "header", "encoding", "rows", "input_format")
READING = ("a", "b", "id", "raw_text", *FORMAT_OVERRIDES)
# What `add_against` adds.
CHECKING = ("source", "reference", "points", "question")
GATE_NOT_PASSED = 3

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


def add_model(
    parser: argparse.ArgumentParser, what: str = "the model", default: str = "fast"
) -> None:
    parser.add_argument(
        "--model", default=default, metavar="NAME|DIR", help=f"{what} (default: %(default)s)"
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
    group = parser.add_argument_group(
        "reading", "COL is a header name, a number from 1, or a path such as outputs.answer."
    )
    group.add_argument("--a", metavar="COL", help="the first text: the answer")
    group.add_argument("--b", metavar="COL", help="the second text: the reference")
    group.add_argument("--id", metavar="COL", help="shown as input_id in SQL")
    if label:
        group.add_argument("--label", metavar="COL", help="the gold label")
    add_raw_text(group)
    add_format_overrides(group)


def add_raw_text(group: argparse._ActionsContainer) -> None:
    group.add_argument(
        "--raw-text", action="store_true", help="compare markup and typos as they stand"
    )


def add_format_overrides(group: argparse._ActionsContainer) -> None:
    group.add_argument("--sheet", help="the sheet of a workbook")
    found = "(default: found in the file)"
    group.add_argument("--rows", metavar="PATH", help="where a JSON document keeps its rows")
    group.add_argument("--input-format", choices=INPUT_FORMATS, help=found)
    group.add_argument("--delimiter", metavar="CHAR", help=f"one character, or tab {found}")
    group.add_argument("--encoding", metavar="NAME", help=f"such as cp1251 {found}")
    group.add_argument(
        "--header",
        action=argparse.BooleanOptionalAction,
        help=f"whether the first row names the columns {found}",
    )


def add_against(parser: argparse.ArgumentParser, metavar: str = "COL") -> None:
    group = parser.add_argument_group(
        "checking", "Give one of the first three; it may be repeated."
    )
    for option, asks in {
        "--source": "does all that the answer says follow from the sources, taken together?",
        "--reference": "does the answer say what one of the references says?",
        "--points": "does the answer make every point of a rubric?",
    }.items():
        group.add_argument(option, action="append", metavar=metavar, help=asks)
    group.add_argument("--question", metavar=metavar, help="what the answer replies to")


def add_question(parser: argparse.ArgumentParser, use: str, metavar: str = "COL") -> None:
    parser.add_argument("--question", metavar=metavar, help=f"what the answer replies to: {use}")


def add_files(parser: argparse.ArgumentParser) -> None:
    """The inputs and outputs of a command that gives each row a result."""
    what = "CSV, TSV, JSONL, Parquet or XLSX; a folder of Parquet parts; a URL; or - for stdin"
    parser.add_argument("files", nargs="*", metavar="FILE", help=what)
    add_line_files(parser)
    parser.add_argument(
        "--out",
        metavar="PATH",
        help="write every row with its results; the suffix gives the format. "
        "A folder for several files, or - for standard output",
    )
    parser.add_argument(
        "--format",
        choices=("csv", "tsv", "jsonl", "parquet", "xlsx", "html"),
        help="the format where --out is a folder (default: parquet) or - (default: csv)",
    )
    add_json(parser, "each file's summary")
    add_guard(parser)
    parser.add_argument(
        "--shard-rows",
        type=positive,
        metavar="N",
        help="the most rows in a shard; it changes memory use and caching, never a result",
    )


def add_line_files(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--a-file", metavar="FILE", help="in place of FILE: an answer on each line")
    parser.add_argument(
        "--b-file", action="append", metavar="FILE", help="its reference on each line; repeatable"
    )


def input_files(args: argparse.Namespace, files: list[str]) -> list[str]:
    """The FILE arguments, or else `--a-file`."""
    if bool(files) == bool(args.a_file) or bool(args.a_file) != bool(args.b_file):
        raise InputError("Give FILE, or else both --a-file and --b-file.")
    return files or [args.a_file]


def add_min_pass_rate(parser: argparse.ArgumentParser, passing: str) -> None:
    parser.add_argument(
        "--min-pass-rate",
        type=share,
        metavar="X",
        help=f"exit 3 if a share under X of a file's rows {passing}; rows that are not ok fail",
    )


def note_file_names(*texts: str) -> None:
    """A command that takes texts may have been given files' names by mistake."""
    if files := [text for text in texts if "." in text and os.path.isfile(text)]:  # noqa: PTH113
        named = " and ".join(map(repr, files))
        say(
            f"pairlens: {named}: taken as text, though there are files so named. For a file's "
            'content write "$(cat FILE)"; for files of rows use `pairlens score` or `check`, '
            "with --a-file and --b-file if they pair up line by line."
        )


def share(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 <= value <= 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 1, such as 0.9")
    return value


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
