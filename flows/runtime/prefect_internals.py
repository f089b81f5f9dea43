"""Every use of what Prefect does not offer as a stable interface.

Check these before raising the cap on Prefect in pyproject.toml. Each function imports what it
needs, since importing Prefect fixes its settings.
"""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from prefect.task_runners import ProcessPoolTaskRunner
    from starlette.types import ASGIApp


def server_app(ephemeral: bool) -> ASGIApp:
    """`prefect server start` cannot be made to refuse requests from other sites' pages."""
    from prefect.server.api.server import create_app

    return create_app(ephemeral=ephemeral)


def reload_settings() -> None:
    """Has Prefect's own threads, which `temporary_settings` misses, read the environment again."""
    from prefect.context import refresh_global_settings_context

    refresh_global_settings_context()


def flush_records() -> None:
    """Sends the waiting logs and events. Prefect would do so at exit, when the server is gone."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all()
    EventsWorker.drain_all()


def saved_context() -> dict[str, Any]:
    """The current flow run and settings. `run_flow_in_subprocess` keeps no process for reuse."""
    from prefect.context import serialize_context

    return serialize_context()


def restored_context(saved: dict[str, Any]) -> AbstractContextManager[Any]:
    from prefect.context import hydrated_context

    return hydrated_context(saved)


def exit_without_log_queue(pool: ProcessPoolTaskRunner) -> None:
    """A worker may die holding the lock of this queue, which Python would wait for at exit."""
    if logs := pool._subprocess_message_queue:
        logs.cancel_join_thread()
