"""Commands on the default path, where each starts a server of its own."""

import json
import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from pairlens.recipes import FAST

# Runs the command, and notes in which task each stage is computed and the encoder is run.
WATCHED = """
import json, sys
from pathlib import Path
from pairlens.cli.main import main
from pairlens.embedding.encoder import Encoder
from pairlens.stages.stage import Stage

def watched(method, name_of):
    def call(self, *args, **kwargs):
        from prefect.context import TaskRunContext

        task = TaskRunContext.get()
        seen.append([name_of(self), task and task.task_run.name])
        return method(self, *args, **kwargs)
    return call

seen = []
Stage.compute = watched(Stage.compute, lambda stage: stage.name)
Encoder.encode = watched(Encoder.encode, lambda _: "the encoder")
status = main()
Path("seen.json").write_text(json.dumps(seen))
sys.exit(status)
"""


@pytest.fixture
def alone(process, here):
    return lambda *args: process(*args, PREFECT_API_URL=None, PREFECT_HOME=here / "prefect")


def ask(folder, query):
    with closing(sqlite3.connect(f"prefect/{folder}/prefect.db")) as db, db:
        return db.execute(query).fetchall()


@pytest.mark.slow
def test_each_stage_task_does_the_work_that_it_reports(here, pairs_file):
    env = {name: value for name, value in os.environ.items() if name != "PREFECT_API_URL"}
    env["PREFECT_HOME"] = str(here / "prefect")
    command = [sys.executable, "-c", WATCHED, "score", pairs_file]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr

    seen = json.loads((here / "seen.json").read_text())
    expected = [[stage.name, f"{stage.name} 1"] for stage in FAST.stages]
    assert sorted(seen) == sorted([*expected, ["the encoder", "embed 1"]])
    states = dict(ask("pairlens", "select name, state_name from task_run"))
    assert {states[task] for _, task in expected} == {states["publish"]} == {"Completed"}
    assert ask("pairlens", "select state_name from flow_run") == [("Completed",)]


@pytest.mark.slow
def test_commands_at_once_all_succeed_and_are_recorded(alone, pairs_file):
    """In the first round, neither the database nor the workspace exists."""

    def score(number):
        return alone("score", pairs_file, "--shard-rows", 2, "--out", f"{number}.csv")

    with ThreadPoolExecutor(3) as pool:
        for numbers in ((1, 2, 3), (4, 5, 6)):
            for call in list(pool.map(score, numbers)):
                assert call.status == 0, call.err
    assert ask("pairlens", "select state_name from flow_run") == [("Completed",)] * 6
    published = "select state_name from task_run where name = 'publish'"
    assert ask("pairlens", published) == [("Completed",)] * 6


@pytest.mark.slow
def test_a_database_of_a_newer_prefect_is_left_to_it(alone, pairs_file):
    assert alone("score", pairs_file).status == 0
    ask("pairlens", "update alembic_version set version_num = 'f00dfacef00d'")
    call = alone("score", pairs_file)
    assert call.status == 0, call.err
    assert ask("pairlens", "select * from alembic_version") == [("f00dfacef00d",)]
    for folder in ("pairlens", "pairlens-2"):
        assert ask(folder, "select state_name from flow_run") == [("Completed",)]
