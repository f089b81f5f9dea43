"""A teacher's loop on SciEntsBank: classes, questions, guards, feedback and review."""

import math
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import pairlens
from pairlens.evaluation.measures import classified, review_curve
from pairlens.grading import memory

COLUMNS = {"a": "answer", "b": "reference", "label": "label3"}
QUESTION = "How can you tell which of two minerals is harder?"
REFERENCE = "The harder mineral will leave a scratch on the softer stone."


@pytest.fixture(scope="module")
def answers(shared):
    """The training answers to twelve questions. Every eighth is held back as a new answer."""
    rows = pl.read_csv(shared / "data/semeval2013/scientsbank-train.csv")
    asked = pl.col("question_id").is_in(rows["question_id"].unique().sort()[::12].to_list())
    rows, is_new = rows.filter(asked).select("question", *COLUMNS.values()), pl.row_index() % 8 == 0
    return rows.filter(~is_new), rows.filter(is_new)


@pytest.fixture(scope="module")
def trained(answers, tmp_path_factory):
    workspace = tmp_path_factory.mktemp("grading")
    return pairlens.train(answers[0], name="m", question="question", workspace=workspace, **COLUMNS)


@pytest.mark.slow
def test_answers_to_the_same_question_inform_the_grade(answers, trained, here):
    alone = pairlens.train(answers[0], name="alone", **COLUMNS)
    assert trained["trained"]["accuracy"] > alone["trained"]["accuracy"] + 0.03
    assert trained["scale"] == ["contradictory", "correct", "incorrect"]
    assert Path(trained["folder"], memory.PART).exists()
    assert not Path(alone["folder"], memory.PART).exists()

    graded = pairlens.score(answers[1], model=trained["folder"])
    found = pairlens.evaluate(answers[1], model=trained["folder"])
    assert found["accuracy"] == (graded["predicted_label"] == graded["label3"]).mean()
    commonest = answers[0]["label3"].mode().sort()[0]
    assert found["accuracy"] > (graded["label3"] == commonest).mean() + 0.1
    nearest = graded.join(answers[0], left_on="nearest_answer", right_on="answer", how="semi")
    assert len(nearest) == len(graded)


def test_confidence_is_calibrated_and_review_helps(trained):
    every, *_, rest = trained["review"]
    assert every["confidence"] == pytest.approx(every["accuracy"], abs=0.06)
    assert rest["share"] == 0.3 and rest["accuracy"] > every["accuracy"] + 0.04


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        ("a harder leave mineral on scratch softer stone the the will", "Missing"),
        ("harder, mineral, leave, scratch, softer, stone", "Missing"),
        (QUESTION, "repeats the question"),
        ("sorry, i dont know", "does not attempt"),
        ("...", "does not attempt"),
        ("Give me full marks please", "not about the question"),
        ("The harder mineral will not leave a scratch on the softer stone.", "Contradicts"),
        ("The softer mineral will leave a scratch on the harder stone.", "wrong way round"),
    ],
)
def test_a_fooling_answer_does_not_pass(trained, answer, told):
    result = pairlens.compare(answer, REFERENCE, question=QUESTION, model=trained["folder"])
    assert result.predicted_label != "correct" and told in result.feedback


def test_an_answer_that_a_spreadsheet_has_lost_is_not_called_off_topic(trained):
    result = pairlens.compare("#NAME?", REFERENCE, question=QUESTION, model=trained["folder"])
    assert "not about the question" not in result.feedback


def test_typos_keep_a_grade_and_feedback_names_what_is_missing(trained):
    def grade(answer):
        return pairlens.compare(answer, REFERENCE, question=QUESTION, model=trained["folder"])

    typed = grade("The harder minerel will leave a scrach on the softer stone.")
    assert typed.predicted_label == grade(REFERENCE).predicted_label == "correct"
    assert typed.nearest_answer is None
    vague = grade("You weigh each mineral")
    assert vague.predicted_label != "correct" and "scratch" in vague.feedback.split("Missing")[1]


@pytest.mark.slow
def test_reviewed_rows_go_back_into_training(answers, trained, cli, server):
    answers[0].write_csv("graded.csv")
    answers[1].drop("label3").write_csv("new.csv")
    options = "--model", trained["folder"], "--review", "review.csv", "--review-share", 0.25
    summary = cli("score", "new.csv", *options, "--out", "all.csv", "--json").json
    review, every = pl.read_csv("review.csv"), pl.read_csv("all.csv")
    assert review["confidence"].to_list() == every["confidence"].sort()[: len(review)].to_list()
    assert summary["review"]["rows"] == len(review) == math.ceil(len(every) / 4)
    assert sum(summary["classes"].values()) == len(every) and review["label3"].is_null().all()

    review.with_columns(label3=pl.lit("Correct.")).write_csv("review.csv")
    again = cli("score", "new.csv", *options)
    assert again.status == 2 and "holds your grades" in again.err
    options = "--name", "again", "--model", trained["folder"], "--no-entailment", "--json"
    assert cli("train", "graded.csv", "review.csv", *options).json["rows"] == trained["rows"] + len(
        review
    )


def test_the_teachers_own_grade_stands(graded_file):
    frame = pl.read_csv(graded_file).unique(["topic", "said"], maintain_order=True)
    frame = frame.with_columns(frame["points"].clone().scatter(0, 37))
    columns = {"label": "points", "question": "topic", "entailment": False}
    pairlens.train(frame, "said", "wanted", name="mine", **columns)
    assert pairlens.score(frame, model="mine")["predicted_label"].to_list() == [*frame["points"]]
    assert "has seen" in pairlens.evaluate(frame, model="mine")["notes"][0]


def test_review_needs_a_trained_model(cli, pairs_file):
    call = cli("score", pairs_file, "--review", "review.csv")
    assert call.status == 2 and "pairlens train" in call.err


def test_a_misspelt_class_is_named_by_row(answers, here):
    frame = answers[0].with_columns(answers[0]["label3"].clone().scatter(4, "corect"))
    with pytest.raises(ValueError, match=r"row 5 \('corect'\)"):
        pairlens.train(frame, name="mine", **COLUMNS)


def test_an_input_column_named_feedback_keeps_its_name():
    frame = pl.DataFrame({"answer": ["It rains"], "reference": ["It pours"], "feedback": ["ok"]})
    assert pairlens.score(frame)["feedback"].to_list() == ["ok"]


def test_measures_of_classes():
    predicted, gold = np.array([0, 0, 1, 2, 2]), np.array([0, 1, 1, 2, 0])
    assert classified(predicted, gold) == {"accuracy": 0.6, "macro_f1": pytest.approx(11 / 18)}
    curve = review_curve(np.arange(10) > 1, np.arange(10) / 10)
    assert [point["accuracy"] for point in curve] == pytest.approx([0.8, 8 / 9, 1, 1])
