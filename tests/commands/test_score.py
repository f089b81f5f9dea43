import csv
import io
import json
import shutil
import socket
from pathlib import Path

import pytest

RESULTS = ["similarity", "coverage_a", "coverage_b", "status", "flags", "explanation"]
RESULTS += ["language_a", "language_b"]


def read(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_every_row_comes_back_with_its_own_columns_first(score, pairs_file):
    summary = score(pairs_file, "--out", "new/out.csv")
    rows = read(Path("new/out.csv").read_text())
    assert list(rows[0]) == ["id", "answer", "reference", "label", *RESULTS]
    assert [row["id"] for row in rows] == ["001", "002", "003", "004"]
    assert (rows[2]["status"], rows[2]["similarity"]) == ("empty", "")
    total = sum(float(row["similarity"] or 0) for row in rows)
    assert summary["mean"] == pytest.approx(total / 3)
    assert (summary["rows"], summary["status"]) == (4, {"ok": 3, "empty": 1})
    assert summary["flags"]["negation"] == 1


def test_without_out_it_shows_the_first_rows_and_names_its_columns(cli, server, pairs_file):
    call = cli("score", pairs_file)
    assert call.status == 0
    assert "The door is not open" in call.out and "negation" in call.out
    assert "4 (3 ok, 1 empty)" in call.out
    assert "A = 'answer', B = 'reference'" in call.err


def test_rows_can_go_to_standard_output_with_or_without_the_guard(cli, server):
    Path("in.csv").write_text("a,b,note\nIt rains,It is raining,=1+1\n")
    call = ("score", "in.csv", "--a", "a", "--b", "b", "--out", "-")
    assert [row["note"] for row in read(cli(*call).out)] == ["'=1+1"]
    assert [row["note"] for row in read(cli(*call, "--no-formula-guard").out)] == ["=1+1"]


def test_several_files_go_to_a_folder(cli, server, pairs_file):
    call = cli("score", pairs_file, shutil.copy(pairs_file, "b.csv"), "--out", "out", "--json")
    assert [json.loads(line)["rows"] for line in call.out.splitlines()] == [4, 4]
    assert {path.name for path in Path("out").iterdir()} == {"pairs.csv.parquet", "b.csv.parquet"}


def test_fail_under_counts_unscored_rows_as_zero_and_still_writes(cli, score, pairs_file):
    mean = score(pairs_file)["mean"]
    under = cli("score", pairs_file, "--fail-under", 0.9 * mean, "--out", "out.csv")
    assert under.status == 3 and "counted as 0" in under.err
    assert len(read(Path("out.csv").read_text())) == 4
    assert cli("score", pairs_file, "--fail-under", 0.7 * mean).status == 0


def test_a_file_without_rows_or_without_texts_is_no_error(cli, score):
    Path("none.csv").write_text("answer,reference\n")
    call = cli("score", "none.csv", "--out", "out.csv")
    assert call.status == 0 and "no rows" in call.err
    assert Path("out.csv").read_text() == ",".join(["answer", "reference", *RESULTS]) + "\n"
    Path("blank.csv").write_text("answer,reference\n,It rains\n")
    assert score("blank.csv")["status"] == {"empty": 1}
    assert cli("sql", "select status from scores", "--format", "json").json == [{"status": "empty"}]


@pytest.mark.parametrize(
    ("args", "named"),
    [
        (["missing.csv"], "missing.csv"),
        (["pairs.csv", "missing.csv"], "missing.csv"),
        (["pairs.csv", "--a", "anwser"], "'answer'"),
        (["pairs.csv", "--model", "nope"], "fast"),
        (["pairs.csv", "--out", "pairs.csv"], "input"),
        (["pairs.csv", "--out", "out.docx"], ".parquet"),
        (["pairs.csv", "pairs.csv", "--out", "out.csv"], "folder"),
        (["pairs.csv", "pairs.csv", "--out", "out"], "both"),
        (["pairs.csv", "--out", "-", "--json"], "standard output"),
        (["pairs.csv", "--workspace", "pairs.csv"], "--workspace"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_nothing(cli, pairs_file, here, args, named):
    call = cli("score", *args)
    assert (call.status, call.out) == (2, "")
    assert len(call.err.splitlines()) == 1 and named in call.err
    assert list(here.iterdir()) == [pairs_file]


@pytest.mark.parametrize("args", [["--fail-under", "nan"], ["--shard-rows", "0"]])
def test_a_number_out_of_range_is_a_wrong_call(cli, pairs_file, args):
    call = cli("score", pairs_file, *args)
    assert call.status == 2 and args[0] in call.err.splitlines()[-1]


@pytest.fixture
def refusing():
    """The address of a port of our own at which nothing listens."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{port.getsockname()[1]}"


@pytest.mark.slow
def test_an_unreachable_hub_is_one_message_even_inside_a_task(process, score, pairs_file, refusing):
    score(pairs_file)
    next(Path("pairlens-data/stages/align_words").iterdir()).unlink()
    hub = {"HF_HOME": "empty", "HF_HUB_CACHE": None, "HF_ENDPOINT": refusing}
    call = process("score", pairs_file, "--out", "out.csv", **hub)
    _columns, message = call.err.splitlines()
    assert call.status == 1 and "Hugging Face hub" in message
    assert not Path("out.csv").exists()


def test_an_unreachable_prefect_server_is_one_message(process, server, pairs_file, refusing):
    call = process("score", pairs_file, PREFECT_API_URL=f"{refusing}/api")
    _columns, message = call.err.splitlines()
    assert call.status == 1 and refusing in message and "PREFECT_API_URL" in message
