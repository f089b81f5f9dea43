"""Serving the deployments from this process, without a work pool."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable
from typing import Any

from pairlens.errors import InputError
from pairlens.flows.engine import prefect_session
from pairlens.flows.notices import SERVING


def serve(
    port: int,
    cron: str,
    inbox: dict[str, Any],
    shared: dict[str, Any],
    announce: Callable[[str, str | None], None],
) -> None:
    """Runs until SIGTERM, which cancels the runs under way and pauses the schedule.

    `announce` gets the addresses of the API and the UI, once runs can be asked for.
    """
    os.environ[SERVING] = "1"
    os.environ.setdefault("PREFECT_RUNNER_POLL_FREQUENCY", "3")
    with prefect_session(port=port):
        _check_cron(cron)
        from prefect.runner import Runner
        from prefect.settings import get_current_settings

        from pairlens.flows.deployments import deployments

        runner = Runner(name="pairlens")
        for deployment in deployments(cron, inbox, shared):
            runner.add_deployment(deployment)
        settings = get_current_settings()
        api = str(settings.api.url)
        announce(api, api.removesuffix("/api") if api.endswith("/api") else settings.ui_url)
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
