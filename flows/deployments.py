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


def deployments(cron: str, inbox: Parameters, shared: Parameters) -> list[RunnerDeployment]:
    """`shared` holds default parameters for all four, and `inbox` those of the scheduled one."""
    one_at_a_time = ConcurrencyLimitConfig(
        limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW
    )
    return [
        _of(score_file, "default", shared),
        _of(score_inbox, "scheduled", shared | inbox, cron=cron, concurrency_limit=one_at_a_time),
        _of(train_model, "default", shared),
        _of(evaluate_model, "default", shared),
    ]


def _of(flow: Flow[..., Any], name: str, parameters: Parameters, **more: Any) -> RunnerDeployment:
    made = flow.to_deployment(
        name, parameters=parameters, entrypoint_type=EntrypointType.MODULE_PATH, **more
    )
    return cast(RunnerDeployment, made)
