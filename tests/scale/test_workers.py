"""Local processes and a real Dask cluster give the rows of a one-process run."""

import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest

from pairlens.errors import PairlensError
from pairlens.models.folder import find_model
from pairlens.storage.workspace import Workspace


def assert_same_rows(scored_examples):
    assert pl.read_parquet("out.parquet").equals(
        pl.read_parquet(scored_examples / "scored.parquet")
    )


@pytest.mark.slow
def test_local_processes_give_the_same_rows(score, examples, scored_examples):
    call = (examples, "--workers", 2, "--shard-rows", 8, "--out", "out.parquet")
    assert score(*call)["cached"] == 0
    assert_same_rows(scored_examples)
    assert score(*call)["computed"] == 0


@pytest.fixture
def cluster(here, server):
    """A scheduler's address, and its two workers' processes."""

    def start(*args):
        command = [sys.executable, "-m", "dask", *args, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", "scheduler.json"]
        started = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        stack.callback(started.kill)
        return started

    from distributed import Client

    with ExitStack() as stack:
        start("scheduler", "--port", "0")
        workers = [start("worker", "--no-nanny", "--nthreads", "1") for _ in range(2)]
        with Client(scheduler_file="scheduler.json", timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield address, workers


@pytest.mark.slow
def test_a_dask_run_survives_a_killed_worker_and_gives_up_without_any(
    cluster, cli, examples, scored_examples, monkeypatch
):
    address, workers = cluster
    command = [sys.executable, "-m", "pairlens", "score", examples, "--dask", address, "--json"]
    command += ["--shard-rows", "2", "--out", "out.parquet"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as run:
        while run.poll() is None and len(list(Path().glob("*/stages/embed/*.parquet"))) < 3:
            time.sleep(0.01)
        workers[0].kill()
        assert len(list(Path().glob("*/stages/score/*.parquet"))) < 15, "not killed mid-run"
        out, err = run.communicate(timeout=300)
    assert run.returncode == 0 and "Traceback" not in err, err
    assert json.loads(out)["rows"] == 30
    assert_same_rows(scored_examples)

    def kill_the_last():
        while not list(Path().glob("other/stages/embed/*.parquet")) and not ended.wait(0.01):
            pass
        workers[1].kill()

    ended = threading.Event()
    threading.Thread(target=kill_the_last, daemon=True).start()
    monkeypatch.setattr("pairlens.flows.runtime.cluster.NO_WORKER_SECONDS", 1)
    call = cli("score", examples, "--dask", address, "--shard-rows", 2, "--workspace", "other")
    ended.set()
    assert call.status == 1 and "no workers left. Waiting 1 seconds" in call.err
    assert "had no workers for 1 seconds" in call.err and "Traceback" not in call.err


def test_a_scheduler_that_does_not_answer_is_named(cli, server, pairs_file, monkeypatch):
    monkeypatch.setattr("pairlens.flows.runtime.cluster.WAIT_SECONDS", 1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        call = cli("score", pairs_file, "--dask", address)
    assert call.status == 1 and f"No Dask scheduler answers at {address}" in call.err


def test_a_worker_says_what_it_lacks(server, here):
    from prefect import flow
    from prefect.settings import PREFECT_API_URL, temporary_settings

    from pairlens.flows.runtime.cluster_worker import Assignment, check

    @flow
    def assigned(api):
        with temporary_settings({PREFECT_API_URL: api}):
            return Assignment.of(find_model("fast"), Workspace(here).create())

    sound = assigned(server)
    check(sound)
    lacking = {
        "Install 0.0 there": replace(sound, release="0.0"),
        "cannot see": replace(sound, marker=here / "other/workspace.json"),
        "lacks the model fast": replace(sound, model_version="other"),
    }
    for words, assignment in lacking.items():
        with pytest.raises(PairlensError, match=words):
            check(assignment)
    with socket.socket() as closed, pytest.raises(PairlensError, match="cannot reach Prefect"):
        closed.bind(("127.0.0.2", 0))
        check(assigned(f"http://127.0.0.2:{closed.getsockname()[1]}/api"))
