import gzip
import json
import os
import socket
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from threading import Barrier
from urllib.request import getproxies, proxy_bypass

import polars as pl
import pyarrow as pa
import pytest

import pairlens
from pairlens.errors import PairlensError
from pairlens.flows.runtime.session import prefect_session
from pairlens.models.folder import find_model
from pairlens.recipes import FAST, RECIPES, stages_of
from pairlens.stages.stage import INDEX, Stage
from pairlens.storage.reading import Batch, ReadOptions
from pairlens.storage.reading.input_file import InputFile
from pairlens.storage.workspace.shards import cut_shards


def test_the_flow_gives_what_the_api_gives(scored_examples, examples):
    frame = pl.read_csv(examples, infer_schema=False)
    from_flow = pl.read_parquet(scored_examples / "scored.parquet")
    from_api = pairlens.score(frame, a="answer", b="reference")

    assert from_flow.columns == from_api.columns
    assert from_flow.drop("answer").to_dicts() == from_api.drop("answer").to_dicts()
    for row in from_flow.head(5).to_dicts():
        alone = pairlens.compare(row["answer"], row["reference"]).to_dict()
        assert alone.pop("a") == row["answer"] and alone.pop("b") == row["reference"]
        assert alone.items() <= row.items()


def test_the_flow_takes_the_parameters_of_its_deployment(server, pairs_file):
    from pairlens.flows.score import score_file

    summary = score_file(path="pairs.csv", out="out.jsonl", workspace="w", a=2, b="reference", id=1)
    rows = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    assert score_file.name == "score-file"
    assert summary["status"] == {"ok": 3, "empty": 1}
    assert [row["id"] for row in rows] == ["001", "002", "003", "004"]


@pytest.mark.slow
def test_the_embedded_server_is_quiet_and_keeps_every_task(process, score, pairs_file):
    """Even behind proxies, and without touching the user's own Prefect database."""
    score(pairs_file, "--shard-rows", 2)
    next(Path("pairlens-data/stages/gmm").iterdir()).unlink()
    alone = {"PREFECT_API_URL": None, "PREFECT_HOME": Path("prefect").absolute()}
    Path("prefect").mkdir()
    Path("prefect/prefect.db").write_text("the user's own")
    setting = "PREFECT_API_DATABASE_CONNECTION_URL"
    Path("prefect/profiles.toml").write_text(
        f'active = "own"\n[profiles.own]\n{setting} = "sqlite+aiosqlite:///named.db"\n'
    )
    Path("prefect.toml").write_text(
        '[server.database]\nconnection_url = "sqlite+aiosqlite:///named.db"\n'
    )
    alone["PREFECT_SERVER_DATABASE_CONNECTION_URL"] = "sqlite+aiosqlite:///named.db"
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = f"127.0.0.1:{closed.getsockname()[1]}"
        alone |= {"all_proxy": f"socks5://{proxy}", "http_proxy": f"http://{proxy}"}
        alone |= {"NO_PROXY": "hub.example", "no_proxy": None}
        call = process("score", pairs_file, "--shard-rows", 2, "--json", **alone)

    assert {p.name for p in Path("prefect").iterdir()} == {
        "pairlens",
        "prefect.db",
        "profiles.toml",
    }
    assert Path("prefect/prefect.db").read_text() == "the user's own"
    assert not Path("named.db").exists()
    assert call.json["computed"] == 1
    assert len(call.err.splitlines()) == 1 and "'answer'" in call.err
    with closing(sqlite3.connect("prefect/pairlens/prefect.db")) as db:
        tasks = db.execute("select name, state_name from task_run").fetchall()
    stages = ["ingest", *(stage.name for stage in stages_of(find_model("fast")))]
    assert {f"{name} {shard}" for name in stages for shard in (1, 2)} <= dict(tasks).keys()
    assert Counter(state for _, state in tasks) == {"Cached": call.json["cached"], "Completed": 4}


@pytest.fixture
def proxied(monkeypatch):
    """Sets these proxy variables, and no others."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    return lambda variables: [monkeypatch.setenv(*each) for each in variables.items()]


@pytest.mark.parametrize(
    ("given", "direct"),
    [
        ({}, {"127.0.0.1"}),
        ({"NO_PROXY": "hub.example"}, {"127.0.0.1", "hub.example"}),
        ({"no_proxy": "hub.example"}, {"127.0.0.1", "hub.example"}),
        ({"NO_PROXY": "*"}, {"127.0.0.1", "hub.example", "other.example"}),
    ],
)
def test_the_users_proxy_settings_stay_in_force(server, proxied, given, direct):
    proxied({"HTTPS_PROXY": "http://127.0.0.1:9"} | given)
    before = dict(os.environ)
    with prefect_session():
        assert set(filter(proxy_bypass, ("127.0.0.1", "hub.example", "other.example"))) == direct
        assert getproxies()["https"] == "http://127.0.0.1:9"
    assert dict(os.environ) == before


def test_an_unusable_proxy_is_named(server, proxied):
    proxied({"ALL_PROXY": "socks4://127.0.0.1:9"})
    with pytest.raises(PairlensError, match="proxy settings cannot be used"), prefect_session():
        pass


@pytest.mark.slow
def test_the_embedded_server_does_not_outlive_a_killed_parent(server):
    script = (
        "import os, sys\n"
        "from pairlens.flows.runtime.session import prefect_session\n"
        "with prefect_session():\n"
        "    print(os.environ['PREFECT_API_URL'].split(':')[-1].split('/')[0], flush=True)\n"
        "    sys.stdin.read()\n"
    )
    env = {name: value for name, value in os.environ.items() if name != "PREFECT_API_URL"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], env=env, **pipes) as parent:
        address = ("127.0.0.1", int(parent.stdout.readline()))
        socket.create_connection(address).close()
        parent.kill()
    with pytest.raises(ConnectionError):
        for _ in range(300):
            socket.create_connection(address).close()
            time.sleep(0.1)


def test_a_recipe_with_more_stages_needs_no_change_to_the_pipeline(score, pairs_file, monkeypatch):
    def lengths(shard):
        pairs = [pair for pair in shard.table("pairs").to_pylist() if pair["status"] == "ok"]
        return pa.Table.from_pylist([{"pair": p["pair"], "a b": len(p["a"])} for p in pairs])

    def labels(shard):
        rows = shard.table("score")["row"]
        return pa.table({"row": rows, "predicted_label": [7.0] * len(rows)})

    plain = score(pairs_file)
    schema = pa.schema({"row": INDEX, "predicted_label": pa.float64()})
    stages = (
        Stage("lengths", 1, lengths, gives="features"),
        Stage("label", 1, labels, needs=("score",), gives="results", schema=schema),
    )
    monkeypatch.setitem(RECIPES, "fast", replace(FAST, stages=(*FAST.stages, *stages)))
    longer = score(pairs_file.rename("other.csv"), "--out", "out.parquet")

    assert longer["computed"] == 2
    assert pl.read_parquet("out.parquet")["predicted_label"].to_list() == [7] * 4
    found = pairlens.connect().sql(
        'select run_id, "a b", predicted_label, gmm is not null '
        "from features join scores using (run_id, row_no) where row_no = 1"
    )
    assert set(found.fetchall()) == {
        (plain["run_id"], None, None, True),
        (longer["run_id"], 24, 7, True),
    }


def test_shards_take_turns_at_the_stages_that_hold_the_gil(score, pairs_file, monkeypatch):
    seen, both = [], Barrier(2, timeout=60)

    def meet(shard):
        both.wait()
        return pa.table({"pair": shard.pairs["pair"]})

    def note(shard):
        seen.append(shard.pairs["a"][0].as_py())
        return pa.table({"pair": shard.pairs["pair"]})

    in_turn = (Stage(f"note{n}", 1, note, holds_gil=True) for n in range(3))
    stages = (*FAST.stages, Stage("before", 1, meet), *in_turn, Stage("after", 1, meet))
    monkeypatch.setitem(RECIPES, "fast", replace(FAST, stages=stages))
    monkeypatch.setenv("PAIRLENS_THREADS", "2")
    score(pairs_file, "--shard-rows", 2)
    assert seen[0] != seen[-1] and seen == [seen[0]] * 3 + [seen[-1]] * 3


@pytest.mark.parametrize("batch_rows", [1, 2, 3, 7, 50])
def test_shards_do_not_depend_on_the_readers_batches(batch_rows):
    texts = [str(number) for number in range(10)]
    parts = [texts[start : start + batch_rows] for start in range(0, 10, batch_rows)]
    batches = [
        Batch(pa.table({"t": part}), part, part, part, [False] * len(part)) for part in parts
    ]
    shards = list(cut_shards(batches, 4))
    assert [shard.a for shard in shards] == [texts[:4], texts[4:8], texts[8:]]
    assert all(shard.input["t"].to_pylist() == shard.ids == shard.a for shard in shards)


def test_a_fault_at_a_files_end_is_met_before_any_shard_is_computed(cli, server, here):
    rows = "".join(f'{{"a": "A dog barks {n} times", "b": "A dog barks"}}\n' for n in range(30_000))
    Path("cut.jsonl.gz").write_bytes(gzip.compress(rows.encode())[:-20])
    assert cli("score", "cut.jsonl.gz").status == 2
    assert not list(here.glob("pairlens-data/stages/embed/*"))


def test_a_file_that_changes_during_a_run_fails_it(pairs_file):
    source = InputFile(pairs_file, ReadOptions())
    pairs_file.write_text(pairs_file.read_text() + "005,It rains,It is raining,5\n")
    with pytest.raises(PairlensError, match="changed while"):
        list(source.batches())


@pytest.mark.slow
def test_the_sts_benchmark_is_scored_as_it_is(score, shared):
    summary = score(shared / "data/stsb/sts-test.csv", "--out", "scored.parquet")
    scored = pl.read_parquet("scored.parquet")
    assert summary["rows"] == scored.height == 1379
    assert scored["similarity"].is_between(0, 5).sum() == 1379
    assert scored["explanation"].str.len_chars().min() > 0
    kept = sum(path.stat().st_size for path in Path("pairlens-data").rglob("*.parquet"))
    assert kept < 4000 * 1379
