"""Prefect's embedded server, as a script that `engine` runs in a child process.

It prints its port once it answers, and stops when its standard input closes. That also happens
when the parent is killed, so it is never left as an orphan. Given a port, it is a full server, with
the scheduler and the UI.
"""

from __future__ import annotations

import gc
import os
import socket
import sys
import threading
import time

GRACE_SECONDS = 30


def main() -> None:
    working, stopping = threading.Event(), threading.Event()
    threading.Thread(target=_follow_parent, args=(working, stopping), daemon=True).start()
    port = int(sys.argv[1]) if sys.argv[1:] else None
    listener = socket.create_server(("127.0.0.1", port or 0))
    gc.disable()  # Starting makes many objects and frees few.

    import uvicorn
    from filelock import FileLock
    from prefect.server.api.server import create_app
    from prefect.settings import get_current_settings

    home = get_current_settings().home
    home.mkdir(parents=True, exist_ok=True)

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            # Two servers must not create or migrate the same database at once.
            with FileLock(home / ".pairlens-start.lock"):
                working.set()
                await super().startup(sockets)
            gc.freeze()
            gc.enable()
            if self.started and not stopping.is_set():
                print(f"port {listener.getsockname()[1]}", flush=True)

        async def on_tick(self, counter: int) -> bool:
            return await super().on_tick(counter) or stopping.is_set()

    app = create_app(ephemeral=port is None, final=True)
    Server(uvicorn.Config(app, log_level="error", lifespan="on")).run([listener])
    os._exit(0)  # All is flushed, and tearing the interpreter down takes a second.


def _follow_parent(working: threading.Event, stopping: threading.Event) -> None:
    os.read(sys.stdin.fileno(), 1)
    stopping.set()
    if working.is_set():
        time.sleep(GRACE_SECONDS)
    os._exit(0)


if __name__ == "__main__":
    main()
