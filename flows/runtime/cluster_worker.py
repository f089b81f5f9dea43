"""What runs on a Dask worker. One may join at any time, so it checks itself before it computes.

Dask's scheduler unpickles whatever is sent. It has neither the model nor the workspace, and a
worker may lack them too, so all that opens a file travels as bytes.
"""

from __future__ import annotations

import pickle
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlsplit
from uuid import UUID

import cloudpickle
import httpx
from prefect import get_client
from prefect.exceptions import PrefectException
from prefect.runtime import flow_run
from prefect.settings import get_current_settings

from pairlens.errors import PairlensError
from pairlens.flows.runtime.prefect_internals import restored_context, saved_context
from pairlens.models.folder import Model
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.store import Keys
from pairlens.tasks.stage import run_shard, run_shard_unrecorded
from pairlens.text.urls import without_secrets

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


@dataclass(frozen=True)
class Assignment:
    """What a worker must have to compute a run's shards. `model` and `context` are pickled."""

    release: str
    marker: Path
    model: bytes
    model_name: str
    model_version: str
    context: bytes

    @classmethod
    def of(cls, model: Model, workspace: Workspace) -> Assignment:
        described = pickle.dumps(model), model.name, model.version
        context = cloudpickle.dumps(saved_context())
        return cls(version("pairlens"), workspace.marker, *described, context)


def compute(assignment: Assignment, job: bytes) -> tuple[Keys, int]:
    """Computes a pickled `ShardJob`. An error that a user can act on names this worker."""
    from distributed import get_worker

    worker = f"The Dask worker at {get_worker().address}"
    try:
        check(assignment)
    except PairlensError as error:
        raise type(error)(f"{worker} {error}") from None
    try:
        if not _reports(assignment.context):
            return run_shard_unrecorded(pickle.loads(job))
        with restored_context(pickle.loads(assignment.context)):
            return run_shard(pickle.loads(job))
    except (PairlensError, OSError) as error:
        kind = type(error) if isinstance(error, PairlensError) else PairlensError
        raise kind(f"{worker} failed. {error}") from None


def check(assignment: Assignment) -> None:
    """Raises what keeps this worker from computing shards, worded to follow its name."""
    if (own := version("pairlens")) != assignment.release:
        raise PairlensError(f"has pairlens {own}. Install {assignment.release} there.")
    try:
        assignment.marker.read_bytes()
    except OSError as error:
        raise PairlensError(
            f"cannot see {assignment.marker.parent} ({error.strerror}). Put the workspace in a "
            "folder that is shared at one path, and that the worker's user may write in."
        ) from None
    try:
        has_model = pickle.loads(assignment.model).version == assignment.model_version
    except (OSError, PairlensError):
        has_model = False
    if not has_model:
        raise PairlensError(
            f"lacks the model {assignment.model_name}, or has another version of it. Run "
            "`pairlens models export` into the shared folder, and give that as --model."
        )
    _reports(assignment.context)


@lru_cache(maxsize=8)
def _reports(context: bytes) -> bool:
    """Whether the run's Prefect server answers here. One on another machine's loopback need not."""
    with restored_context(pickle.loads(context)):
        api = str(get_current_settings().api.url)
        try:
            with get_client(sync_client=True) as prefect:
                prefect.read_flow_run(UUID(flow_run.id))
        except (httpx.HTTPError, PrefectException, RuntimeError, ValueError):
            if urlsplit(api).hostname in _LOOPBACK:
                return False
            raise PairlensError(
                f"cannot reach Prefect at {without_secrets(api)}. Set PREFECT_API_URL to a server "
                "that all can reach, or unset it."
            ) from None
    return True
