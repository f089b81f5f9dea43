"""Marks of the runs under way, which keep `clean` from files that no manifest names yet.

A run holds a lock on its mark, and the system drops that lock when the process ends in any way.
The process that runs the flow reserves each file before anyone looks for it or makes it, so workers
elsewhere need no mark of their own.
"""

from __future__ import annotations

import secrets
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from pairlens.storage.workspace import Workspace, writing_to
from pairlens.storage.workspace.store import Keys, StageStore

KeepFiles = Callable[[Keys], None]


@contextmanager
def active_run(workspace: Workspace) -> Iterator[KeepFiles]:
    """Yields a function that keeps a shard's files from `clean` until the block ends."""
    lock = workspace.under_way / f"{secrets.token_hex(8)}.lock"

    def keep(keys: Keys) -> None:
        with writing_to(workspace.root), gate(workspace), _reservations(lock).open("a") as file:
            file.writelines(StageStore.relative(*item) + "\n" for item in keys.items())

    with ExitStack() as stack:
        stack.callback(_remove, lock)
        with writing_to(workspace.root), gate(workspace):
            stack.enter_context(FileLock(lock))
        yield keep


def gate(workspace: Workspace) -> FileLock:
    """While this is held, no run begins and none reserves a file."""
    return FileLock(workspace.root / ".clean.lock")


def reserved(workspace: Workspace) -> tuple[int, set[str]]:
    """The number of runs under way, and their files. Drops dead runs' marks. Hold the `gate`."""
    living, files = 0, set()
    for lock in {path.with_suffix(".lock") for path in workspace.under_way.glob("*")}:
        try:
            FileLock(lock).acquire(timeout=0).lock.release()
        except Timeout:
            living += 1
            with suppress(FileNotFoundError):  # It has reserved nothing, or has just ended.
                files.update(_reservations(lock).read_text(encoding="utf-8").split())
        else:
            _remove(lock)
    return living, files


def _reservations(lock: Path) -> Path:
    return lock.with_suffix(".files")


def _remove(lock: Path) -> None:
    for path in (_reservations(lock), lock):
        path.unlink(missing_ok=True)
