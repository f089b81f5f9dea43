"""Every command of every guide runs as it is printed."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import polars as pl
import pytest
import yaml

GUIDES = Path(__file__).parents[2] / "docs" / "guides"


@pytest.fixture
def follow(cli, server, examples):
    """Runs a guide's commands, and gives what each printed."""
    shutil.copytree(examples.parent, "examples")

    def follow(name):
        blocks = re.findall(r"```sh\n(.*?)```", (GUIDES / name).read_text("utf-8"), re.DOTALL)
        calls = [cli(*shlex.split(line)[1:]) for line in "".join(blocks).splitlines()]
        assert calls and [call.err for call in calls if call.status] == []
        return [call.out for call in calls]

    return follow


@pytest.mark.slow
def test_grading(follow):
    follow("grading.md")
    totals = pl.read_excel("gradebook.xlsx", engine="openpyxl")["total"].to_list()
    assert totals[0] == totals[3] == 9 and max(totals[4], totals[5]) <= 3
    assert len(list(Path("handouts").iterdir())) == len(totals)
    assert "Describe the water cycle." in Path("report.html").read_text("utf-8")


@pytest.mark.slow
def test_training(follow):
    *_, handed_out, _ = follow("training.md")
    assert len(pl.read_csv(handed_out.encode())) == len(pl.read_csv("examples/graded.csv"))
    graded = pl.read_excel("graded.xlsx", engine="openpyxl").drop_nulls("predicted_label")
    assert graded["predicted_label"].is_between(0, 10).all()
    # The guide scores the training answers, and says that a teacher's own grade stands.
    assert graded["predicted_label"].to_list() == graded["points"].cast(float).to_list()
    review = pl.read_excel("review.xlsx", engine="openpyxl")
    assert len(review) == len(graded) // 5
    assert set(review["answer"]) <= set(graded["answer"])


@pytest.mark.slow
def test_checking(follow):
    grounded, correct, _, refusals, _, review, faults, *_, changes, _ = follow("checking.md")
    assert "review.xlsx" in review
    assert "0 from retrieval" in faults and "generation's fault" in faults
    assert "4 of 6" in grounded and "5 of 6" in correct and "I don't know" in refusals
    assert "2 worse" in changes and "no clear change" in changes
    assert "threshold curve" in Path("report.html").read_text("utf-8")


def workflow():
    return re.search(r"```yaml\n(.*?)```", (GUIDES / "checking.md").read_text("utf-8"), re.DOTALL)[
        1
    ]


def test_the_workflow_passes_actionlint(here):
    path = f"{GUIDES.parents[1] / '.venv/actionlint/bin'}:{os.environ['PATH']}"
    if not (actionlint := shutil.which("actionlint", path=path)):
        pytest.skip("needs actionlint: run .ci/actionlint")
    for text, status in ((workflow(), 0), (workflow().replace("run_id", "run_idd"), 1)):
        done = subprocess.run([actionlint, "-"], input=text, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr


@pytest.mark.slow
def test_the_workflows_commands_run(cli, server, examples):
    for side, version in (("old", "v1"), ("new", "v2")):
        Path(side).mkdir()
        shutil.copy(examples.with_name(f"rag-{version}.jsonl"), f"{side}/answers.jsonl")
    steps = yaml.safe_load(workflow())["jobs"]["check"]["steps"]
    lines = [line for step in steps for line in step.get("run", "").splitlines()]
    calls = [cli(*shlex.split(line)[1:]) for line in lines if line.startswith("pairlens ")]
    assert [call.status for call in calls] == [0] * 4
    assert "2 worse" in Path("changes.md").read_text("utf-8")
    assert 'failures="2"' in Path("changes.xml").read_text("utf-8")


def test_report(follow):
    follow("report.md")
    assert "What raised and lowered the score" in Path("report.html").read_text("utf-8")


@pytest.mark.slow
def test_duplicates(follow):
    follow("duplicates.md")
    marked = pl.read_csv("marked.csv")
    linked = marked.select("key", pl.coalesce("duplicate_of", "maybe_duplicate_of")).rows()
    assert {("T-4", "T-1"), ("T-7", "T-2"), ("T-9", "T-6")} <= {*linked}
    kept = set(pl.read_csv("clean.csv")["key"])
    assert "T-9" not in kept and {"T-1", "T-2", "T-3", "T-5", "T-6", "T-8"} <= kept
    assert kept == set(marked.filter(pl.col("duplicate_of").is_null())["key"])
    matches = pl.read_csv("matches.csv")
    assert matches["a"].to_list() == Path("examples/tickets.txt").read_text("utf-8").splitlines()
    best = dict(matches["a", "b"].rows())
    assert best["Enable login for guest accounts"] == "How do I turn on guest login?"
    assert best["Disable login for guest accounts"] == "How do I turn off guest login?"
