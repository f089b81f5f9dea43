"""The progress bar, on standard error."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from pairlens.flows.runtime.progress import listening
from pairlens.report.console import console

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

    with bar, listening(show):
        yield
