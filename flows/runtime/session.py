"""Running flows from a command: quiet defaults, and a server if the user has none.

This module imports Prefect only inside its functions, after the defaults are set.
"""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from urllib.request import getproxies

from pairlens.errors import InputError, PairlensError
from pairlens.flows.runtime.children import Child
from pairlens.flows.runtime.prefect_internals import flush_records, reload_settings

API_URL = "PREFECT_API_URL"
GRACE_SECONDS = 30
DEFAULTS = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    # With smaller batches a server that stops loses the last task records.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "1000",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_READ_BATCH_SIZE": "1000",
}
_EMBEDDED = {
    "PREFECT_UI_ENABLED": "false",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    # To tell whether its blocks have changed, it would import every integration, such as Dask's.
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE": "1000",
}
_FULL = {"PREFECT_SERVER_UI_API_URL": "/api", "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false"}


def set_defaults() -> None:
    """No telemetry, and no log lines on the console unless the user has set a level."""
    for name, value in DEFAULTS.items():
        os.environ.setdefault(name, value)
    if "PREFECT_LOGGING_LEVEL" not in os.environ:
        os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")


_starting: ContextVar[_EmbeddedServer | None] = ContextVar("pairlens_server", default=None)


@contextmanager
def server_starting() -> Iterator[None]:
    """Starts the server for a `prefect_session` inside this block, without waiting for it."""
    set_defaults()
    with ExitStack() as stack:
        if not os.environ.get(API_URL):
            server = stack.enter_context(_EmbeddedServer(None))
            stack.callback(_starting.reset, _starting.set(server))
        yield


@contextmanager
def prefect_session(
    meanwhile: Callable[[], None] | None = None,
    port: int | None = None,
    if_idle: Iterable[object] = (),
) -> Iterator[None]:
    """Flows can be called inside this block. Import them inside it too.

    They report to the server that Prefect is configured for, or else to an embedded one that
    lasts as long as the block. `meanwhile` is called while that server starts, and then steps of
    `if_idle` are taken until it has. With a `port` (0 for any), it also runs schedules and shows
    the UI.
    """
    set_defaults()
    with ExitStack() as stack:
        stack.enter_context(_environment(loopback_exempt()))
        # Started before the import below, which is slow, and dropped if a profile names a server.
        server = _starting.get()
        if not (server or os.environ.get(API_URL)):
            server = stack.enter_context(_EmbeddedServer(port))

        from prefect.settings import get_current_settings

        configured = get_current_settings().api.url
        if server and configured:
            server.stop()
        if configured:
            _check_reachable(configured)
        else:
            if meanwhile:
                meanwhile()
            if server:
                server.wait_through(if_idle)
            stack.enter_context(_reporting_to(server.url() if server else os.environ[API_URL]))
        yield


@contextmanager
def _reporting_to(url: str) -> Iterator[None]:
    from prefect.settings import PREFECT_API_URL, temporary_settings

    with ExitStack() as stack:
        stack.callback(reload_settings)
        # Child processes read the variable, and would each start a server without it.
        stack.enter_context(_environment({API_URL: url}))
        reload_settings()
        stack.enter_context(temporary_settings({PREFECT_API_URL: url}))
        stack.callback(flush_records)
        yield


@contextmanager
def _environment(added: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in added if name in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)
        os.environ.update(before)


def _check_reachable(url: str) -> None:
    from prefect import get_client
    from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, temporary_settings

    with temporary_settings({PREFECT_CLIENT_MAX_RETRIES: 0}):
        error = get_client(sync_client=True).api_healthcheck()
    if error:
        raise PairlensError(
            f"The Prefect server at {url} does not answer ({error}). "
            f"Start it, or unset {API_URL} to run without one."
        ) from error


class _EmbeddedServer:
    def __init__(self, port: int | None) -> None:
        self._port = port

    def __enter__(self) -> _EmbeddedServer:
        defaults = _EMBEDDED if self._port is None else _FULL
        self._log = tempfile.TemporaryFile("w+", errors="replace")
        # It outlives Ctrl-C, so that an interrupted flow can still report its state.
        self._child = Child(
            "pairlens.flows.runtime.server",
            GRACE_SECONDS,
            stderr=self._log,
            env=defaults | dict(os.environ),
        )
        self._child.send(self._port)
        return self

    def wait_through(self, steps: Iterable[object]) -> None:
        """Takes these steps, but none after the server has answered or failed."""
        left = iter(steps)
        with suppress(StopIteration):
            while not self._child.has_news():
                next(left)

    def url(self) -> str:
        """Waits until the server answers."""
        if port := self._child.receive():
            return f"http://127.0.0.1:{port}/api"
        self.stop()  # Its log is whole only once it has ended.
        self._log.seek(0)
        causes = [line.strip() for line in self._log if "Error" in line] or ["no reason given"]
        if self._port and "bind" in causes[-1]:
            raise InputError(
                f"Port {self._port} is in use or reserved. Choose another with --port, or, if a "
                f"Prefect server has it, set {API_URL}=http://127.0.0.1:{self._port}/api."
            )
        raise PairlensError(
            f"Prefect's embedded server did not start ({causes[-1]}). Set PREFECT_HOME to an "
            f"empty, writable folder, or {API_URL} to a running server."
        )

    def stop(self) -> None:
        self._child.stop()

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._log.close()


def loopback_exempt() -> dict[str, str]:
    """The environment variables that add loopback to the hosts which need no proxy."""
    proxies = getproxies()
    exempt = proxies.pop("no", "")
    if not proxies or exempt.strip() == "*":
        return {}
    _check_usable()
    # Any proxy variable hides the system settings of macOS and Windows, so those are copied.
    added = {f"{scheme}_proxy": url for scheme, url in proxies.items()}
    for name in ("NO_PROXY", "no_proxy"):
        own = os.environ.get(name) or exempt
        added[name] = f"{own},127.0.0.1,localhost".lstrip(",")
    return added


def _check_usable() -> None:
    """Prefect's HTTP client sets up every proxy, even one that it will not use."""
    import httpx

    try:
        httpx.Client().close()
    except (ImportError, ValueError) as error:
        raise PairlensError(
            f"The proxy settings cannot be used ({error}). ALL_PROXY, HTTP_PROXY and HTTPS_PROXY "
            "take http://, https:// or socks5:// addresses."
        ) from error
