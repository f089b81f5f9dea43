"""The entry point: parses the call, runs the command, and turns errors into one message."""

from __future__ import annotations

import argparse
import atexit
import gc
import io
import logging
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from pairlens.cli import (
    api,
    check,
    clean,
    compare,
    datasets,
    dedupe,
    diff,
    evaluate,
    grade,
    inspect,
    ists,
    match,
    models,
    reproduce,
    runs,
    score,
    serve,
    sql,
    train,
    verify,
)
from pairlens.cli.startup import import_without_extras
from pairlens.embedding import device
from pairlens.errors import PairlensError
from pairlens.report.terminal import printable
from pairlens.text.urls import without_secrets

COMMANDS = (
    score,
    compare,
    check,
    verify,
    diff,
    inspect,
    sql,
    grade,
    train,
    evaluate,
    dedupe,
    match,
    serve,
    api,
    models,
    runs,
    clean,
    ists,
    datasets,
    reproduce,
)
INTERRUPTED = 130


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pairlens",
        description="Tells how two texts relate, and why: grades, checks and finds duplicates.",
        epilog="Exit status: 0 done, 1 failed, 2 wrong call or unreadable input, "
        "3 a gate such as --fail-under was not passed.",
    )
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for command in COMMANDS:
        command.declare(commands)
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
    # By default, walking Prefect's and the model's objects costs seconds.
    gc.set_threshold(100_000)
    if argv is None:  # This is the whole process. Its exit would walk them all again.
        atexit.register(gc.freeze)
        # The encoder's threads need the interpreter briefly after each batch, and must not wait.
        sys.setswitchinterval(2e-4)
        # OpenBLAS's idle threads would spin, on the cores that the encoder needs.
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
        # Prefect takes over the root logger, and would hide our warnings.
        logger = logging.getLogger("pairlens")
        logger.addHandler(logging.lastResort or logging.StreamHandler())
        logger.setLevel(logging.WARNING)
        logger.propagate = False
    try:
        with plain_interrupts(), ExitStack() as stack:
            if getattr(args, "device", None):
                os.environ[device.VARIABLE] = args.device  # Worker processes read it too.
                device.chosen_device()
            if "flow" in args:
                from pairlens.flows.runtime.session import server_starting

                stack.enter_context(server_starting())
                if argv is None:
                    import_without_extras()
            status = int(args.run(args))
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
    lines = without_secrets(message).split("\n")
    print("pairlens:", "\n".join(map(printable, lines)), file=sys.stderr)
    return status


@contextmanager
def plain_interrupts() -> Iterator[None]:
    """After Ctrl-C, any error leaves this block as `KeyboardInterrupt`.

    Pydantic and DuckDB turn an interrupt into errors of their own, and a pool of processes may
    report its interrupted workers as killed.
    """
    pressed = False

    def press(*_: object) -> None:
        nonlocal pressed
        pressed = True
        raise KeyboardInterrupt

    before = signal.getsignal(signal.SIGINT)
    if before is signal.default_int_handler:  # A script's background job ignores the signal.
        signal.signal(signal.SIGINT, press)
    try:
        yield
    except Exception as error:
        if pressed:
            raise KeyboardInterrupt from error
        raise
    finally:
        signal.signal(signal.SIGINT, before)
