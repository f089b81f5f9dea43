"""How a flow tells its caller how far it has come, and the terminal of `serve` what it did."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from pairlens.text.urls import without_secrets

# What is being done, the rows done, and the rows in all where that is known.
Listener = Callable[[str, int, int | None], None]

_listener: ContextVar[Listener | None] = ContextVar("pairlens_progress", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(step: str, done: int = 0, total: int | None = None) -> None:
    if listener := _listener.get():
        listener(step, done, total)


SERVING = "PAIRLENS_SERVING"


def notify(line: str) -> None:
    if SERVING in os.environ:
        shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in without_secrets(line))
        print(f"{datetime.now(UTC):%F %T} {shown}", file=sys.stderr, flush=True)


def notify_failure(flow: Any, flow_run: Any, state: Any) -> None:
    """A flow's `on_failure` hook."""
    notify(f"{flow.name} failed. {(state.message or '').partition('exception: ')[2]}")
