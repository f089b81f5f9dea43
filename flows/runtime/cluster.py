"""An existing Dask cluster, checked before any shard goes to it."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib.metadata import version
from typing import Any

import cloudpickle

from pairlens.errors import InputError, PairlensError
from pairlens.flows.runtime.cluster_worker import Assignment, check, compute
from pairlens.flows.runtime.workers import Crash, Submit
from pairlens.models.folder import Model
from pairlens.storage.workspace import Workspace
from pairlens.tasks.stage import ShardJob

WAIT_SECONDS = 15
NO_WORKER_SECONDS = 120


@contextmanager
def connected(address: str, model: Model, workspace: Workspace) -> Iterator[tuple[Submit, int]]:
    """A function that sends a shard to the cluster, and the cluster's number of threads."""
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise InputError(
            "--dask needs the extra `dask`. Run `pip install '.[dask]'` in a clone of pairlens, "
            "here and on the workers."
        ) from error

    try:
        client: Any = Client(address, timeout=WAIT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise PairlensError(
            f"No Dask scheduler answers at {address} ({error}). Check that it is running, "
            "and that this is the address which it prints."
        ) from error
    assignment = Assignment.of(model, workspace)

    def submit(job: ShardJob) -> Any:
        return client.submit(compute, assignment, cloudpickle.dumps(job), pure=False)

    with client:
        _check_cluster(client, assignment)
        try:
            with _failing_without_workers(client):
                yield submit, max(1, sum(client.nthreads().values()))
        except KilledWorker as error:
            raise Crash(
                "Dask workers died again and again on one shard. Give each 2 GB of memory for "
                "each thread, and run again. Finished stages are kept."
            ) from error


@contextmanager
def _failing_without_workers(client: Any) -> Iterator[None]:
    """Dask would wait for ever for a new worker. Closing the client cancels the waiting shards."""
    from distributed.comm.core import CommClosedError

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
        elif isinstance(error, CancelledError | CommClosedError) or client.status != "running":
            cause = "The Dask scheduler was lost, or cancelled a shard. Check it"
        else:
            raise
        raise PairlensError(f"{cause}, and run again. Finished stages are kept.") from error
    finally:
        done.set()


def _check_cluster(client: Any, assignment: Assignment) -> None:
    try:
        client.wait_for_workers(1, timeout=WAIT_SECONDS)
    except TimeoutError as error:
        raise PairlensError("The Dask cluster has no workers. Start one: `dask worker`.") from error
    install = f"Install pairlens {assignment.release} there."
    try:
        found = client.run_on_scheduler(version, "pairlens")
    except ImportError as error:
        raise PairlensError(f"The Dask scheduler lacks pairlens. {install}") from error
    if found != assignment.release:
        raise PairlensError(f"The Dask scheduler has pairlens {found}. {install}")
    for worker, fault in client.run(check, assignment, on_error="return").items():
        if isinstance(fault, ImportError | AttributeError):
            raise PairlensError(
                f"The Dask worker at {worker} cannot load pairlens ({fault}). {install}"
            )
        if isinstance(fault, OSError):  # Dask would ask it for its results for ever.
            raise PairlensError(
                f"The Dask scheduler cannot reach its worker at {worker}. Check that machine, its "
                "firewall and the worker's --host, and run again."
            )
        if isinstance(fault, PairlensError):
            raise type(fault)(f"The Dask worker at {worker} {fault}")
        if fault:
            raise fault
