"""What a scheduled run makes of the files that it finds."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import polars as pl
import pytest

from pairlens.errors import PairlensError


@pytest.fixture
def tick(here, server):
    from pairlens.flows.inbox import score_inbox

    Path("inbox").mkdir()
    return lambda **more: score_inbox("inbox", "outbox", **{"quiet_seconds": 0} | more)


def outbox():
    return sorted(path.name for path in Path("outbox").iterdir())


def errors(cli):
    return cli("sql", "select file, error from inbox_errors", "--format", "json").json


def test_only_new_and_changed_content_is_scored(tick, pairs_file):
    file = Path(shutil.copy(pairs_file, "inbox"))
    before = file.read_bytes(), file.stat().st_mtime_ns
    assert list(tick()["scored"]) == ["pairs.csv"]
    assert (file.read_bytes(), file.stat().st_mtime_ns) == before
    file.touch()
    assert (tick()["scored"], tick()["unchanged"]) == ({}, 1)

    stamp = file.stat()
    file.write_text(file.read_text().replace("violin", "guitar"))
    os.utime(file, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert list(tick()["scored"]) == ["pairs.csv"]
    assert "guitar" in pl.read_parquet("outbox/pairs.csv.parquet")["answer"][3]
    Path("outbox/pairs.csv.parquet").unlink()
    assert tick()["scored"]["pairs.csv"]["computed"] == 0
    assert outbox() == ["pairs.csv.parquet"]


def test_hidden_and_lock_files_are_passed_over(tick, pairs_file):
    for name in (".pairs.csv", "~$pairs.xlsx", "pairs.csv.part", ".~lock.pairs.csv#"):
        shutil.copy(pairs_file, f"inbox/{name}")
    Path("inbox/old").mkdir()
    found = tick()
    assert not found["scored"] and not found["unreadable"] and outbox() == []


def test_a_name_too_long_for_an_ending_is_shortened(tick, pairs_file):
    shutil.copy(pairs_file, f"inbox/{'x' * 250}.csv")
    assert tick()["scored"] and tick()["unchanged"] == len(outbox()) == 1


def test_a_file_being_copied_waits(tick, pairs_file):
    file, copied = Path(shutil.copy(pairs_file, "inbox")), threading.Event()

    def copy():
        with file.open("a") as stream:
            while not copied.is_set():
                print("005,A cat sleeps,A cat naps,4", file=stream, flush=True)
                time.sleep(0.05)

    copying = threading.Thread(target=copy)
    copying.start()
    try:
        assert tick(quiet_seconds=1)["waiting"] == ["pairs.csv"] and outbox() == []
    finally:
        copied.set()
        copying.join()
    assert tick()["scored"]["pairs.csv"]["rows"] == len(file.read_text().splitlines()) - 1


def test_an_unreadable_file_is_reported_once_and_stops_no_other(tick, cli, pairs_file):
    Path("inbox/a.xlsx").write_bytes(b"PK\x03\x04 no workbook")
    shutil.copy(pairs_file, "inbox/b.csv")
    first = tick()
    assert list(first["scored"]) == ["b.csv"]
    assert Path("outbox/a.xlsx.error.txt").read_text().strip() == first["unreadable"]["a.xlsx"]
    assert tick()["unreadable"] == {}
    (reported,) = errors(cli)
    assert reported == {
        "file": str(Path("inbox/a.xlsx").resolve()),
        "error": first["unreadable"]["a.xlsx"],
    }

    pl.read_csv(pairs_file).write_excel("inbox/a.xlsx")
    assert list(tick()["scored"]) == ["a.xlsx"]
    assert errors(cli) == [] and outbox() == ["a.xlsx.parquet", "b.csv.parquet"]


FAULTS = """
import os, signal, sys, time

def on_open(event, args):
    if event == "open":
        name = os.path.basename(str(args[0]))
        if name == "dies.csv":
            os.kill(os.getpid(), signal.SIGKILL)
        if name == "hangs.csv":
            time.sleep(3600)
        if name == "raises.csv":
            raise ZeroDivisionError("by zero")
        if name == "unlucky.csv" and not os.path.exists("once"):
            os.mkdir("once")
            raise ZeroDivisionError("only once")
        if name in ("stopped.csv", "fatal.csv"):
            os.kill(os.getppid(), signal.SIGKILL if name == "fatal.csv" else signal.SIGTERM)
            time.sleep(3600)

if "pairlens.flows.runtime.isolated" in sys.orig_argv[-1]:
    sys.addaudithook(on_open)
"""


@pytest.fixture
def faulty(tick, pairs_file, monkeypatch):
    """Puts files in the inbox that harm the child process which opens them, as their names say."""
    Path("hooks").mkdir()
    Path("hooks/sitecustomize.py").write_text(FAULTS)
    monkeypatch.setenv("PYTHONPATH", str(Path("hooks").resolve()), prepend=os.pathsep)
    monkeypatch.setattr("pairlens.flows.runtime.isolated._idle", children := [])
    yield lambda *names: [shutil.copy(pairs_file, f"inbox/{name}.csv") for name in names]
    for child in children:
        child.stop()


@pytest.mark.slow
def test_a_file_that_kills_hangs_or_raises_stops_no_other(tick, faulty, cli, monkeypatch):
    from prefect import get_client

    monkeypatch.setattr("pairlens.flows.inbox.TRIES", 2)
    faulty("dies", "good", "raises", "unlucky")
    found = tick()
    assert list(found["scored"]) == ["good.csv", "unlucky.csv"]
    assert "in 2 tries. Its process died (Killed" in Path("outbox/dies.csv.error.txt").read_text()
    assert "ZeroDivisionError: by zero" in Path("outbox/raises.csv.error.txt").read_text()
    runs = [r for r in get_client(sync_client=True).read_flow_runs() if "dies.csv" in r.name]
    assert [(r.state_name, bool(r.parent_task_run_id)) for r in runs] == [("Crashed", True)] * 2

    monkeypatch.setattr("pairlens.flows.inbox.TRIES", 1)
    faulty("hangs")
    found = tick(stall_seconds=1)
    assert "no progress for 1 seconds" in found["unreadable"]["hangs.csv"]
    assert found["unchanged"] == 4 and len(errors(cli)) == 3


@pytest.mark.slow
def test_a_stop_is_not_held_against_a_file_but_a_dead_run_is(tick, faulty, monkeypatch):
    """One file has its run stopped. The next kills its whole run, as a memory limit can."""

    def run():
        program = "from pairlens.flows.inbox import score_inbox as f; f('inbox', 'outbox', **%r)"
        command = [sys.executable, "-c", program % {"quiet_seconds": 0}]
        return subprocess.run(command, timeout=120).returncode

    monkeypatch.setattr("pairlens.flows.inbox.TRIES", 1)
    faulty("stopped")
    assert run() == -signal.SIGTERM
    faulty("fatal")
    assert run() == -signal.SIGKILL and outbox() == []
    monkeypatch.delenv("PYTHONPATH")
    found = tick()
    assert list(found["scored"]) == ["stopped.csv"]
    assert "The whole run died" in found["unreadable"]["fatal.csv"]


def test_a_fault_that_is_not_the_files_is_tried_again(tick, pairs_file, monkeypatch):
    monkeypatch.setattr("pairlens.flows.inbox.TRIES", 1)
    shutil.copy(pairs_file, "inbox")
    Path("pairlens-data").mkdir()
    Path("pairlens-data/stages").touch()
    with pytest.raises(PairlensError, match=r"will be tried again.*Could not write"):
        tick()
    assert outbox() == []
    Path("pairlens-data/stages").unlink()
    assert list(tick()["scored"]) == ["pairs.csv"]


def test_a_tick_with_nothing_new_loads_no_model(tick, pairs_file):
    shutil.copy(pairs_file, "inbox")
    tick()
    program = (
        "import sys; from pairlens.flows.inbox import score_inbox;"
        "assert score_inbox('inbox', 'outbox')['unchanged'] == 1;"
        "assert not {'onnxruntime', 'lightgbm', 'tokenizers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120)
