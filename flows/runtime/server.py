"""Prefect's embedded server, which `session` runs as a `Child`.

It is sent the port to listen on, and replies with the port once it answers. Given a port (0 for
any) it is a full server, with the scheduler and the UI. Given None it only records runs.
"""

from __future__ import annotations

import gc
import itertools
import logging
import os
import re
import socket
import sqlite3
from contextlib import ExitStack, closing
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from pairlens.flows.runtime.children import Channel
from pairlens.flows.runtime.prefect_internals import server_app

if TYPE_CHECKING:
    from starlette.types import ASGIApp, Message, Receive, Scope, Send

_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)


def main(parent: Channel) -> None:
    port = parent.receive()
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
                await super().startup(sockets)
            gc.freeze()
            gc.enable()
            if self.started:
                parent.send(listener.getsockname()[1])

    app = _same_origin_only(keeping_connections(server_app(ephemeral=port is None)))
    Server(uvicorn.Config(app, log_level="error", lifespan="on")).run([listener])


def keeping_connections(app: ASGIApp) -> ASGIApp:
    """Logs an error that the app has already answered, and lets it go no further.

    Prefect answers 503 while its database is locked, and Starlette then raises the error again.
    uvicorn would close the connection, just as the client sends its next request on it.
    """

    async def kept(scope: Scope, receive: Receive, send: Send) -> None:
        is_answered = False

        async def noting(message: Message) -> None:
            nonlocal is_answered
            await send(message)
            is_answered = message["type"] == "http.response.body" and not message.get("more_body")

        try:
            await app(scope, receive, noting)
        except Exception:
            if not is_answered:
                raise
            logging.getLogger("uvicorn.error").exception("A request was answered with an error.")

    return kept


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
