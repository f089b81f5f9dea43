"""The deployments of `prefect.yaml` as `serve` registers them, on a server that others may share.

The plain names, such as `score-inbox/scheduled`, belong to one `serve` at a time. Any other adds a
suffix to its names, and takes the plain ones as well once they are free.
"""

from __future__ import annotations

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any, cast
from uuid import UUID

import httpx
from prefect import Flow, get_client
from prefect.client.schemas.objects import (
    ConcurrencyLimitConfig,
    ConcurrencyLimitStrategy,
    DeploymentStatus,
)
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectNotFound
from prefect.runner import Runner
from prefect.types.entrypoint import EntrypointType

from pairlens.flows.check import check_file
from pairlens.flows.evaluate import evaluate_model
from pairlens.flows.grade import grade_quiz
from pairlens.flows.inbox import score_inbox
from pairlens.flows.score import score_file
from pairlens.flows.train import train_model
from pairlens.storage.workspace.store import key_of

Parameters = dict[str, Any]
# Runs of one inbox exclude each other by a lock. This only keeps a backlog from starting at once.
INBOX_RUNS = ConcurrencyLimitConfig(limit=8, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW)


def deployments(
    cron: str, inbox: Parameters, shared: Parameters, tag: str, suffix: str
) -> list[RunnerDeployment]:
    """`shared` holds default parameters for all, and `inbox` those of the scheduled one.

    The model of an inbox that checks is the default of `check-file` too, and of no other.
    """
    checker = {"model": inbox["model"] if inbox.get("check") else "check"}

    def deploy(flow: Flow[..., Any], name: str, own: Parameters, **more: Any) -> RunnerDeployment:
        more |= {"tags": [tag], "paused": False, "entrypoint_type": EntrypointType.MODULE_PATH}
        taken = {key: value for key, value in shared.items() if key in flow.parameters.properties}
        made = flow.to_deployment(name + suffix, parameters=taken | own, **more)
        return cast(RunnerDeployment, made)

    return [
        deploy(score_file, "default", {}),
        deploy(score_inbox, "scheduled", inbox, cron=cron, concurrency_limit=INBOX_RUNS),
        deploy(train_model, "default", {}),
        deploy(evaluate_model, "default", {}),
        deploy(grade_quiz, "default", {}),
        deploy(check_file, "default", checker),
    ]


CHECK_SECONDS = 3
# A deployment that was only just registered has not been polled yet.
_NOT_YET_POLLED = timedelta(minutes=1)


class ServedDeployments:
    """The deployments of one `serve`, under the plain names whenever those are free."""

    def __init__(self, runner: Runner, cron: str, inbox: Parameters, shared: Parameters) -> None:
        self._key = key_of(socket.gethostname(), inbox["inbox"], inbox["outbox"])[:8]
        self._tag = f"serve-{self._key}"
        self._deployments = partial(deployments, cron, inbox, shared, self._tag)
        self._runner = runner
        self._ids: list[UUID] = []
        self._suffix: str | None = None

    @contextmanager
    def registered(self) -> Iterator[str]:
        """Registers the deployments, yields their names' suffix, and pauses them at the end."""
        done = threading.Event()

        def watch() -> None:
            while not done.wait(CHECK_SECONDS):
                with suppress(Exception):  # The server may be restarting.
                    self._register()

        watcher = threading.Thread(target=copy_context().run, args=(watch,), daemon=True)
        suffix = self._register()
        watcher.start()
        try:
            yield suffix
        finally:
            done.set()
            watcher.join()
            with suppress(httpx.TransportError):
                self._pause(self._ids)

    def _register(self) -> str:
        owner = _owner_tags()
        suffix = "" if owner is None or self._tag in owner else f"-{self._key}"
        if suffix != self._suffix or owner is None:
            made = self._deployments(suffix)
            ids = [cast(UUID, self._runner.add_deployment(each)) for each in made]
            self._pause([old for old in self._ids if old not in ids])
            self._ids, self._suffix = ids, suffix
        return suffix

    def _pause(self, ids: list[UUID]) -> None:
        with get_client(sync_client=True) as client:
            for each in ids:
                with suppress(ObjectNotFound):
                    if self._tag in client.read_deployment(each).tags:
                        client.pause_deployment(each)


def _owner_tags() -> list[str] | None:
    """The tags of whoever is serving the plain names, or None if nobody is."""
    with get_client(sync_client=True) as client:
        try:
            scheduled = client.read_deployment_by_name("score-inbox/scheduled")
            # The user may have paused the schedule, so this one tells whether they are served.
            plain = client.read_deployment_by_name("score-file/default")
        except ObjectNotFound:
            return None
    fresh = plain.updated is not None and datetime.now(UTC) - plain.updated < _NOT_YET_POLLED
    served = not plain.paused and (fresh or plain.status == DeploymentStatus.READY)
    return scheduled.tags if served else None
