"""What stands between uvicorn and Prefect's server."""

import socket
import sqlite3
import threading
from http.client import HTTPConnection

import pytest
import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from pairlens.flows.runtime.server import keeping_connections


def statuses_of_a_retry(wrap):
    """Asks twice on one connection, of an app that answers its errors as Prefect's does."""

    async def locked(_):
        raise sqlite3.OperationalError("database is locked")

    async def unavailable(*_):
        return JSONResponse({}, 503)

    app = Starlette(routes=[Route("/", locked)], exception_handlers={Exception: unavailable})
    server = uvicorn.Server(uvicorn.Config(wrap(app), log_config=None, timeout_keep_alive=60))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connection = HTTPConnection(*listener.getsockname(), timeout=60)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            for _ in range(2):
                connection.request("GET", "/")
                with connection.getresponse() as reply:
                    reply.read()
                    yield reply.status
        finally:
            connection.close()
            server.should_exit = True
            thread.join()


def test_a_retry_after_a_locked_database_finds_its_connection_open():
    assert list(statuses_of_a_retry(keeping_connections)) == [503, 503]
    with pytest.raises(ConnectionError):
        list(statuses_of_a_retry(lambda app: app))
