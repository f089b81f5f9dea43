"""Where shards are computed: in threads, in local processes, or on a Dask cluster."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol, Self

from prefect.task_runners import ProcessPoolTaskRunner, ThreadPoolTaskRunner
from threadpoolctl import threadpool_limits

from pairlens.cores import THREADS, cores
from pairlens.errors import InputError, PairlensError
from pairlens.flows.runtime.children import end_with_parent
from pairlens.flows.runtime.prefect_internals import exit_without_log_queue
from pairlens.models.folder import Model
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.shards import shards_at_once
from pairlens.storage.workspace.store import Keys
from pairlens.tasks.stage import ShardJob, run_shard


class Crash(PairlensError):
    """The work died, hung or failed in a way that may be the input's doing."""


class Workers(NamedTuple):
    """A number of processes, or a Dask scheduler's address. With neither, threads do the work."""

    processes: int | None = None
    dask: str | None = None

    def check(self) -> Workers:
        if self.processes is not None and self.dask:
            raise InputError("Shards go to --workers or to --dask, not both. Leave one out.")
        if self.processes is not None and self.processes < 1:
            raise InputError("--workers must be a whole number above 0.")
        return self


THREADS_HERE = Workers()


class SentShard(Protocol):
    def result(self) -> tuple[Keys, int]:
        """Waits for what `run_shard` returns."""


Submit = Callable[[ShardJob], SentShard]


@contextmanager
def started(workers: Workers, model: Model, workspace: Workspace) -> Iterator[tuple[Submit, int]]:
    """A function that sends a shard to the workers, and the number that they compute at once."""
    count = workers.processes or shards_at_once()
    if workers.dask:
        from pairlens.flows.runtime.cluster import connected

        with connected(workers.dask, model, workspace) as found:
            yield found
    elif workers.processes and count > 1:
        share = max(1, cores() // count)
        try:
            with _Processes(count, initializer=_set_up_worker, initargs=(share,)) as pool:
                yield lambda job: pool.submit(run_shard, {"job": job}), count
        except BrokenExecutor as error:
            raise Crash(
                "A worker process was killed, perhaps for lack of memory. Finished stages are "
                "kept: run again, with fewer --workers if it recurs."
            ) from error
    else:
        with _in_threads(count) as submit:
            yield submit, count


@contextmanager
def _in_threads(count: int) -> Iterator[Submit]:
    """Encoding fills all cores, and the later stages only one, since they are mostly Python.

    So shards encode in turn. Else they would all encode at once, and then all wait for the GIL.
    """
    threads: ThreadPoolTaskRunner[Any] = ThreadPoolTaskRunner(count)
    turn = threading.Lock()

    def submit(job: ShardJob) -> SentShard:
        job.encoding_turn = turn
        return threads.submit(run_shard, {"job": job})

    # A pair's matrices are small, and BLAS's threads would spin while they wait for a core.
    with threadpool_limits(1, "blas"), threads:
        yield submit


class _Processes(ProcessPoolTaskRunner):
    """Prefect's pool, made to end quietly whenever its workers are interrupted or killed."""

    def __enter__(self) -> Self:
        super().__enter__()
        exit_without_log_queue(self)
        return self

    def submit(self, *args: Any, **kwargs: Any) -> Any:
        # Workers start from here and inherit the mask, so Ctrl-C waits until they are set up.
        _block_ctrl_c(True)
        try:
            return super().submit(*args, **kwargs)
        finally:
            _block_ctrl_c(False)


def _block_ctrl_c(blocked: bool) -> None:
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK if blocked else signal.SIG_UNBLOCK, {signal.SIGINT})


def _set_up_worker(threads: int) -> None:
    """A worker keeps to its share of the cores, and ends at Ctrl-C or with its parent."""
    os.environ[THREADS] = str(threads)
    threadpool_limits(threads)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _block_ctrl_c(False)
    if parent := multiprocessing.parent_process():
        end_with_parent(parent.join)
