"""Stops work whose result nobody waits for any more. A thread cannot be stopped from outside."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

T = TypeVar("T")
_CANCEL: ContextVar[tuple[Event, Callable[[], bool]] | None] = ContextVar("cancel", default=None)
_PAUSE_SECONDS = 0.1


class Cancelled(BaseException):
    """It is no `Exception`, so that it is not taken for the failure of a row."""


def run_cancellable(work: Callable[[], T], cancel: Event, gives_way: Callable[[], bool]) -> T:
    """Once `cancel` is set, the work raises `Cancelled` at its next `stop_if_cancelled`.

    While `gives_way`, it pauses there for a moment, so that more urgent work gets the processor.
    """
    token = _CANCEL.set((cancel, gives_way))
    try:
        stop_if_cancelled()
        return work()
    finally:
        _CANCEL.reset(token)


def stop_if_cancelled() -> None:
    """Long loops call this between their steps."""
    if watched := _CANCEL.get():
        cancel, gives_way = watched
        if cancel.wait(_PAUSE_SECONDS if gives_way() else 0):
            raise Cancelled
