"""`pairlens diff`: which rows it pairs, which texts it shows, and when its gate fails."""

from pathlib import Path
from random import Random

import polars as pl
import pytest

from pairlens.training import written

ASKED = ["Who built it?", "When did it open?", "How long is it?", "What did it cost?"]
VERDICTS = ["pass", "pass", "fail", "fail"]


def results(name, verdicts=VERDICTS, **columns):
    fixed = {"support": 0.5, "claims_total": 1, "status": "ok", "explanation": "Why."}
    pl.DataFrame(columns | {"verdict": verdicts} | fixed).write_csv(name)


@pytest.mark.parametrize("column", ["question", "reference", "contexts", "sentence2"])
@pytest.mark.parametrize("ids", ["abcd", "wxyz"])
def test_reordered_rows_are_paired_by_their_texts(cli, column, ids):
    results("old.csv", id=list("abcd"), **{column: ASKED})
    results("new.csv", VERDICTS[::-1], id=list(ids), **{column: ASKED[::-1]})
    found = cli("diff", "old.csv", "new.csv", "--json").json
    assert (found["rows"], found["better"], found["worse"]) == (4, 0, 0)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"id": list("abcd")}, {"id": list("wxyz")}),
        ({"id": list("abcd")}, {"id": list("bcde")}),
        ({"question": ASKED}, {"question": [f"And {text}" for text in ASKED]}),
        ({"question": ASKED[:2] * 2}, {"question": sorted(ASKED[:2] * 2)}),
    ],
)
def test_rows_that_cannot_be_paired_are_refused(cli, old, new):
    results("old.csv", **old)
    results("new.csv", **new)
    call = cli("diff", "old.csv", "new.csv")
    assert call.status == 2 and "--id" in call.err


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"id": list("abcd"), "question": ASKED}, {"id": list("wxyz"), "question": ASKED}),
        ({"id": list("abcd"), "contexts": ASKED}, {"id": list("abcd"), "contexts": ["A b"] * 4}),
        ({"reference": ASKED}, {"reference": [*ASKED[:3], "What was its price?"]}),
    ],
)
def test_new_trace_ids_new_sources_and_an_edit_keep_the_order(cli, old, new):
    results("old.csv", **old)
    results("new.csv", ["fail"] * 4, **new)
    found = cli("diff", "old.csv", "new.csv", "--json").json
    assert (found["rows"], found["worse"]) == (4, 2)


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "parquet", "xlsx"])
def test_the_texts_that_were_checked_are_shown(cli, server, ending):
    said = {"old": "The bridge opened in 1932.", "new": "The bridge opened in 1952."}
    for name, text in said.items():
        row = {"answer": "It was in 1932.", "prediction": text, "source": said["old"]}
        pl.DataFrame([row]).write_csv("in.csv")
        call = cli("check", "in.csv", "--a", "prediction", "--out", f"{name}.{ending}")
        assert call.status == 0, call.err

    def shown(*options):
        call = cli("diff", f"old.{ending}", f"new.{ending}", "--out", "rows.csv", *options)
        assert call.status == 0, call.err
        row = pl.read_csv("rows.csv").row(0, named=True)
        return {side: row[f"{side}_answer"] for side in said if f"{side}_answer" in row}

    assert shown() == said
    assert shown("--workspace", "elsewhere") == {}
    assert shown("--workspace", "elsewhere", "--a", "prediction") == said


def test_the_only_column_of_answers_is_shown_without_a_workspace(cli):
    results("old.csv", question=ASKED, answer=["Ann did"] * 4)
    results("new.csv", ["fail"] * 4, question=ASKED, answer=["Bob did"] * 4)
    assert "new: Bob did" in cli("diff", "old.csv", "new.csv").out


@pytest.mark.parametrize(
    ("columns", "measures"),
    [
        ({"citations_total": 0}, set()),
        ({"citations_total": [0, 1, 0, 0]}, {"wrongly_citing"}),
        (
            {"citations_total": 0, "grounded": True}
            | dict.fromkeys(("correct", "context_recall", "fault")),
            {"grounded"},
        ),
    ],
)
def test_only_measures_that_the_files_have_are_shown(cli, columns, measures):
    for name in ("old.csv", "new.csv"):
        results(name, question=ASKED, relevance=None, citations_right=0, **columns)
    assert {*cli("diff", "old.csv", "new.csv", "--json").json["moved"]} == measures


def supports(name, values):
    verdicts = [None if own is None else "pass" if own >= 0.5 else "fail" for own in values]
    columns = {"verdict": verdicts, "support": values, "claims_total": 1, "explanation": "Why."}
    pl.DataFrame(columns | {"status": "ok"}).write_csv(name)


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ([0.95, 0.45] * 12, [0.55, 0.02] * 12, 3),
        ([0.55, 0.02] * 12, [0.95, 0.45] * 12, 0),
        ([0.4] * 24, [None] * 24, 3),
        ([0.9, 0.7] * 12, [0.6, 0.95] * 12, 0),
        ([0.9] * 1000, [0.895] * 1000, 0),
        ([0.9], [0.6], 0),
    ],
    ids=["fall", "rise", "not ok", "noise", "within the tolerance", "one row"],
)
def test_the_gate_sees_a_loss_of_support_where_no_verdict_flips(cli, old, new, status):
    supports("old.csv", old)
    supports("new.csv", new)
    call = cli("diff", "old.csv", "new.csv", "--fail-if-worse")
    assert call.status == status
    assert (", support 0." in call.out) == ("no clear change" not in call.out) == bool(status)
    found = cli("diff", "old.csv", "new.csv", "--json", "--out", "rows.html").json
    assert (found["worse"], found["regressed"]) == (0, bool(status))
    assert Path("rows.html").read_text("utf-8").count(">worse</strong>") == (24 if status else 0)


@pytest.mark.slow
def test_a_build_with_every_answer_corrupted_fails_the_gate(cli, server):
    drawn = Random(0).sample(written.twins("dev"), 24)
    for name, rows in zip(("old", "new"), zip(*drawn, strict=True), strict=False):
        columns = [{"question": r.question, "answer": r.answer, "source": r.against} for r in rows]
        pl.DataFrame(columns).write_ndjson(f"{name}.jsonl")
        assert cli("check", f"{name}.jsonl", "--out", f"{name}.csv").status == 0
    assert cli("diff", "old.csv", "new.csv", "--fail-if-worse").status == 3
    assert cli("diff", "old.csv", "new.csv", "--json").json["support"]["fell"]
    assert cli("diff", "new.csv", "old.csv", "--fail-if-worse").status == 0
