"""Prefect's embedded server, as a script that `session` runs in a child process.

It prints its port once it answers, and stops when its standard input closes. That also happens
when the parent is killed, so it is never left as an orphan. Given a port, it is a full server, with
the scheduler and the UI.
"""

from __future__ import annotations

import gc
import itertools
import os
import re
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from starlette.types import ASGIApp, Receive, Scope, Send

GRACE_SECONDS = 30
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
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
    port = int(sys.argv[1]) if sys.argv[1:] else None
    listener = socket.create_server(("127.0.0.1", port or 0))
    gc.disable()  # Starting makes many objects and frees few.
    held = ExitStack()
    home = _own_home(None if port is None else held)

    import uvicorn
    from filelock import FileLock
    from prefect.server.api.server import create_app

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

    app = _same_origin_only(create_app(ephemeral=port is None))
    Server(uvicorn.Config(app, log_level="error", lifespan="on")).run([listener])
    os._exit(0)  # All is flushed, and tearing the interpreter down takes a second.


def _same_origin_only(app: ASGIApp) -> ASGIApp:
    """The server has no login, and any web page can make a browser send requests to loopback.

    Such a request names the page as its Origin, or, if the page's own name has been pointed at
    loopback, as its Host. CORS would hide the answer, but let a form's POST or a websocket through.
    """
    from starlette.datastructures import Headers
    from starlette.responses import PlainTextResponse
    from starlette.websockets import WebSocketClose

    refusal = "This server answers only at 127.0.0.1 or localhost, and to no other site's pages."
    refusals: dict[str, ASGIApp] = {
        "http": PlainTextResponse(refusal, 403),
        "websocket": WebSocketClose(),
    }

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] in refusals:
            headers = Headers(scope=scope)
            host, origin = headers.get("host", ""), headers.get("origin")
            if not _OWN_HOST.fullmatch(host) or origin not in (None, f"http://{host}"):
                return await refusals[scope["type"]](scope, receive, send)
        await app(scope, receive, send)

    return guarded


def _own_home(held: ExitStack | None) -> Path:
    """Points Prefect at a folder and a database of our own, whatever the user's settings name.

    A server migrates its database, which the user's own, older Prefect would then refuse. We take
    the first folder that no newer Prefect has migrated. Two schedulers must not share one, so a
    full server also passes over those that another holds.
    """
    from filelock import FileLock, Timeout

    theirs = Path(os.environ.get("PREFECT_HOME") or "~/.prefect").expanduser().absolute()
    for number in itertools.count(1):
        home = theirs / ("pairlens" if number == 1 else f"pairlens-{number}")
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if _is_from_a_newer_prefect(home / "prefect.db"):
            continue
        try:
            if held:
                held.enter_context(FileLock(home / ".serve.lock", timeout=0))
        except Timeout:
            continue
        break
    os.environ.setdefault("PREFECT_PROFILES_PATH", str(theirs / "profiles.toml"))
    # Prefect would unpack the UI among the installed packages, which may be read-only.
    os.environ.setdefault("PREFECT_SERVER_UI_STATIC_DIRECTORY", str(home / "ui"))
    os.environ["PREFECT_HOME"] = str(home)
    os.environ["PREFECT_SERVER_API_BASE_PATH"] = "/api"
    os.environ["PREFECT_SERVER_MEMO_STORE_PATH"] = str(home / "memo_store.toml")
    for name in ("PREFECT_SERVER_DATABASE_CONNECTION_URL", "PREFECT_API_DATABASE_CONNECTION_URL"):
        os.environ[name] = f"sqlite+aiosqlite:///{home / 'prefect.db'}"
    return home


def _is_from_a_newer_prefect(database: Path) -> bool:
    """Whether its revision is in none of the installed migrations.

    They are read as text, since importing Prefect would fix its settings before we have a folder.
    """
    try:
        with closing(sqlite3.connect(database)) as connection:
            found = connection.execute("select version_num from alembic_version").fetchone()
    except sqlite3.OperationalError:  # It is new, or is being made.
        return False
    spec = find_spec("prefect")
    if not (found and spec and spec.origin):
        return False
    migrations = Path(spec.origin).parent.glob("server/database/**/*.py")
    return not any(found[0].encode() in file.read_bytes() for file in migrations)


def _follow_parent(pipe: int, working: threading.Event, stopping: threading.Event) -> None:
    os.read(pipe, 1)
    stopping.set()
    if working.is_set():
        time.sleep(GRACE_SECONDS)
    os._exit(0)


if __name__ == "__main__":
    main()
