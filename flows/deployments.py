"""The deployments of `prefect.yaml`, for an installed package, which has no such file."""

from __future__ import annotations

from typing import Any, cast

from prefect import Flow
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
from prefect.deployments.runner import RunnerDeployment
from prefect.types.entrypoint import EntrypointType

from pairlens.flows.evaluate import evaluate_model
from pairlens.flows.inbox import score_inbox
from pairlens.flows.score import score_file
from pairlens.flows.train import train_model

Parameters = dict[str, Any]
# Runs of one inbox exclude each other by a lock. This only keeps a backlog from starting at once.
INBOX_RUNS = ConcurrencyLimitConfig(limit=8, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW)


def deployments(
    cron: str, inbox: Parameters, shared: Parameters, tag: str, suffix: str
) -> list[RunnerDeployment]:
    """`shared` holds default parameters for all four, and `inbox` those of the scheduled one."""

    def of(flow: Flow[..., Any], name: str, own: Parameters, **more: Any) -> RunnerDeployment:
        more |= {"tags": [tag], "paused": False, "entrypoint_type": EntrypointType.MODULE_PATH}
        made = flow.to_deployment(name + suffix, parameters=shared | own, **more)
        return cast(RunnerDeployment, made)

    return [
        of(score_file, "default", {}),
        of(score_inbox, "scheduled", inbox, cron=cron, concurrency_limit=INBOX_RUNS),
        of(train_model, "default", {}),
        of(evaluate_model, "default", {}),
    ]
