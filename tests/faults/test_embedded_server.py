"""Commands on the default path, where each starts a server of its own."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest


@pytest.fixture
def alone(process, here):
    return lambda *args: process(*args, PREFECT_API_URL=None, PREFECT_HOME=here / "prefect")


def ask(folder, query):
    with closing(sqlite3.connect(f"prefect/{folder}/prefect.db")) as db, db:
        return db.execute(query).fetchall()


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


def test_a_database_of_a_newer_prefect_is_left_to_it(alone, pairs_file):
    assert alone("score", pairs_file).status == 0
    ask("pairlens", "update alembic_version set version_num = 'f00dfacef00d'")
    call = alone("score", pairs_file)
    assert call.status == 0, call.err
    assert ask("pairlens", "select * from alembic_version") == [("f00dfacef00d",)]
    for folder in ("pairlens", "pairlens-2"):
        assert ask(folder, "select state_name from flow_run") == [("Completed",)]
