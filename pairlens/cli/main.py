"""The entry point: parses the call, runs the command, and turns errors into one message."""

from __future__ import annotations

import argparse
import gc
import io
import os
import pkgutil
import sys
from collections.abc import Sequence

from pairlens.cli.interrupts import plain_interrupts
from pairlens.cli.terminal import printable
from pairlens.embedding import device
from pairlens.errors import PairlensError

# Modules of `pairlens.cli.parsers`.
COMMANDS = (
    "score compare inspect sql train evaluate match serve models runs ists datasets reproduce"
)
INTERRUPTED = 130


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pairlens",
        description="Scores how alike two texts are (0 to 5), and says why.",
        epilog="Exit status: 0 done, 1 failed, 2 wrong call or unreadable input, "
        "3 mean under --fail-under.",
    )
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name in COMMANDS.split():
        pkgutil.resolve_name(f"pairlens.cli.parsers.{name}:declare")(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = build_parser()
    args = parser.parse_args(argv)
    if args.version:
        from importlib.metadata import version

        print(f"pairlens {version('pairlens')}")
        return 0
    if "run" not in args:
        parser.print_help(sys.stderr)
        return 2
    gc.set_threshold(
        100_000
    )  # By default, walking Prefect's and the model's objects costs seconds.
    try:
        with plain_interrupts():
            if getattr(args, "device", None):
                os.environ[device.VARIABLE] = args.device  # Worker processes read it too.
                device.chosen_device()
            status = int(pkgutil.resolve_name(f"pairlens.cli.{args.run}")(args))
        sys.stdout.flush()
    except PairlensError as error:
        return _fail(str(error), error.exit_status)
    except BrokenPipeError:
        # The reader has seen enough, as `head` does. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        return _fail(f"{error}. Check the folder's permissions and free space, and run again.", 1)
    except KeyboardInterrupt:
        return _fail("Interrupted. Finished stages are kept.", INTERRUPTED)
    return status


def _fail(message: str, status: int) -> int:
    print("pairlens:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
    return status
