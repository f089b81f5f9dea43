"""Wherever a verdict is shown, so is its doubt. No test says which rows are unsure."""

import json
import re
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest
from prefect.artifacts import Artifact

import pairlens
from pairlens.cli.main import main
from pairlens.evaluation.measures import set_aside_curve
from pairlens.jobs.review import write_unsure
from pairlens.report.claims import checked_rows_view
from pairlens.report.console import plain
from pairlens.storage.reading import ReadOptions, open_pairs

HERE = Path(__file__).parent
ASIDE = "The shop opens at nine."


@pytest.fixture(scope="module")
def twins():
    lines = [
        json.loads(line)
        for name in ("answers.jsonl", "values.jsonl")
        for line in (HERE / name).read_text("utf-8").splitlines()[:30]
    ]
    rows = [
        {
            "answer": row["answer"],
            "contexts": [own if isinstance(own, str) else "\n\n".join(own), ASIDE],
            "label": "yes" if row["expected"] == "pass" else "no",
        }
        for row in lines
        if (own := row.get("source")) and all(isinstance(text, str) for text in own)
    ]
    return pl.DataFrame([*rows, {"answer": "", "contexts": [ASIDE, ASIDE], "label": "no"}])


@pytest.fixture(scope="module")
def folder(twins, server, tmp_path_factory):
    """With `twins.jsonl`, its `checked.parquet`, its `review.jsonl` and the `workspace`."""
    folder = tmp_path_factory.mktemp("doubt")
    twins.with_row_index("id", 1).write_ndjson(folder / "twins.jsonl")
    places = {"out": "checked.parquet", "review": "review.jsonl", "workspace": "workspace"}
    options = [f"--{option}={folder / name}" for option, name in places.items()]
    assert main(["check", str(folder / "twins.jsonl"), "--shard-rows", "25", *options]) == 0
    return folder


@pytest.fixture(scope="module")
def checked(folder):
    found = pl.read_parquet(folder / "checked.parquet")
    assert 2 <= found["unsure"].sum() < len(found) - 2, "these tests need rows of both kinds"
    return found


@pytest.fixture
def run(cli, folder):
    """A command on the twins, whose stages are cached."""
    given = folder / "twins.jsonl", "--workspace", folder / "workspace", "--source", "contexts"
    sharded = {"check": ("--shard-rows", 25)}
    return lambda command, *more: cli(command, *given, *sharded.get(command, ()), *more)


def test_the_summary_counts_the_unsure_and_gives_the_pass_rate_of_the_rest(run, checked):
    summary, sure = run("check", "--json").json, checked.filter(~pl.col("unsure"))
    assert summary["unsure"] == checked["unsure"].sum() == len(checked) - len(sure) - 1
    assert summary["sure_pass_rate"] == pytest.approx((sure["verdict"] == "pass").mean())
    assert f"| unsure | {summary['unsure']} |" in Artifact.get("check-file").data
    shown = run("check", "--out", "page.html").out
    assert f"Of the {len(sure)} sure rows, {summary['sure_pass_rate']:.1%} pass" in shown
    listed = Path("page.html").read_text("utf-8").split('type="application/json">')[1]
    entries = json.loads(listed.split("</script>")[0])
    unsure = set(checked.filter("unsure")["id"])
    assert {entry["row"] for entry in entries if "unsure" in entry["tags"]} == unsure
    assert {e["row"] for e in entries if ">unsure<" in e["card"].split("</header>")[0]} == unsure


def test_the_views_agree_with_the_output(folder, checked):
    db = pairlens.connect(folder / "workspace")
    rows = db.sql("select distinct row_no, unsure, judged_by from checks order by 1").fetchall()
    assert rows == checked["id", "unsure", "judged_by"].rows()
    claims = db.sql("select distinct row_no, claim_no, unsure from claims order by 1, 2").pl()
    assert claims["unsure"].to_list() == [c["unsure"] for own in checked["claims"] for c in own]


@pytest.mark.parametrize("unsure", [True, False])
def test_one_result_shows_its_doubt_and_the_guardrail_heeds_it(checked, unsure):
    rows = checked.filter(pl.col("unsure") == unsure)["answer", "contexts"].rows()
    guide = (HERE.parents[1] / "docs/guides/guarding.md").read_text("utf-8")
    answer, contexts = rows[0]
    result = pairlens.verify(answer, source=contexts)
    assert result.unsure is result.to_dict()["unsure"] is unsure
    assert result.judged_by == "pairlens" and "judged by" not in str(result)
    for shown in (repr(result), str(result)):
        assert (f"{result.verdict}, unsure" in shown) is unsure
    marks = unsure + sum(claim.unsure for claim in result.claims)
    assert result._repr_html_().count(">unsure<") == marks
    assert str(result).count("(unsure)") == marks - unsure
    names = {"retrieve": lambda _: contexts, "generate": lambda *_: answer}
    names["ask_a_person"] = lambda *_: "asked"
    exec("".join(re.findall(r"```python\n(.*?)```", guide, re.DOTALL)), names)
    assert (names["guarded_answer"]("") == "asked") is unsure


def test_another_judge_is_named_with_its_reason():
    row = pairlens.verify("It opened in 1952.", source="It opened in 1932.")._row
    row |= {"judged_by": "<b>llama", "explanation": "A <i>wrong year.", "row_no": 1}
    result = type(pairlens.verify("", source="")).from_row(row)
    for shown in (repr(result), str(result), plain(checked_rows_view([row]))):
        assert "judged by <b>llama" in shown and "A <i>wrong year." in shown
    page = result._repr_html_()
    assert "judged by &lt;b&gt;llama" in page and "A &lt;i&gt;wrong year." in page


def test_columns_of_the_same_names_stay_the_users():
    rows = pl.DataFrame({"answer": [ASIDE], "source": ASIDE, "Unsure": "a", "judged_by": "Ana"})
    found = pairlens.check(rows)["Unsure_input", "judged_by_input", "judged_by"]
    assert found.rows() == [("a", "Ana", "pairlens")]


def test_evaluate_gives_the_accuracy_without_the_unsure(run, checked):
    found, ok = run("evaluate", "--json").json, checked.drop_nulls("verdict")
    right = (ok["verdict"] == "pass") == (ok["label"] == "yes")
    wanted = right.mean(), ok["unsure"].mean(), right.filter(~ok["unsure"]).mean()
    names = "accuracy", "unsure_share", "sure_accuracy"
    assert [found[name] for name in names] == pytest.approx(wanted)
    told = f"and {wanted[2]:.1%} of the rest are"
    assert told in " ".join(run("evaluate", "--out", "page.html").out.split())
    page = Path("page.html").read_text("utf-8")
    assert told in page and "share set aside</text>" in page and 'r="5"' in page


def test_the_curve_sets_equal_doubts_aside_together():
    shares, accuracies = set_aside_curve(np.array([1, 0, 1, 0]), np.array([0.1, 0.3, 0.3, 0.4]))
    assert [*shares, *accuracies] == pytest.approx([0, 0.25, 0.75, 0.5, 2 / 3, 1])


def test_the_review_has_the_unsure_rows_least_sure_first(folder, checked):
    query = "select distinct row_no, error_chance from checks where unsure order by 2 desc, 1"
    wanted = pairlens.connect(folder / "workspace").sql(query).pl()["row_no"].to_list()
    review = pl.read_ndjson(folder / "review.jsonl")
    assert review["id"].to_list() == wanted and review["label"].null_count() == len(review)
    assert review["label_input"].to_list() == [checked["label"][n - 1] for n in wanted]


def fill(path, labels):
    """The first rows' labels, as a person would save them."""
    if path.suffix == ".xlsx":
        book = openpyxl.load_workbook(path)
        column = [cell.value for cell in book.active[1]].index("label") + 1
        for row, label in enumerate(labels, 2):
            book.active.cell(row, column, label)
        book.save(path)
        return
    rows = pl.read_csv(path) if path.suffix == ".csv" else pl.read_ndjson(path)
    rows = rows.with_columns(label=pl.Series(labels + [None] * (len(rows) - len(labels))))
    (rows.write_csv if path.suffix == ".csv" else rows.write_ndjson)(path)


def shaped(twins, shape):
    """The twins with their sources in this shape, and the options that read them."""
    one, two = (pl.col("contexts").list.get(n) for n in (0, 1))
    if shape == "lists":
        return twins, {"source": ("contexts",)}
    if shape == "columns":
        return twins.select("answer", "label", one=one, two=two), {"source": ("one", "two")}
    said = (("system", one), ("system", two), ("assistant", pl.col("answer")))
    chat = pl.concat_list(pl.struct(role=pl.lit(role), content=text) for role, text in said)
    return twins.select("label", chat=chat), {"messages": "chat"}


def texts_of(path, options):
    file = open_pairs(str(path), ReadOptions(check=True, **options))
    return [pair for batch in file.batches() for pair in zip(batch.a, batch.b, strict=True)]


@pytest.mark.parametrize(
    ("shape", "ending"), [("lists", "csv"), ("columns", "jsonl"), ("messages", "xlsx")]
)
def test_a_review_that_is_partly_filled_in_is_kept_and_trains(cli, folder, twins, shape, ending):
    rows, options = shaped(twins, shape)
    rows.write_ndjson("rows.jsonl")
    given = [f"--source={name}" for name in options.get("source", ())] or ["--messages=chat"]
    given += ["--workspace", folder / "workspace"] if shape == "lists" else []
    review = Path(f"review.{ending}")
    call = "check", "rows.jsonl", *given, "--review", review
    summary = cli(*call, "--json").json
    assert summary["review"]["rows"] == summary["unsure"] == len(texts_of(review, options))
    assert all(pair in texts_of("rows.jsonl", options) for pair in texts_of(review, options))
    fill(review, ["yes"])
    filled, refused = review.read_bytes(), cli(*call)
    assert refused.status == 2 and "would be lost" in refused.err and review.read_bytes() == filled
    trained = cli("train", "rows.jsonl", review, *given, "--name", "mine", "--json").json
    assert trained["rows"] == summary["status"]["ok"] + 1


@pytest.mark.parametrize("shape", ["lists", "columns", "messages"])
def test_each_format_of_a_review_gives_the_texts_back(here, twins, shape):
    rows, options = shaped(twins.head(3).with_columns("- " + pl.col("answer")), shape)
    rows.write_ndjson("rows.jsonl")
    table = pl.DataFrame({"unsure": [True] * 3, "error_chance": 0.4}).to_arrow()
    checked = pairlens.check(rows, **options).to_arrow(), table
    for name in ("review.csv", "review.xlsx", "review.jsonl"):
        write_unsure([checked], name)
        fill(Path(name), ["no", "yes"])
        assert texts_of(name, options) == texts_of("rows.jsonl", options)
        labels = open_pairs(name, ReadOptions(check=True, **options)).labels()
        assert [label or None for label in labels] == ["no", "yes", None]


def test_python_writes_a_review_and_replaces_no_file_of_the_users(here, checked):
    rows = pl.concat([checked.filter(pl.col("unsure") == u).head(2) for u in (False, True)])
    for count in (0, 2, 4):
        found = pairlens.check(rows["answer", "contexts"].head(count), source=2, review="r.csv")
        assert len(pl.read_csv("r.csv")) == found["unsure"].sum() == max(count - 2, 0)
    Path("mine.csv").write_text("label\nyes\n")
    with pytest.raises(ValueError, match="Give review= a new name"):
        pairlens.check(rows["answer", "contexts"], review=Path("mine.csv"))


@pytest.mark.parametrize(
    "more", [("--review", "r.html"), ("--review", "r.csv", "--out", "r.csv")], ids=["page", "out"]
)
def test_a_review_needs_a_table_of_its_own(run, more):
    refused = run("check", *more)
    assert refused.status == 2 and "a table of its own" in refused.err
