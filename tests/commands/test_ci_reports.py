"""`--out FILE.md` and `--out FILE.xml`: what they hold, and that users' text stays text."""

import json
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest
from markdown_it import MarkdownIt

from pairlens.flows.check import check_file

TEXTS = [
    "@team see #12 :tada: www.example.com [a](https://example.com) ![b](c.png) $x$",
    "</code></details><img src=x onerror=alert(1)> <!-- &amp; ]]> \"'",
    "` @team `` *a* ``` | b | \\| \\",
    "a\n\n# @team\n```\n| b |\n|---|\r- [ ] c",
    "nul \x00 escape \x1b[31m \ufffe \uffff \u202e @team",
    "`" * 90 + " @team",
]
DIFF = "diff", "old.parquet", "new.parquet", "--id", "id", "--a", "answer"
SPELT = {"\x00": r"\x00", "\x1b": r"\x1b", "\ufffe": r"\ufffe", "\uffff": r"\uffff"}
SPELT |= {"\u202e": r"\u202e"}


def spelt(text):
    return text.translate(str.maketrans(SPELT | {"\n": r"\n", "\r": r"\r"}))


def spans_and_prose(path):
    """As a CommonMark parser reads the file: its code spans, and all its other text."""
    blocks = MarkdownIt().enable("table").parse(Path(path).read_text("utf-8"))
    assert {block.tag for block in blocks} <= {"", "h2", "h4", "ul", "li", "p"}
    inline = [token for block in blocks for token in block.children or ()]
    assert {own.type for own in inline} <= {"text", "code_inline", "strong_open", "strong_close"}
    spans = [own.content for own in inline if own.type == "code_inline"]
    return spans, " ".join(own.content for own in inline if own.type == "text")


def cases(path):
    suite = ElementTree.parse(path).getroot()[0]
    found = {case.get("name"): next(iter(case), None) for case in suite}
    kinds = [own.tag for own in found.values() if own is not None]
    counts = [len(suite), kinds.count("failure"), kinds.count("error")]
    assert [int(suite.get(name)) for name in ("tests", "failures", "errors")] == counts
    return found


def results(name, verdicts, texts, support=0.5):
    columns = {"id": texts, "question": texts, "answer": texts, "verdict": verdicts}
    fixed = {"support": support, "claims_total": 1, "status": "ok", "explanation": texts}
    pl.DataFrame(columns | fixed).write_parquet(name)


def test_a_check_reports_each_row(cli, server):
    source = "The shop opens at nine."
    answers = {"right": source, "wrong": "The shop opens at ten.", "blank": ""}
    rows = [{"id": id_, "answer": answer, "source": source} for id_, answer in answers.items()]
    Path("@in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert cli("check", "@in.jsonl", "--out", "out.md", "--min-pass-rate", 0.9).status == 3
    spans, prose = spans_and_prose("out.md")
    assert "1 of 3" in prose and "@" not in prose
    assert [own for own in spans if own.startswith("row ")] == ["row 2", "row 3"]
    assert answers["wrong"] in spans

    check_file("@in.jsonl", "out.xml", id="id")
    found = cases("out.xml")
    assert list(found) == list(answers) and found["right"] is None
    assert (found["wrong"].tag, found["blank"].tag) == ("failure", "error")
    assert "ten" in found["wrong"].get("message")

    Path("none.csv").write_text("answer,source\n")
    assert cli("check", "@in.jsonl", "none.csv", "--out", "all", "--format", "xml").status == 0
    assert [len(cases(f"all/{name}.xml")) for name in ("@in.jsonl", "none.csv")] == [3, 0]


def test_users_text_stays_text(cli):
    results("old.parquet", "pass", TEXTS)
    results("new.parquet", "fail", TEXTS)
    for out in ("out.md", "out.xml"):
        assert cli(*DIFF, "--out", out).status == 0
    spans, prose = spans_and_prose("out.md")
    assert spans[1:] == [spelt(" ".join(text.split())) for text in TEXTS for _ in range(5)]
    assert not {*prose} & {*"@#<|`"}
    found = cases("out.xml")
    assert [*found] == [own.get("message") for own in found.values()] == [*map(spelt, TEXTS)]
    assert all(f"new answer: {name}\n" in own.text for name, own in found.items())


def test_markdown_fits_a_comment_and_junit_has_every_row(cli):
    runs = " ".join("`" * length for length in range(1, 30))
    texts = [f"{number} {runs}" + "\x00" * 2000 for number in range(200)]
    results("old.parquet", "pass", texts)
    results("new.parquet", ["fail", "pass"] * 100, texts)
    for out in ("out.md", "out.xml"):
        assert cli(*DIFF, "--out", out).status == 0
    assert len(Path("out.md").read_text("utf-8")) < 65_536
    assert "worst 20 of 100" in spans_and_prose("out.md")[1]
    assert [own is None for own in cases("out.xml").values()] == [False, True] * 100


def test_junit_fails_the_rows_that_lost_support_if_the_gate_fails_by_it(cli):
    texts = [f"Answer {number}" for number in range(24)]
    results("old.parquet", "pass", texts, 0.95)
    results("new.parquet", "pass", texts, [0.55, 0.94] * 12)
    assert cli("diff", "old.parquet", "new.parquet", "--out", "out.xml").status == 0
    assert [own is None for own in cases("out.xml").values()] == [False, True] * 12


@pytest.mark.parametrize(
    "call", [("score", "--out", "out.md"), ("check", "--review", "out.xml")], ids=str
)
def test_other_outputs_are_no_reports(cli, pairs_file, call):
    refused = cli(call[0], pairs_file, *call[1:])
    assert refused.status == 2 and "End it in .csv" in refused.err
