"""Calls made in a child process, so that a crash or a hang in one does not take the caller along.

The child sees the caller's folder, environment and Prefect context, so a flow that it calls is a
subflow. It is kept for the next call, with its model loaded, and ends when its parent does.
"""

from __future__ import annotations

import gc
import os
import signal
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from queue import Empty
from subprocess import TimeoutExpired
from typing import Any, TypeVar, cast

import cloudpickle

from pairlens.errors import InputError, PairlensError
from pairlens.flows.runtime import prefect_internals
from pairlens.flows.runtime.children import Channel, Child
from pairlens.flows.runtime.progress import listening
from pairlens.flows.runtime.workers import Crash

T = TypeVar("T")
START_SECONDS = 600
STOP_SECONDS = 5

_idle: list[Child] = []


def isolated(call: Callable[[], T], stall_seconds: float) -> T:
    """The call's result. Raises `Crash` if it dies, stalls or raises what we do not expect."""
    _idle[:] = [child for child in _idle if child.process.poll() is None]
    child = _idle.pop() if _idle else Child(__name__, grace_seconds=0)
    try:
        context = prefect_internals.saved_context()
        child.send(cloudpickle.dumps((call, os.path.realpath("."), dict(os.environ), context)))
        outcome = _wait_for_outcome(child, stall_seconds)
    except BaseException:
        child.process.terminate()  # This lets a flow report its state.
        with suppress(TimeoutExpired):
            child.process.wait(STOP_SECONDS)
        child.process.kill()
        child.stop()
        raise
    _idle.append(child)
    if isinstance(outcome, PairlensError):
        raise outcome
    return cast(T, outcome)


def _wait_for_outcome(child: Child, stall_seconds: float) -> object:
    began, limit = time.monotonic(), max(stall_seconds, START_SECONDS)
    try:
        while isinstance(reply := child.receive(limit), str):
            limit = stall_seconds
            if reply == "Writing":  # One long step, which grows with the time that the rest took.
                limit += time.monotonic() - began
    except Empty:
        raise Crash(f"It made no progress for {limit:.0f} seconds.") from None
    if reply is None:
        raise _exit_error(child.process.wait())
    return cloudpickle.loads(reply)


def _exit_error(status: int) -> PairlensError:
    if -status in (signal.SIGINT, signal.SIGTERM):
        return PairlensError("The scoring process was asked to stop.")
    how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return Crash(f"Its process died ({how}), perhaps for lack of memory.")


def main(parent: Channel) -> None:
    """The child. It replies with the name of each step, and then with the pickled outcome."""
    gc.set_threshold(100_000)
    with listening(lambda step, *_: parent.send(step)):
        while request := parent.receive():
            parent.send(cloudpickle.dumps(_answer(*cloudpickle.loads(request))))


def _answer(
    call: Callable[[], object], folder: str, variables: dict[str, str], context: dict[str, Any]
) -> object:
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    prefect_internals.reload_settings()
    try:
        with prefect_internals.restored_context(context):
            return call()
    except Exception as error:
        return _picklable(error)
    finally:
        prefect_internals.flush_records()


def _picklable(error: Exception) -> PairlensError:
    """An error of ours, which is sure to survive pickling."""
    for kind in (InputError, Crash, PairlensError):
        if isinstance(error, kind):
            return kind(str(error))
    if isinstance(error, OSError) and error.errno:
        return PairlensError(str(error))
    return Crash(f"It raised {traceback.format_exception_only(error)[0].strip()}.")
