"""Prefect's embedded server, as a script that `engine` runs in a child process.

It prints its port once it answers, and stops when its standard input closes. That also happens
when the parent is killed, so it is never left as an orphan. Given a port, it is a full server, with
the scheduler and the UI. Given `RECORDS_ONLY`, it has just what a flow needs, and starts sooner.
"""

from __future__ import annotations

import asyncio
import gc
import itertools
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

GRACE_SECONDS = 30
RECORDS_ONLY = "records"
# The parts of Prefect's API that a flow with tasks, logs and artifacts calls.
_RECORDING = "admin artifacts csrf_token events flow_runs flows logs root task_runs".split()
# Arguments of `Popen` that keep the terminal's Ctrl-C from a child, on POSIX and on Windows.
DETACHED: dict[str, Any] = {
    "start_new_session": True,
    "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
}


def take_stdin() -> int:
    """Moves standard input to a new descriptor, which a thread can safely wait on.

    On Windows, loading a library such as numpy hangs while a thread reads standard input itself.
    """
    taken = os.dup(0)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return taken


def main() -> None:
    working, stopping = threading.Event(), threading.Event()
    following = take_stdin(), working, stopping
    threading.Thread(target=_follow_parent, args=following, daemon=True).start()
    records_only = sys.argv[1:] == [RECORDS_ONLY]
    port = int(sys.argv[1]) if sys.argv[1:] and not records_only else None
    listener = socket.create_server(("127.0.0.1", port or 0))
    gc.disable()  # Starting makes many objects and frees few.
    held = ExitStack()
    home = _own_home(None if port is None else held)

    import uvicorn
    from filelock import FileLock

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            # Two servers must not create or migrate the same database at once.
            with FileLock(home / ".start.lock"):
                working.set()
                await super().startup(sockets)
            gc.freeze()
            gc.enable()
            if self.started and not stopping.is_set():
                print(f"port {listener.getsockname()[1]}", flush=True)

        async def on_tick(self, counter: int) -> bool:
            return await super().on_tick(counter) or stopping.is_set()

    if records_only:
        app = _recording_app()
    else:
        from prefect.server.api.server import create_app

        app = create_app(ephemeral=port is None, final=True)
    Server(uvicorn.Config(app, log_level="error", lifespan="on")).run([listener])
    os._exit(0)  # All is flushed, and tearing the interpreter down takes a second.


def _recording_app() -> Any:
    """Prefect's own routes and services for records, without its workers, triggers and blocks."""
    from fastapi import FastAPI
    from prefect.client.constants import SERVER_API_VERSION
    from prefect.server.database import provide_database_interface
    from prefect.server.events.services.event_persister import EventPersister
    from prefect.server.services.task_run_recorder import TaskRunRecorder
    from sqlalchemy.orm import configure_mappers

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        await provide_database_interface().create_db()
        configure_mappers()  # Else the first request waits for this.
        kinds: list[Any] = [TaskRunRecorder, EventPersister]
        services = [kind() for kind in kinds]
        running = [asyncio.create_task(service.start()) for service in services]
        await asyncio.gather(*(service.started_event.wait() for service in services))
        yield
        await asyncio.gather(*(service.stop() for service in services))
        await asyncio.gather(*running, return_exceptions=True)

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.get("/api/health")(lambda: True)
    app.get("/api/version")(lambda: SERVER_API_VERSION)
    for name in _RECORDING:
        app.include_router(import_module(f"prefect.server.api.{name}").router, prefix="/api")
    return app


def _own_home(held: ExitStack | None) -> Path:
    """Points Prefect at a folder and a database of our own, whatever the user's settings name.

    A server migrates its database, which the user's own, older Prefect would then refuse.
    Two schedulers must not share one either, so a full server takes the first free folder.
    """
    from filelock import FileLock, Timeout

    theirs = Path(os.environ.get("PREFECT_HOME") or "~/.prefect").expanduser().absolute()
    for number in itertools.count(1):
        home = theirs / ("pairlens" if number == 1 else f"pairlens-{number}")
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(Timeout):
            if held:
                held.enter_context(FileLock(home / ".serve.lock", timeout=0))
            break
    os.environ.setdefault("PREFECT_PROFILES_PATH", str(theirs / "profiles.toml"))
    # Prefect would unpack the UI among the installed packages, which may be read-only.
    os.environ.setdefault("PREFECT_SERVER_UI_STATIC_DIRECTORY", str(home / "ui"))
    os.environ["PREFECT_HOME"] = str(home)
    os.environ["PREFECT_SERVER_MEMO_STORE_PATH"] = str(home / "memo_store.toml")
    for name in ("PREFECT_SERVER_DATABASE_CONNECTION_URL", "PREFECT_API_DATABASE_CONNECTION_URL"):
        os.environ[name] = f"sqlite+aiosqlite:///{home / 'prefect.db'}"
    return home


def _follow_parent(pipe: int, working: threading.Event, stopping: threading.Event) -> None:
    os.read(pipe, 1)
    stopping.set()
    if working.is_set():
        time.sleep(GRACE_SECONDS)
    os._exit(0)


if __name__ == "__main__":
    main()
