"""A log that is checked again as it grows: the work that is done, and the daily pass rate."""

import json
import re
import shutil
from pathlib import Path

import pytest

import pairlens
from pairlens.models.folder import find_model
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.manifest import readable_runs

SHARD = 2


def line(number, **more):
    """Two rows a day. Every third one is wrong."""
    row = {
        "time": f"2030-01-{1 + number // 2:02}T12:00:00Z",
        "answer": f"The hall holds {10 + number + 50 * (number % 3 == 2)} crates.",
        "source": f"The hall holds {10 + number} crates.",
    }
    return json.dumps(row | more, ensure_ascii=False).encode() + b"\n"


def append(path, content):
    with Path(path).open("ab") as log:
        log.write(content)


@pytest.fixture
def checked_after(cli, server):
    """Appends to a log of five rows, and gives the summary and the rows that were computed."""

    def checked_after(content):
        before = {file.stem for file in Path("pairlens-data/stages").rglob("*.parquet")}
        append("log.jsonl", content)
        summary = cli("check", "log.jsonl", "--shard-rows", SHARD, "--json").json
        shards = readable_runs(Workspace.locate())[0][-1].shards
        made = [s for s in shards if {k for n, k in s.keys.items() if n != "input"} - before]
        assert bool(made) == bool(summary["computed"])
        return summary, [s.offset + row for s in made for row in range(s.rows)]

    assert checked_after(b"".join(map(line, range(5))))[1] == [0, 1, 2, 3, 4]
    return checked_after


@pytest.mark.parametrize(
    "more",
    [
        {"latency": 1.5, "user": {"plan": "free"}},
        {"question": "How many crates does the hall hold?"},
        {"source": ["The hall is red.", "The hall holds 15 crates."]},
        {"source": {"hall": {"crates": 15}}},
    ],
    ids=["new keys", "first question", "first list", "first object"],
)
def test_only_the_new_lines_and_the_last_shard_are_computed(checked_after, more):
    assert checked_after(line(5, **more) + line(6, **more))[1] == [4, 5, 6]


@pytest.mark.parametrize("cut", [-20, -4, -10], ids=["in a key", "in a letter", "in the first"])
def test_a_half_written_line_is_one_malformed_row_until_it_is_whole(checked_after, cut):
    last = line(5, place="東京都")
    summary, computed = checked_after(last[:cut])
    assert (summary["status"], computed) == ({"ok": 5, "malformed": 1}, [4, 5])
    summary, computed = checked_after(last[cut:])
    assert (summary["status"], computed) == ({"ok": 6}, [4, 5])


@pytest.mark.slow
def test_the_inbox_computes_the_last_shard_of_a_log_that_grew(here, server):
    from pairlens.flows.inbox import score_inbox
    from pairlens.stages.pairs import SHARD_CHECKS

    def look(content):
        append("inbox/log.jsonl", content)
        found = score_inbox("inbox", "outbox", source="source", quiet_seconds=0)
        return found["scored"]["log.jsonl"]

    Path("inbox").mkdir()
    first = look(line(0) * (2 * SHARD_CHECKS + 1))
    second = look(line(1, question="How many crates are there?") + line(2)[:30])
    assert second["rows"] == first["rows"] + 2
    assert second["cached"] == 2 * second["computed"] > 0  # Of three shards, one.


def test_the_daily_pass_rate_counts_each_row_once(checked_after, cli, examples):
    checked_after(line(5) + line(6)[:60])
    checked_after(line(6)[60:] + line(7)[:60])
    shipped = find_model("check")
    shutil.copytree(shipped.path, "other")
    Path("other/card.json").write_text(json.dumps(shipped.card | {"name": "other"}))
    for options in (["--threshold", 0.4], ["--model", "other"]):
        assert cli("check", "log.jsonl", "--shard-rows", SHARD, *options).status == 0
    page = (examples.parents[1] / "docs/sql.md").read_text("utf-8")
    query = re.search(r"## A daily pass rate.*?```sql\n(.*?)```", page, re.DOTALL)[1]
    days = pairlens.connect().sql(query).fetchall()
    assert [(day.day, rows, rate) for day, rows, rate, _ in days] == [
        (1, 2, 1),
        (2, 2, 0.5),
        (3, 2, 0.5),
        (4, 1, 1),
    ]
