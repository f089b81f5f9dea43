"""Values are looked up, converted or calculated. Each right answer is tried with its wrong twin."""

import json
import os
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import pairlens

SEATS = "The Team plan costs $15 per seat per month. Paying for a year takes 20% off."
RETURNS = "Unused items can be returned within 30 days of delivery. Later returns are refused."


def cases(foreign):
    lines = Path(__file__).with_name("values.jsonl").read_text("utf-8").splitlines()
    rows = map(json.loads, lines)
    return [
        row for row in rows if foreign == ("Chinese" in row["kind"] or "language" in row["kind"])
    ]


def wrong_verdicts(rows):
    given = ({key: row.get(key) for key in ("source", "reference", "question")} for row in rows)
    return [
        row["answer"]
        for row, texts in zip(rows, given, strict=True)
        if pairlens.verify(row["answer"], **texts).verdict != row["expected"]
    ]


@pytest.mark.slow
def test_the_cases_of_values_pass_at_95_percent():
    rows = cases(foreign=False) + cases(foreign=True)
    assert len(wrong := wrong_verdicts(rows)) <= 0.05 * len(rows), wrong


@pytest.mark.parametrize(
    ("source", "question", "answer", "right", "wrong", "derivation"),
    [
        (SEATS, "What do 10 seats cost?", "They come to {} a month.", "$150", "$120", "10 × $15"),
        (
            "The tip is 15% of the bill.",
            "My bill is $200. What is the tip?",
            "The tip is {}.",
            "$30",
            "$35",
            "15% × $200",
        ),
        (
            "A label fee of $6.50 is deducted from each refund.",
            "How much do I get back for an $84 lamp?",
            "You get {} back.",
            "$77.50",
            "$78.50",
            "$84 − $6.50",
        ),
        (
            "Invoices are due 14 days after they are issued.",
            "Mine was issued on 25 May. When is it due?",
            "It is due on {}.",
            "8 June",
            "10 June",
            "25 May + 14 days",
        ),
        (
            "The tour starts at 9:45 and takes 90 minutes.",
            "When does the tour end?",
            "The tour ends at {}.",
            "11:15",
            "11:45",
            "9:45 + 90 minutes",
        ),
        (
            "Sales rose from £40 million in 2023 to £48 million in 2024.",
            "How fast did sales grow?",
            "Sales grew by {}.",
            "20%",
            "27%",
            "(£48 million − £40 million) ÷ £40 million",
        ),
    ],
)
def test_a_sum_is_shown_and_a_wrong_one_is_corrected(
    source, question, answer, right, wrong, derivation
):
    good, bad = (
        pairlens.verify(answer.format(own), source=source, question=question)
        for own in (right, wrong)
    )
    assert (good.verdict, bad.verdict) == ("pass", "fail")
    assert f"{right} = {derivation}" in good.claims[0].derivation
    assert f"{right} = {derivation}" in bad.explanation
    assert [answer.format(wrong)[slice(*span)] for span in bad.claims[0].unsupported] == [wrong]


@pytest.mark.parametrize(("days", "sign", "is_allowed"), [(41, ">", False), (12, "<", True)])
def test_the_users_case_is_compared_with_the_rule(days, sign, is_allowed):
    question = f"My unused kettle was delivered {days} days ago. Can I return it?"
    yes, no = (
        pairlens.verify(own, source=RETURNS, question=question)
        for own in ("Yes, you can.", "No, you can't.")
    )
    assert (yes.verdict == "pass", no.verdict == "pass") == (is_allowed, not is_allowed)
    assert yes.claims[0].derivation == f"{days} days {sign} 30 days"


def test_two_wrong_values_do_not_account_for_each_other():
    found = pairlens.verify("It costs $137, which is $122 more than a seat.", source=SEATS)
    assert found.verdict == "fail" and len(found.claims[0].unsupported) == 2


@pytest.mark.parametrize("against", ["reference", "points"])
def test_a_wanted_value_must_be_given_in_some_unit(against):
    wanted = {against: "The trip takes 90 minutes."}
    assert pairlens.verify("The trip takes an hour and a half.", **wanted).verdict == "pass"
    assert pairlens.verify("The trip takes 80 minutes.", **wanted).verdict == "fail"


def test_an_expression_is_never_run(here):
    answer = "It costs __import__('pathlib').Path('ran').touch() + 9**9**9**9 dollars."
    assert pairlens.verify(answer, source=SEATS).verdict == "fail"
    assert not Path("ran").exists()


def test_a_derivation_reaches_files_sql_and_the_page(cli, server):
    row = {"question": "What do 10 seats cost?", "answer": "They come to $150.", "source": SEATS}
    Path("rows.jsonl").write_text(json.dumps(row) + "\n")
    for out in ("out.parquet", "out.html"):
        assert cli("check", "rows.jsonl", "--source", "source", "--out", out).status == 0
    shown = "$150 = 10 × $15"
    assert pl.read_parquet("out.parquet")["claims"][0][0]["derivation"] == shown
    assert pairlens.connect().sql("select derivation from claims").fetchall() == [(shown,)]
    assert "worked out" in Path("out.html").read_text("utf-8")


DERIVE_DEV_TWINS = """
from pairlens.models.folder import find_model
from pairlens.training import written
from pairlens.training.claims import check_shards

rows = [own.faithful for own in written.twins("dev")]
for _, shard in check_shards(find_model("check"), rows, "source"):
    print(*map(ascii, shard.table("derive").to_pylist()), sep="\\n")
"""


@pytest.mark.slow
def test_derivations_do_not_depend_on_the_order_of_sets():
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", DERIVE_DEV_TWINS], env=os.environ | {"PYTHONHASHSEED": seed}
        ).splitlines()
        for seed in "12"
    )
    assert len(first) > 300 and first == second


def test_a_decade_is_read_off_a_date():
    source = "Jim Morrison was born on December 8, 1943."
    assert pairlens.verify("Jim Morrison was born in the 1940s.", source=source)
    assert not pairlens.verify("Jim Morrison was born in the 1960s.", source=source)
