"""What Prefect keeps of a flow run: no secret of a URL, and few runs that did nothing."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import httpx
from prefect import Flow, flow, get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.sorting import FlowRunSort
from prefect.exceptions import ObjectNotFound
from prefect.runtime import deployment, flow_run

from pairlens.flows.runtime.progress import notify_failure
from pairlens.options import Options
from pairlens.storage.locations import shown

IDLE = "idle"
IDLE_RUNS_KEPT = 60


def job_flow(name: str, run_name: str) -> Callable[[Callable[..., Any]], Flow[..., Any]]:
    """The decorator of a job's flow. `run_name` is a template, such as `score {path}`."""
    return flow(
        name=name,
        flow_run_name=lambda: run_name.format(**_shown(flow_run.parameters)),
        persist_result=False,
        on_failure=[notify_failure],
    )


def call_flow(job: Flow[..., Any], options: Options) -> dict[str, Any]:
    """The flow can open the URLs among its options, and Prefect records them as `shown`."""
    # Validation would turn a `ShownUrl` into a plain string.
    summary: dict[str, Any] = job.with_options(validate_parameters=False)(**_shown(vars(options)))
    return summary


def _shown(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _shown(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_shown(item) for item in value]
    return shown(value) if isinstance(value, str) else value


def mark_idle() -> None:
    """Tags this run of a deployment as one that did nothing, and deletes the older such runs."""
    if not deployment.id:
        return
    idle = {
        "deployment_id": {"any_": [deployment.id]},
        "tags": {"all_": [IDLE]},
        "state": {"type": {"any_": ["COMPLETED", "CANCELLED"]}},
    }
    # What cannot be deleted now is left to the next run.
    with suppress(httpx.HTTPError, ObjectNotFound), get_client(sync_client=True) as client:
        client.update_flow_run(flow_run.id, tags=[*flow_run.tags, IDLE])
        for run in client.read_flow_runs(
            flow_run_filter=FlowRunFilter.model_validate(idle),
            sort=FlowRunSort.EXPECTED_START_TIME_DESC,
            offset=IDLE_RUNS_KEPT,
        ):
            client.delete_flow_run(run.id)
