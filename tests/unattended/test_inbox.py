"""What a scheduled run makes of the files that it finds."""

import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import polars as pl
import pytest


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


def test_a_tick_with_nothing_new_loads_no_model(tick, pairs_file):
    shutil.copy(pairs_file, "inbox")
    tick()
    program = (
        "import sys; from pairlens.flows.inbox import score_inbox;"
        "assert score_inbox('inbox', 'outbox')['unchanged'] == 1;"
        "assert not {'onnxruntime', 'lightgbm', 'tokenizers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120)
