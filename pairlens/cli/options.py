"""The declared options as arguments of a command, and the few that only commands have."""

from __future__ import annotations

import argparse
import math
import os
import sys
from collections.abc import Callable
from dataclasses import MISSING, Field, fields
from typing import Any, TypeAlias

from pairlens.errors import InputError
from pairlens.options import FileFormat, InWorkspace, Options, WithModel
from pairlens.report.terminal import say

GATE_NOT_PASSED = 3
_COLUMNS = "COL is a header name, a number from 1, or a path such as outputs.answer."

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


def add(
    parser: argparse.ArgumentParser, kind: type[Options], *without: str, texts: bool = False
) -> None:
    """An argument for each option of this kind. With `texts`, those of columns take texts."""
    columns = parser.add_argument_group(
        "texts" if texts else "columns", None if texts else _COLUMNS
    )
    formats = parser.add_argument_group("file format", FileFormat.__doc__)
    for own in sorted(fields(kind), key=lambda own: own.default is not MISSING):
        if own.name not in without:
            settings = _argument(own)
            group = formats if hasattr(FileFormat, own.name) else parser
            if settings.get("metavar") == "COL":
                group, settings["metavar"] = columns, "TEXT" if texts else "COL"
            flag = own.metadata.get("flag", f"--{own.name.replace('_', '-')}")
            group.add_argument(flag, dest=own.name, **settings)
    if issubclass(kind, WithModel) and "model" not in without:
        parser.add_argument(
            "--device",
            metavar="NAME",
            help="where `accurate` runs its cross-encoder: cpu, cuda or cuda:N "
            "(default: $PAIRLENS_DEVICE, or CUDA if there is any)",
        )


def _argument(own: Field[Any]) -> dict[str, Any]:
    declared = own.metadata
    if own.type is bool:
        negation = "do not " if own.default else ""
        action = "store_false" if own.default else "store_true"
        return {"action": action, "help": negation + declared["help"]}
    if own.type == bool | None:
        return {"action": argparse.BooleanOptionalAction, "help": declared["help"]}
    settings = {name: declared.get(name) for name in ("help", "metavar", "choices")}
    if own.default is MISSING:
        settings["required"] = True
    elif own.default is not None:
        settings |= {"default": own.default, "help": f"{declared['help']} (default: {own.default})"}
    if declared.get("repeated"):
        settings |= {"action": "append", "help": f"{declared['help']} (repeatable)"}
    if "within" in declared:
        settings["type"] = number(*declared["within"])
    return settings


def number(low: int, high: int | None = None) -> Callable[[str], float]:
    """Parses a number from `low` to `high`, or without `high` a whole one from `low` on."""

    def parse(text: str) -> float:
        try:
            value = float(text) if high else int(text)
        except ValueError:
            value = math.nan
        if not low <= value <= (high or value):
            allowed = (
                f"a number from {low} to {high}" if high else f"a whole number above {low - 1}"
            )
            raise argparse.ArgumentTypeError(f"{text!r} is not {allowed}")
        return value

    return parse


def add_workspace(parser: argparse.ArgumentParser) -> None:
    add(parser, InWorkspace)


def add_a_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--a-file", metavar="FILE", help="in place of FILE: an answer on each line")


def input_files(args: argparse.Namespace, files: list[str]) -> list[str]:
    """The FILE arguments, or else `--a-file`."""
    if bool(files) == bool(args.a_file) or bool(args.a_file) != bool(args.b_file):
        raise InputError("Give FILE, or else both --a-file and --b-file.")
    return files or [args.a_file]


def add_files(parser: argparse.ArgumentParser, passing: str, *more_formats: str) -> None:
    """The inputs, outputs and gate of a command that gives each row a result."""
    what = "CSV, TSV, JSONL, Parquet or XLSX; a folder of Parquet parts; a URL; or - for stdin"
    parser.add_argument("files", nargs="*", metavar="FILE", help=what)
    add_a_file(parser)
    parser.add_argument(
        "--out",
        metavar="PATH",
        help="write every row with its results; the suffix gives the format. "
        "A folder for several files, or - for standard output",
    )
    parser.add_argument(
        "--format",
        choices=("csv", "tsv", "jsonl", "parquet", "xlsx", "html", *more_formats),
        help="the format where --out is a folder (default: parquet) or - (default: csv)",
    )
    add_json(parser, "each file's summary")
    parser.add_argument(
        "--min-pass-rate",
        type=number(0, 1),
        metavar="X",
        help=f"exit 3 if a share under X of a file's rows {passing}; rows that are not ok fail",
    )


def is_streamed(args: argparse.Namespace) -> bool:
    """Whether the rows go to standard output."""
    if args.json and args.out == "-":
        raise InputError("--json and --out - both write to standard output. Leave one out.")
    return bool(args.out == "-")


def note_file_names(*texts: str) -> None:
    """A command that takes texts may have been given files' names by mistake."""
    if files := [text for text in texts if "." in text and os.path.isfile(text)]:  # noqa: PTH113
        named = " and ".join(map(repr, files))
        say(
            f"pairlens: {named}: taken as text, though there are files so named. For a file's "
            'content write "$(cat FILE)"; for files of rows use `pairlens score` or `check`, '
            "with --a-file and --b-file if they pair up line by line."
        )
