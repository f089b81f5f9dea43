"""Child processes that Ctrl-C does not reach, and that end when their parent does.

Parent and child send each other objects over the child's standard input and output. The input
closes however the parent ends, even by `kill -9`, and that is the child's sign to stop.
`multiprocessing` is not used, since its children would run the user's script again.
"""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any


class Channel:
    """One end of the connection between a parent and its child."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._outgoing = outgoing
        self._received: SimpleQueue[Any] = SimpleQueue()
        self.reader = threading.Thread(target=self._read, args=(incoming,), daemon=True)
        self.reader.start()

    def send(self, message: object) -> None:
        with suppress(OSError):  # `receive` tells that the other end has gone.
            pickle.dump(message, self._outgoing)
            self._outgoing.flush()

    def receive(self, timeout: float | None = None) -> Any:
        """The next message, or None once the other end has gone. Raises `Empty` at the timeout."""
        return self._received.get(timeout=timeout)

    def has_news(self) -> bool:
        """Whether `receive` would return at once."""
        return not self._received.empty()

    def close(self) -> None:
        with suppress(OSError):
            self._outgoing.close()

    def _read(self, incoming: IO[bytes]) -> None:
        with incoming, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self._received.put(pickle.load(incoming))
        self._received.put(None)


class Child(Channel):
    """Runs `main(parent: Channel)` of a module. `options` are those of `Popen`.

    After `close`, or when this process ends, the child has `grace_seconds` to wind down.
    """

    def __init__(self, module: str, grace_seconds: float, **options: Any) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(grace_seconds), module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # For Windows.
            **options,
        )
        assert self.process.stdin and self.process.stdout
        super().__init__(self.process.stdout, self.process.stdin)

    def stop(self) -> None:
        self.close()
        self.process.wait()


def end_with_parent(wait_for_parent: Callable[[], object], grace_seconds: float = 0) -> None:
    """Ends this process once `wait_for_parent` returns. A grace period begins with SIGTERM."""

    def follow() -> None:
        wait_for_parent()
        if grace_seconds:
            if sys.platform == "win32":
                signal.raise_signal(signal.SIGTERM)  # There `os.kill` would skip the handler.
            else:
                os.kill(os.getpid(), signal.SIGTERM)
            time.sleep(grace_seconds)
        os._exit(1)

    threading.Thread(target=follow, daemon=True).start()


def _run(grace_seconds: str, module: str) -> None:
    # The pipes move to new descriptors. What a library prints must not get among the messages,
    # and on Windows, loading numpy hangs while a thread reads standard input itself.
    parent = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    end_with_parent(parent.reader.join, float(grace_seconds))
    import_module(module).main(parent)


if __name__ == "__main__":
    _run(*sys.argv[1:])
