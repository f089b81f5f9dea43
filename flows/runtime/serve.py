"""Serving the deployments without a work pool.

A child process does the serving, so Ctrl-C, SIGTERM and `kill -9` all end in the same orderly stop.
"""

from __future__ import annotations

import asyncio
import os
import signal
import sys
import time
from collections.abc import Callable
from typing import Any

from pairlens.errors import InputError, PairlensError
from pairlens.flows.runtime.children import Channel, Child
from pairlens.flows.runtime.progress import SERVING
from pairlens.flows.runtime.session import prefect_session

FLOWS_AT_ONCE = 8
GRACE_SECONDS = 300


def run_until_stopped(call: Callable[[], object], on_stop: Callable[[], object]) -> int:
    """Makes `call`, which must be picklable, in a child process, and returns its exit status.

    The first Ctrl-C or SIGTERM calls `on_stop`, and reaches the child as SIGTERM.
    """
    child = Child(__name__, GRACE_SECONDS)
    child.send(call)
    stopping = False

    def stop(*_: object) -> None:
        nonlocal stopping
        if not stopping:
            stopping = True
            child.close()
            on_stop()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    while (status := child.process.poll()) is None:
        time.sleep(0.1)  # On Windows, `wait` would not let Ctrl-C through.
    if error := child.receive():
        raise error
    return 0 if status in (0, -signal.SIGTERM) else 1


def main(parent: Channel) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # Until Prefect's runner sets its own.
    try:
        parent.receive()()
    except PairlensError as error:
        kind = InputError if isinstance(error, InputError) else PairlensError
        parent.send(kind(str(error)))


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

        from pairlens.flows.runtime.deployments import ServedDeployments

        runner = Runner(name="pairlens", pause_on_shutdown=False)
        settings = get_current_settings()
        api = str(settings.api.url)
        ui = api.removesuffix("/api") if api.endswith("/api") else settings.ui_url
        with ServedDeployments(runner, cron, inbox, shared).registered() as suffix:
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
