"""An existing Dask cluster, checked before any shard goes to it."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from prefect.settings import get_current_settings
from prefect.task_runners import TaskRunner

from pairlens.errors import InputError, PairlensError
from pairlens.flows.runtime.workers import Crash
from pairlens.models.folder import Model, open_model
from pairlens.storage.workspace import Workspace

WAIT_SECONDS = 15
NO_WORKER_SECONDS = 120


@contextmanager
def connected(
    address: str, model: Model, workspace: Workspace
) -> Iterator[tuple[TaskRunner[Any], int]]:
    """The cluster's task runner, and its number of threads."""
    try:
        from distributed import KilledWorker
        from prefect_dask.task_runners import DaskTaskRunner
    except ImportError as error:
        raise InputError(
            "--dask needs the extra `dask`. Run `pip install '.[dask]'` in a clone of pairlens, "
            "here and on the workers."
        ) from error

    with DaskTaskRunner(address=address, client_kwargs={"timeout": WAIT_SECONDS}) as runner:
        try:
            client: Any = runner.client
        except (OSError, ValueError) as error:
            raise PairlensError(
                f"No Dask scheduler answers at {address} ({error}). Check the address, such as "
                "tcp://127.0.0.1:8786."
            ) from error
        _check_workers(client, model, workspace)
        try:
            with _failing_without_workers(client):
                yield runner, sum(client.nthreads().values())
        except KilledWorker as error:
            raise Crash(
                "Dask workers died again and again on one shard. Give each 2 GB of memory for "
                "each thread, and run again. Finished stages are kept."
            ) from error


@contextmanager
def _failing_without_workers(client: Any) -> Iterator[None]:
    """Dask would wait for ever for a new worker. Closing the client cancels the waiting shards."""
    done, gave_up = threading.Event(), threading.Event()

    def watch() -> None:
        deadline = None
        with suppress(Exception):  # If the scheduler is lost, Dask cancels the shards itself.
            while not done.wait(1):
                if client.nthreads():
                    deadline = None
                elif deadline is None:
                    deadline = time.monotonic() + NO_WORKER_SECONDS
                    waiting = f"Waiting {NO_WORKER_SECONDS} seconds for one."
                    print(f"The Dask cluster has no workers left. {waiting}", file=sys.stderr)
                elif time.monotonic() > deadline:
                    gave_up.set()
                    client.close()
                    return

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    except Exception as error:
        if gave_up.is_set():
            cause = f"The Dask cluster had no workers for {NO_WORKER_SECONDS} seconds. Start one"
        elif isinstance(error, CancelledError):
            cause = "The Dask scheduler was lost, or cancelled a shard. Check it"
        else:
            raise
        raise PairlensError(f"{cause}, and run again. Finished stages are kept.") from error
    finally:
        done.set()


def _check_workers(client: Any, model: Model, workspace: Workspace) -> None:
    try:
        client.wait_for_workers(1, timeout=WAIT_SECONDS)
    except TimeoutError as error:
        raise PairlensError("The Dask cluster has no workers. Start one: `dask worker`.") from error
    expected = version("pairlens"), model.path, model.version, workspace.marker
    try:
        faults = client.run(_fault, *expected, get_current_settings().api.url)
    except (ImportError, AttributeError) as error:
        raise PairlensError(
            f"A Dask worker cannot load pairlens ({error}). Install this release on each."
        ) from error
    for worker, fault in faults.items():
        if fault:
            raise PairlensError(f"The Dask worker at {worker} {fault}")


def _fault(release: str, model: Path, content: str, marker: Path, api: str) -> str | None:
    """Runs on a worker, and says what keeps it from computing shards."""
    from prefect.client.orchestration import SyncPrefectClient

    if version("pairlens") != release:
        return f"has pairlens {version('pairlens')}. Install {release} there."
    if not marker.is_file():
        return f"cannot see {marker.parent}. Put the workspace in a folder shared at one path."
    if not model.is_dir() or open_model(model).version != content:
        return (
            f"lacks the model at {model}. Run `pairlens models export` into the shared folder, "
            "and give that as --model."
        )
    with SyncPrefectClient(api) as prefect:
        error = prefect.api_healthcheck()
    if isinstance(error, Exception) and not hasattr(error, "response"):
        return f"cannot reach Prefect at {api}. Set PREFECT_API_URL to a server that all can reach."
    return None
