"""What any `check` must reach to be shipped, on dev data and beside the word overlap.

An AUC on 100 rows has a standard error of about 0.05, so a floor leaves that much room.
"""

import json

import pytest

from pairlens.evaluation import datasets
from pairlens.models.folder import find_model
from pairlens.training.check import measured

pytestmark = pytest.mark.slow

# With a smaller lead in AUC, the network would not be worth its time.
LEAD_OVER_OVERLAP = 0.05


def figures(rows, count, against="source"):
    """Those of `check` and of the word overlap, on rows that are spread evenly."""
    rows = [row._replace(group="one") for row in rows[:: len(rows) // count][:count]]
    found = [f for f in measured(find_model("check"), "all", rows, against) if f.dataset == "all"]
    return (
        {f.metric: f.ours for f in found if f.model == name} for name in ("check", "word overlap")
    )


def test_long_answers_of_language_models(shared):
    """The judge is fitted on these rows, so this finds a broken pipeline and not overfitting."""
    ours, overlap = figures(datasets.grounded(shared / "data", "ragtruth/train"), 90)
    assert ours["auc"] >= overlap["auc"] + LEAD_OVER_OVERLAP
    # A gate that stops more than a quarter of the good answers gets switched off.
    assert ours["faithful_failed"] <= 0.25
    # Below this, most marked words are not the ones at fault.
    assert ours["span_f1"] >= 0.25


@pytest.mark.parametrize(
    ("name", "lead"), [("infotabs/dev", LEAD_OVER_OVERLAP), ("defacto/dev", 0)]
)
def test_records_and_summaries_that_it_was_not_trained_on(shared, name, lead):
    """DeFacto's wrong summaries are a few words from right ones, so any lead will do there."""
    ours, overlap = figures(datasets.grounded(shared / "data", name), 100)
    assert ours["auc"] > overlap["auc"] + lead


def test_short_answers_against_their_references(shared):
    """The word overlap is hard to beat here, so it need only be matched, to within the noise."""
    ours, overlap = figures(datasets.evouna(shared / "data", "train"), 201, "reference")
    assert ours["accuracy"] >= max(overlap["accuracy"] - 0.02, 0.9)


def test_the_sure_verdicts_on_everyday_answers_can_be_acted_on(shared):
    """Nothing is fitted on these twins. The floors are those that a user needs: a judge that gets
    about a third of the rows, and few errors in the rest. Each has one standard error of room."""
    lines = (shared / "cases" / "twins.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [
        datasets.Judged(row["answer"], row["source"], bool(row["label"]), "", row["question"])
        for row in map(json.loads, lines)
    ]
    ours, _ = figures(rows, 200)
    assert ours["unsure_share"] <= 0.35 + 0.035
    assert ours["sure_accuracy"] >= max(0.92 - 0.025, ours["accuracy"] + 0.05)
