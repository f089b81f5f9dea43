"""Serving the deployments from this process, without a work pool."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable
from typing import Any

from pairlens.errors import InputError
from pairlens.flows.runtime.progress import SERVING
from pairlens.flows.runtime.session import prefect_session

FLOWS_AT_ONCE = 8


def serve(
    port: int,
    cron: str,
    inbox: dict[str, Any],
    shared: dict[str, Any],
    announce: Callable[[str, str | None, str], None],
) -> None:
    """Runs until SIGTERM, which cancels the runs under way and pauses the schedule.

    `announce` gets the addresses of the API and the UI, and the suffix of the deployments' names,
    once runs can be asked for.
    """
    os.environ[SERVING] = "1"
    os.environ.setdefault("PREFECT_RUNNER_POLL_FREQUENCY", "3")
    os.environ.setdefault("PREFECT_RUNNER_PROCESS_LIMIT", str(FLOWS_AT_ONCE))
    with prefect_session(port=port):
        _check_cron(cron)
        from prefect.runner import Runner
        from prefect.settings import get_current_settings

        from pairlens.flows.runtime.deployments import Offer

        runner = Runner(name="pairlens", pause_on_shutdown=False)
        settings = get_current_settings()
        api = str(settings.api.url)
        ui = api.removesuffix("/api") if api.endswith("/api") else settings.ui_url
        with Offer(runner, cron, inbox, shared).kept_up() as suffix:
            announce(api, ui, suffix)
            asyncio.run(runner.start())


def _check_cron(cron: str) -> None:
    from prefect.client.schemas.schedules import CronSchedule

    try:
        CronSchedule(cron=cron)
    except ValueError as error:
        raise InputError(
            f"--cron {cron!r} is no cron expression. Give minute, hour, day, month and weekday "
            "in quotes, such as '*/5 * * * *' for every five minutes."
        ) from error
