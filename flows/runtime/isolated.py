"""Calls made in a child process, so that a crash or a hang in one does not take the caller along.

The child sees the caller's folder, environment and Prefect context, so a flow that it calls is a
subflow. It is kept for the next call, with its model loaded, and ends when its parent does.
"""

from __future__ import annotations

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any, TypeVar, cast

from prefect.context import hydrated_context, refresh_global_settings_context, serialize_context
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.utilities.callables import cloudpickle_wrapped_call

from pairlens.errors import InputError, PairlensError
from pairlens.flows.runtime.progress import listening
from pairlens.flows.runtime.server import DETACHED, take_stdin
from pairlens.flows.runtime.workers import Crash

T = TypeVar("T")
START_SECONDS = 600

_idle: list[_Child] = []


def isolated(call: Callable[[], T], stall_seconds: float) -> T:
    """The call's result. Raises `Crash` if it dies, stalls or raises what we do not expect."""
    _idle[:] = [child for child in _idle if child.process.poll() is None]
    child = _idle.pop() if _idle else _Child()
    try:
        outcome = child.ask(call, stall_seconds)
    except BaseException:
        child.stop()
        raise
    _idle.append(child)
    if isinstance(outcome, PairlensError):
        raise outcome
    return cast(T, outcome)


class _Child:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as child; child.main()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            **DETACHED,
        )
        self._replies = _messages(self.process.stdout, lambda: None)

    def ask(self, call: Callable[[], object], stall_seconds: float) -> object:
        request = cloudpickle_wrapped_call(
            _answer, call, os.path.realpath("."), dict(os.environ), serialize_context()
        )
        with suppress(OSError):  # A child that has died is noticed below.
            _send(self.process.stdin, request)
        began, limit = time.monotonic(), max(stall_seconds, START_SECONDS)
        while True:
            try:
                reply = self._replies.get(timeout=limit)
            except Empty:
                raise Crash(f"It made no progress for {limit:.0f} seconds.") from None
            if isinstance(reply, bytes):
                return pickle.loads(reply)
            if reply is None:
                raise _death(self.process.wait())
            # Writing is one long step, which takes longer the longer the rest has taken.
            limit = stall_seconds + (time.monotonic() - began if reply == "Writing" else 0)

    def stop(self) -> None:
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(5)
        self.process.kill()
        self.process.wait()


def _death(status: int) -> PairlensError:
    if -status in (signal.SIGINT, signal.SIGTERM):
        return PairlensError("The scoring process was asked to stop.")
    how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return Crash(f"Its process died ({how}), perhaps for lack of memory.")


def _send(pipe: Any, message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _messages(pipe: Any, at_end: Callable[[], object]) -> SimpleQueue[Any]:
    """What arrives on the pipe, and then None."""
    queue: SimpleQueue[Any] = SimpleQueue()

    def read() -> None:
        with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                queue.put(pickle.load(pipe))
        at_end()
        queue.put(None)

    threading.Thread(target=read, daemon=True).start()
    return queue


def main() -> None:
    """The child. It replies with the name of each step, and then with the pickled outcome."""
    gc.set_threshold(100_000)
    replies: IO[bytes] = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not get among the replies.
    requests = _messages(os.fdopen(take_stdin(), "rb"), lambda: os._exit(0))
    while request := requests.get():
        with listening(lambda step, *_: _send(replies, step)):
            _send(replies, request())


def _answer(
    call: Callable[[], object], folder: str, variables: dict[str, str], context: dict[str, Any]
) -> object:
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    refresh_global_settings_context()
    try:
        with hydrated_context(context):
            return call()
    except Exception as error:
        return _plain(error)
    finally:
        APILogWorker.drain_all()
        EventsWorker.drain_all()


def _plain(error: Exception) -> PairlensError:
    """An error of ours, which is sure to survive pickling."""
    for kind in (InputError, Crash, PairlensError):
        if isinstance(error, kind):
            return kind(str(error))
    if isinstance(error, OSError) and error.errno:
        return PairlensError(str(error))
    return Crash(f"It raised {traceback.format_exception_only(error)[0].strip()}.")
