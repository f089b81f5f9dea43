"""A mark is the sum of its points, and feedback lists exactly those. Answers are model-written."""

import re

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pairlens
from pairlens.grading.feedback import RIGHT, Point, feedback, marked, outcomes_for
from pairlens.grading.quiz import step_of

VACCINE = (
    "A weakened germ is injected; the immune system makes antibodies; memory cells respond quickly"
)
SEASONS = "The Earth's axis is tilted, so each hemisphere gets more sunlight for part of the year."
POINTS = st.lists(
    st.tuples(st.floats(-1, 2), st.booleans(), st.booleans()), min_size=1, max_size=6
).map(lambda rows: [Point(f"point {n}", s, None, d, p) for n, (s, d, p) in enumerate(rows)])


def graded(question, key, answers, points=2, **more):
    key = pl.DataFrame({"question": question, "answer": key, "points": points})
    return pairlens.grade(pl.DataFrame({question: answers}), key, **more)


def headings(told, points):
    """For each point, the headings that quote it."""
    if told == RIGHT:
        return [["Right"]] * len(points)
    parts = re.findall(r"([A-Z][a-z ]+): (.*?”)\.", told)
    return [[name for name, quotes in parts if f"“{own.text}”" in quotes] for own in points]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(POINTS, st.sampled_from([0.5, 1, 2, 3, 5, 12]))
def test_a_mark_and_its_feedback_cannot_disagree(points, worth):
    mark, outcomes = marked(points, 0, worth, step := step_of(worth, []))
    told = [name for (name,) in headings(feedback(points, outcomes), points)]
    right, partly = told.count("Right"), told.count("Partly credited")
    assert (mark == worth) == (right == len(points))
    assert (mark == 0) == (right + partly == 0)
    least, most = (worth * count / len(points) for count in (right, right + partly))
    assert least - step <= mark <= most + step


@settings(derandomize=True, max_examples=300, deadline=None)
@given(POINTS, st.sampled_from([None, 0, 0.2, 0.7]), st.booleans())
def test_nor_can_a_trained_models_label(points, share, is_best):
    told = headings(feedback(points, outcomes_for(points, share, is_best)), points)
    assert all(len(own) == 1 for own in told)
    assert (told == [["Right"]] * len(points)) == is_best
    assert (
        is_best or share != 0 or not any(name.startswith(("Right", "Partly")) for (name,) in told)
    )


def test_an_item_that_is_listed_is_never_missing():
    answers = ["sunlight, water and CO2", "water", "light, water, oxygen"]
    found = graded(
        "What does a plant need for photosynthesis?", "light, water, carbon dioxide", answers, 3
    )
    for told in found.details["feedback"]:
        assert told == RIGHT or "“water”" in told.split(".")[0]
    assert found.details["mark"].to_list()[1:] == [1, 2]
    assert found.details["mark"][0] == 3 or answers[0] in found.review["answer"]


def test_a_term_that_the_pupil_wrote_is_not_called_missing():
    answers = ["condensation or evaporation", "It is not condensation", "melting"]
    found = graded("What is the change from gas to liquid?", "condensation", answers).details
    assert [told.split(":")[0] for told in found["feedback"]] == [
        "Not credited",
        "Contradicts",
        "Missing",
    ]
    assert found["mark"].sum() == 0


def test_a_denied_point_is_not_right():
    answers = [
        "A weak germ is injected. The immune system makes antibodies.",
        "A weak germ is injected. The immune system does not make antibodies.",
        "Vaccines kill the germs",
    ]
    found = graded("Explain how a vaccine works.", VACCINE, answers, 3).details
    assert found["mark"].to_list() == [2, 1, 0]
    assert "Contradicts: “the immune system makes antibodies”" in found["feedback"][1]
    assert "Right" not in found["feedback"][2]
    answers = [
        "They take up water. They do not hold the plant in the soil.",
        "They make water for the soil",
    ]
    key = "They take up water; they hold the plant in the soil"
    assert graded("What do roots do?", key, answers).details["mark"].to_list() == [1, 0]


@pytest.mark.parametrize(
    ("question", "key", "right", "wrong"),
    [
        (
            "How do you find the speed?",
            "Divide the distance by the time",
            ["d / t", "distance over time"],
            ["time divided by distance", "distance minus time"],
        ),
        (
            "How do you find the force?",
            "mass times acceleration",
            ["acceleration times mass"],
            ["mass divided by acceleration"],
        ),
        (
            "What is the powerhouse of the cell?",
            "mitochondria",
            ["the mitochondria"],
            ["the nucleus", "It is the nucleus"],
        ),
        ("What is 3/4 as a decimal?", "0.75", [".75", "0.750", "0,75"], ["0.7", "75", "It is 7.5"]),
        ("What is the symbol of cobalt?", "Co", ["Co"], ["CO"]),
    ],
)
def test_formulas_and_terms_earn_all_or_nothing(question, key, right, wrong):
    marks = graded(question, key, right + wrong).details["mark"].to_list()
    assert marks == [2] * len(right) + [0] * len(wrong)


def test_a_misconception_earns_less_than_a_part_of_the_answer():
    found = graded(
        "Why do we have seasons?", SEASONS, ["The Earth is tilted", "Closer to the sun in summer"]
    )
    part, wrong = found.details.to_dicts()
    assert wrong["mark"] < part["mark"] and "right" not in wrong["feedback"].lower()


def test_a_zero_takes_nothing_from_answers_that_make_other_points():
    wrong = [
        "The vaccine contains antibodies",
        "The vaccine has antibodies that fight the germ",
        "It kills the germs",
    ]
    right = [
        "they put a weak germ in you, your body makes antibodies and memory cells react fast",
        "You get a weakened germ.",
        "Your immune system makes antibodies",
    ]
    asked = "Explain how a vaccine works."
    marks = pl.DataFrame({"question": asked, "row_no": [1, 2, 3], "mark": 0.0})
    before, after = (
        graded(asked, VACCINE, wrong + right, 3, marks=own).details for own in (None, marks)
    )
    assert before["mark"].to_list()[3:] == after["mark"].to_list()[3:] == [3, 1, 1]


def test_a_zero_lowers_the_answers_that_are_like_it():
    answers = [
        "The ice is lighter",
        "because ice is lighter",
        "Its density is lower than that of water",
    ]
    asked, key = "Why does ice float?", "Ice is less dense than water."
    marks = pl.DataFrame({"question": asked, "row_no": [1], "mark": 0.0})
    before, after = (graded(asked, key, answers, 10, marks=own).details for own in (None, marks))
    assert after["mark"][1] < before["mark"][1] and after["mark"][2] == before["mark"][2]
    assert "right" not in after["feedback"][0].lower()
