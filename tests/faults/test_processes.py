"""Real processes that are killed, interrupted, raced and starved of space."""

import os
import random
import resource
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import polars as pl
import psutil
import pytest
from pydantic_core import PydanticSerializationError, to_json

import pairlens

SHARDS = 15


@pytest.fixture
def start(here, examples, server):
    """Starts scoring the examples in small shards, as a terminal's foreground job."""
    started = []

    def start(*more, out="out.parquet", **given):
        command = [sys.executable, "-m", "pairlens", "score", examples, "--shard-rows", "2"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        run = psutil.Popen([*command, "--out", out, *more], process_group=0, **pipes, **given)
        started.append(run)
        return run

    yield start
    for run in started:
        if run.poll() is None:
            run.kill()


def stage_files():
    return {p: p.stat().st_ino for p in Path().glob("pairlens-data/stages/*/[!.]*.parquet")}


def wait_for_files(run, count):
    while len(stage_files()) < count:
        assert run.poll() is None, run.communicate()
        time.sleep(0.005)


def assert_whole(run, scored_examples, out="out.parquet"):
    _, err = run.communicate(timeout=300)
    assert run.returncode == 0, err
    assert pl.read_parquet(out).equals(pl.read_parquet(scored_examples / "scored.parquet"))
    rows = pairlens.connect().sql("select row_no from scores order by 1").fetchall()
    assert rows == [(number,) for number in range(1, 31)]


def assert_all_end(processes):
    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    end = time.monotonic() + 60
    while any(map(is_alive, processes)):
        assert time.monotonic() < end, [process for process in processes if is_alive(process)]
        time.sleep(0.1)


@pytest.mark.slow
def test_killed_runs_resume(start, scored_examples):
    kept = {}
    for moment in sorted(random.Random(4).sample(range(1, 7 * SHARDS), 3)):
        run = start()
        wait_for_files(run, moment)
        run.kill()
        run.wait()
        assert not Path("out.parquet").exists()
        assert pairlens.connect().sql("from scores").fetchall() == []
        kept = stage_files() | kept
    assert_whole(start(), scored_examples)
    assert kept.items() <= stage_files().items()


@pytest.mark.slow
def test_a_killed_run_leaves_no_server_and_no_worker(start):
    run = start(
        "--workers", "2", env={n: v for n, v in os.environ.items() if n != "PREFECT_API_URL"}
    )
    wait_for_files(run, 2 * SHARDS)
    children = run.children(recursive=True)
    assert len(children) >= 3
    assert not [child for child in children if "uvicorn" in child.cmdline()], "a second server"
    run.kill()
    assert_all_end(children)


def assert_ends_at_ctrl_c(run):
    children = run.children(recursive=True)
    os.killpg(run.pid, signal.SIGINT)
    _, err = run.communicate(timeout=120)
    assert run.returncode == 130 and "Interrupted" in err and "Traceback" not in err, err
    assert not Path("out.parquet").exists()
    assert_all_end(children)


@pytest.mark.parametrize("workers", [(), pytest.param(("--workers", "2"), marks=pytest.mark.slow)])
def test_ctrl_c_ends_with_one_message(start, workers):
    run = start(*workers)
    wait_for_files(run, 2 * SHARDS)
    assert_ends_at_ctrl_c(run)


@pytest.mark.slow
def test_ctrl_c_is_quiet_while_workers_start(start):
    def is_importing(child):
        with suppress(psutil.NoSuchProcess):
            return "--multiprocessing-fork" in child.cmdline() and child.cpu_times().user > 0.2

    run = start("--workers", "2")
    while not any(map(is_importing, run.children())):
        assert run.poll() is None, run.communicate()
        time.sleep(0.02)
    assert_ends_at_ctrl_c(run)


def test_ctrl_c_is_named_when_a_library_wraps_it(cli, monkeypatch):
    def serialize(_):
        to_json(object(), fallback=lambda _: signal.raise_signal(signal.SIGINT))

    with pytest.raises(PydanticSerializationError):
        serialize(None)
    monkeypatch.setattr("pairlens.cli.compare.run", serialize)
    call = cli("compare", "one text", "another")
    assert call.status == 130 and "Interrupted" in call.err


@pytest.mark.slow
def test_a_log_lock_that_a_dead_worker_holds_does_not_stop_the_exit():
    program = (
        "from pairlens.flows.runtime.workers import _Processes\n"
        "with _Processes(2) as pool:\n"
        "    assert pool._subprocess_message_queue._wlock.acquire()\n"
    )
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60)


@pytest.mark.slow
def test_two_runs_share_a_workspace(start, scored_examples):
    runs = {out: start(out=out) for out in ("one.parquet", "two.parquet")}
    for out, run in runs.items():
        assert_whole(run, scored_examples, out)


@pytest.mark.parametrize(("room", "cached"), [(2_000, False), (200_000, False), (200_000, True)])
@pytest.mark.slow
def test_a_full_disk_is_named_and_loses_nothing(start, scored_examples, room, cached):
    """The limits stop a stage file, the language identifier's unpacking, and the catalog."""
    if cached:
        assert_whole(start(), scored_examples)
    Path("out.parquet").write_text("earlier")
    run = start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    _, err = run.communicate(timeout=300)
    assert run.returncode == 1 and "Make room" in err and "Traceback" not in err, err
    assert Path("out.parquet").read_text() == "earlier"
    assert not list(Path().rglob("*.tmp"))
    assert_whole(start(), scored_examples)


@pytest.mark.slow
def test_clean_spares_a_run_under_way_and_frees_a_dead_one(start, cli, scored_examples):
    run = start()
    wait_for_files(run, 2 * SHARDS)
    run.suspend()
    freed = cli("clean", "--json").json
    assert (freed["files"], freed["runs_under_way"]) == (0, 1)
    run.kill()
    run.wait()
    assert cli("clean", "--json").json["files"] >= 2 * SHARDS and not stage_files()
