"""Stops work whose result nobody waits for any more. A thread cannot be stopped from outside."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

T = TypeVar("T")
_CANCEL: ContextVar[Event | None] = ContextVar("cancel", default=None)


class Cancelled(BaseException):
    """It is no `Exception`, so that it is not taken for the failure of a row."""


def run_cancellable(work: Callable[[], T], cancel: Event) -> T:
    """Once `cancel` is set, the work raises `Cancelled` at its next `stop_if_cancelled`."""
    token = _CANCEL.set(cancel)
    try:
        stop_if_cancelled()
        return work()
    finally:
        _CANCEL.reset(token)


def stop_if_cancelled() -> None:
    """Long loops call this between their steps."""
    if (cancel := _CANCEL.get()) and cancel.is_set():
        raise Cancelled
