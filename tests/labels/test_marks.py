"""Questions that are worth different points, and rows that cannot be learnt from."""

import polars as pl
import pytest

import pairlens

WORTH = {"q0": 1, "q1": 2, "q2": 10}


@pytest.mark.parametrize("question", ["topic", None])
def test_a_mark_stays_within_its_questions_range(graded_file, question):
    worth = pl.col("topic").replace_strict(WORTH)
    frame = pl.read_csv(graded_file)[:30].with_columns(
        worth=worth, points=(pl.col("points") - 10) / 30 * worth
    )
    options = {"label": "points", "question": question, "entailment": False}
    pairlens.train(frame, "said", "wanted", name="mine", **options)
    new = frame.with_columns(said="I think that " + pl.col("said"))
    marked = pairlens.score(new, model="mine")
    share = marked["predicted_label"] / marked["worth"]
    assert share.is_between(0, 1).all()
    assert (share - marked["points"] / marked["worth"]).abs().mean() < 0.2


def test_a_question_with_only_full_marks_so_far_does_not_pass_everything(graded_file):
    frame = pl.read_csv(graded_file)[:40].filter(
        (pl.col("topic") != "q0") | (pl.col("points") > 30)
    )
    frame = pl.concat([frame[:1], frame])
    pairlens.train(frame, "said", "wanted", name="mine", label="points")
    result = pairlens.compare("the pump moves water", frame["wanted"][0], model="mine")
    assert result.predicted_label < 25


def test_rows_in_another_language_are_named_as_the_cause(here):
    said = [f"Der Hund läuft seit {n} Stunden durch den großen Garten" for n in range(24)]
    wanted = "Die Katze schläft den ganzen Tag auf dem warmen Sofa"
    frame = pl.DataFrame({"answer": said, "reference": wanted, "label": [1, 2, 3] * 8})
    with pytest.raises(ValueError, match="24 have the status unsupported_language"):
        pairlens.train(frame, name="mine", english_only=True)
    with pytest.raises(ValueError, match="24 have the status unsupported_language"):
        pairlens.evaluate(frame, english_only=True)
