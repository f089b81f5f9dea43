"""Files of answers: the command, its views, its page, its gate, and `diff`."""

import json
from pathlib import Path

import polars as pl
import pytest

import pairlens
from pairlens.evaluation.intervals import paired_share_interval, share_interval

CONTEXTS = ["The shop opens at nine.", "Returns are free for 30 days."]
ROWS = {
    "id": ["q1", "q2", "q3"],
    "answer": ["You can return it free for 30 days.", "Returns are <b>free</b> for 90 days.", ""],
    "contexts": [CONTEXTS] * 3,
    "good": ["yes", "no", "no"],
}


@pytest.fixture
def answers(here, server):
    pl.DataFrame(ROWS).write_ndjson("answers.jsonl")
    return "answers.jsonl"


def test_a_file_gives_the_same_in_its_output_in_sql_and_in_python(cli, answers):
    summary = cli("check", answers, "--id", "id", "--out", "out.parquet", "--json").json
    assert (summary["rows"], summary["pass_rate"]) == (3, 1 / 3)
    assert summary["interval"] == pytest.approx([0.0615, 0.7923], abs=1e-4)
    written = pl.read_parquet("out.parquet")
    assert written["verdict"].to_list() == ["pass", "fail", None]
    assert written.equals(pairlens.check(pl.DataFrame(ROWS)))
    db = pairlens.connect()
    assert db.sql("select input_id, verdict from checks order by row_no").fetchall() == [
        *written["id", "verdict"].rows()
    ]
    listed = db.sql("select unchecked from checks order by row_no").pl()["unchecked"]
    assert listed.to_list() == written["unchecked"].to_list()
    query = "select row_no, verdict, evidence[1].index from claims order by 1"
    assert db.sql(query).fetchall() == [(1, "supported", 1), (2, "contradicted", 1)]
    assert db.sql("select (from pairs select count(*)), count(*) from scores").fetchall() == [
        (3, 0)
    ]
    assert cli("check", answers, "--json").json["computed"] == 0


def test_lists_that_pandas_wrote_and_several_columns_are_several_sources(cli, answers):
    pl.DataFrame(ROWS).to_pandas().to_csv("arrays.csv")
    wide = pl.DataFrame(ROWS).with_columns(one=pl.lit(CONTEXTS[0]), two=pl.lit(CONTEXTS[1]))
    wide.drop("contexts").write_csv("wide.csv")
    for call in (["arrays.csv"], ["wide.csv", "--source", "one", "--source", "two"]):
        rows = cli("check", *call, "--out", "-", "--format", "jsonl").out.splitlines()
        assert json.loads(rows[0])["claims"][0]["evidence"][0]["index"] == 1


def test_the_gate_still_writes_and_flat_files_leave_the_claims_out(cli, answers):
    assert cli("check", answers, "--min-pass-rate", 0.5, "--out", "out.csv").status == 3
    assert not {"claims", "unchecked"} & {*pl.read_csv("out.csv").columns}
    shown = cli("check", answers, "--min-pass-rate", 0.3)
    assert shown.status == 0 and shown.out.index("contradicted") < shown.out.index("empty")


def test_the_page_marks_evidence_and_keeps_text_as_text(cli, answers):
    cli("check", answers, "--out", "out.html")
    page = Path("out.html").read_text("utf-8")
    assert r"<mark class=\"contradicted\">Returns are free for 30 days." in page
    assert "&lt;b&gt;free" in page and "free</b>" not in page


def test_two_columns_of_one_kind_need_a_choice(cli, answers):
    pl.DataFrame(ROWS).with_columns(
        ground_truth=pl.lit("30 days"), reference=pl.lit("a month")
    ).write_ndjson(answers)
    refused = cli("check", answers)
    assert refused.status == 2 and "--reference 'ground_truth' or --reference" in refused.err
    assert cli("check", answers, "--source", "contexts", "--points", "id").status == 2
    assert cli("check", answers, "--reference", "ground_truth", "--json").json["passed"] == 1


def test_evaluate_measures_support(cli, answers):
    call = "evaluate", answers, "--source", "contexts", "--label", "good"
    found = cli(*call, "--json", "--out", "page.html").json
    assert (found["measured"], found["auc"], found["accuracy"]) == ("support", 1, 1)
    assert "word overlap" in cli(*call).out


def test_the_worst_rows_are_those_whose_verdict_is_wrong():
    answers = [*ROWS["answer"][:2], "The shop sells bicycles.", "The shop opens at nine."]
    frame = pl.DataFrame(
        {"answer": answers, "contexts": [CONTEXTS] * 4, "good": ["yes", "yes", "yes", "no"]}
    )
    found = pairlens.evaluate(frame, source="contexts", label="good")
    assert sorted(row["row_no"] for row in found["worst"]) == [2, 3, 4]


def results(name, verdicts, ids=None):
    columns = {"id": ids or range(len(verdicts)), "verdict": verdicts, "support": 0.5}
    pl.DataFrame(columns).with_columns(
        claims_total=1, status=pl.lit("ok"), explanation=pl.lit("Why.")
    ).write_csv(name)


def test_diff_fails_only_a_clear_loss(cli):
    results("old.csv", ["pass"] * 40)
    results("noise.csv", ["fail"] * 2 + ["pass"] * 38)
    results("bad.csv", ["fail"] * 11 + [None] + ["pass"] * 28)
    assert cli("diff", "old.csv", "noise.csv", "--fail-if-worse").status == 0
    assert cli("diff", "old.csv", "bad.csv", "--fail-if-worse", "--out", "rows.csv").status == 3
    found = cli("diff", "old.csv", "bad.csv", "--json", "--out", "rows.html").json
    assert (found["rows"], found["better"], found["worse"], found["change"]) == (40, 0, 12, -0.3)
    assert pl.read_csv("rows.csv")["row_no"].to_list() == list(range(1, 13))


def test_diff_pairs_rows_by_id(cli):
    results("old.csv", ["pass", "fail", "pass"], ["a", "b", "c"])
    results("new.csv", ["fail", "pass", "pass"], ["b", "c", "a"])
    assert "--id 'id'" in cli("diff", "old.csv", "new.csv").err
    assert cli("diff", "old.csv", "new.csv", "--id", "id", "--json").json["worse"] == 0


def test_diff_reads_scores(cli, score, pairs_file):
    score(pairs_file, "--out", "old.xlsx")
    pairs_file.write_text(pairs_file.read_text().replace("003,,", "003,A dog barks,"))
    score(pairs_file, "--out", "new.parquet")
    found = cli("diff", "old.xlsx", "new.parquet", "--json").json
    assert (found["better"], found["worse"], found["change"]) == (1, 0, 1.25)
    assert cli("diff", pairs_file, "new.parquet").status == 2


def test_intervals_match_their_textbook_values():
    assert share_interval(81, 263) == pytest.approx([0.2553, 0.3662], abs=1e-4)
    assert paired_share_interval(86, 150, 1600) == pytest.approx([-0.0587, -0.0212], abs=1e-4)


def test_an_inbox_can_check(answers):
    from pairlens.flows.inbox import score_inbox

    Path("inbox").mkdir()
    Path(answers).rename("inbox/answers.jsonl")
    tick = score_inbox("inbox", "outbox", source="contexts", quiet_seconds=0)
    assert tick["scored"]["answers.jsonl"]["passed"] == 1
    written = pl.read_parquet("outbox/answers.jsonl.parquet")
    assert written["verdict"][1] == "fail"
    assert tick["scored"]["answers.jsonl"]["unsure"] == written["unsure"].sum()


def page_entries(name):
    listed = Path(name).read_text("utf-8").split('type="application/json">')[1]
    return json.loads(listed.split("</script>")[0])


def test_the_page_shows_every_source_whole_and_puts_unchecked_rows_before_passes(cli, answers):
    source = " ".join(f"Crate {n} is in the hall." for n in range(90)) + " Returns are free."
    said = ["Returns are free.", "", "I don't know.", "**Returns**: They cost $5."]
    pl.DataFrame({"answer": said, "source": source}).write_csv("rows.csv")
    assert cli("check", "rows.csv", "--out", "out.html", "--json").json["refused"] == 1
    entries = sorted(page_entries("out.html"), key=lambda entry: entry["score"])
    assert [entry["row"] for entry in entries] == [3, 4, 2, 1]
    assert all("Crate 45 " in entry["card"] and "crate 45 " in entry["text"] for entry in entries)
    claim = entries[1]["card"].split('class="claim')[1].split("</p>")[0]
    assert "**" not in claim and 'class="differs"' in claim
    assert "1, which count as failed" in Path("out.html").read_text("utf-8")


def test_the_threshold_and_refusals_run_only_the_last_stage_again(cli, answers):
    pl.DataFrame(ROWS | {"answer": [*ROWS["answer"][:2], "I cannot answer that."]}).write_ndjson(
        answers
    )
    assert cli("check", answers, "--json").json["passed"] == 1
    again = cli("check", answers, "--refusal", "pass", "--threshold", 1, "--json").json
    assert (again["passed"], again["computed"]) == (1, 1)
    query = "select row_no, unsupported from claims semi join latest_checks using (run_id)"
    assert (2, [[28, 35]]) in pairlens.connect().sql(query).fetchall()


def test_diff_refuses_two_kinds_of_check(cli, answers):
    pl.DataFrame(ROWS).with_columns(ground_truth=pl.lit("30 days")).write_ndjson(answers)
    cli("check", answers, "--source", "contexts", "--out", "old.csv")
    cli("check", answers, "--reference", "ground_truth", "--out", "new.csv")
    refused = cli("diff", "old.csv", "new.csv")
    assert refused.status == 2 and "different questions" in refused.err


def test_the_page_of_diff_has_the_question_and_says_what_it_left_out(cli):
    results("old.csv", ["pass", "pass", "pass"], ["a", "b", "c"])
    results("new.csv", [None, "pass"], ["a", "b"])
    pl.read_csv("new.csv").insert_column(1, pl.lit("Is it open?").alias("question")).write_csv(
        "new.csv"
    )
    cli("diff", "old.csv", "new.csv", "--id", "id", "--out", "out.html")
    page = Path("out.html").read_text("utf-8")
    assert "Is it open?" in page and "1 row only in the old file" in page and "None" not in page
