"""What the commands that run a flow have in common: the server, and a progress bar."""

from __future__ import annotations

import time
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from pairlens.embedding.downloading import downloads_reported
from pairlens.errors import PairlensError
from pairlens.flows.runtime.progress import listening
from pairlens.flows.runtime.session import prefect_session
from pairlens.models.folder import find_model
from pairlens.options import WithModel
from pairlens.report.console import console
from pairlens.report.run import shortest
from pairlens.report.terminal import say
from pairlens.storage.reading.input_file import InputFile
from pairlens.storage.workspace import Workspace
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.trees import lightgbm_library


def say_columns(sources: Iterable[InputFile]) -> None:
    for source in sources:
        say(f"{shortest(str(source.path))}: {source.layout.describe()}")


@contextmanager
def flow_session(
    args: Namespace, if_idle: Iterable[object] = ()
) -> Iterator[Callable[[WithModel], dict[str, Any]]]:
    """Waits for the server. Yields a function that calls the command's flow, `args.flow`.

    The flow is imported inside the block, since Prefect's settings must be made first.
    """

    def call(options: WithModel) -> dict[str, Any]:
        from pairlens.flows.runtime.records import call_flow

        workspace = str(Workspace.locate(options.workspace).root)
        with progress_bar("Reading"):
            return call_flow(resolve_name(args.flow), replace(options, workspace=workspace))

    def preload() -> None:
        resolve_name(args.flow)
        with suppress(PairlensError):  # The task that needs a part will report it.
            lightgbm_library()
            find_model(args.model or "fast", Workspace.locate(args.workspace).models).load(
                EnglishLexicon
            )

    with ExitStack() as stack:
        with progress_bar("Starting"):
            stack.enter_context(prefect_session(meanwhile=preload, if_idle=if_idle))
        yield call


LOG_SECONDS = 30


@contextmanager
def progress_bar(step: str) -> Iterator[None]:
    """Shows what flows report. Where standard error is a log, a line now and then stands in."""
    screen = console(stderr=True)
    bar = Progress(
        SpinnerColumn(),
        TextColumn("{task.description}"),
        BarColumn(),
        TextColumn("{task.fields[rows]}"),
        TimeElapsedColumn(),
        console=screen,
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
        disable=not screen.is_interactive,
    )
    line = bar.add_task(step, total=None, rows="")
    logged = time.monotonic()

    def show(step: str, done: int, total: int | None) -> None:
        nonlocal logged
        rows = f"{done:,} rows" if total is None else f"{done:,} of {total:,} rows"
        rows = rows if done or total else ""
        bar.update(line, description=step, completed=done, total=total, rows=rows)
        if bar.disable and time.monotonic() - logged > LOG_SECONDS:
            screen.print(f"{step}: {rows}" if rows else step)
            logged = time.monotonic()

    downloading = bar.add_task("Downloading", visible=False, rows="")

    def show_download(done: int, total: int) -> None:
        size = f"{done / 1e6:,.0f} of {total / 1e6:,.0f} MB"
        bar.update(downloading, completed=done, total=total, rows=size, visible=done < total)

    with bar, listening(show), downloads_reported(show_download):
        yield
