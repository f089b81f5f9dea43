"""The teacher's report of `grade` and its handouts, in Chromium."""

import re
from pathlib import Path

import polars as pl
import pytest

from pairlens.jobs.grade import Graded
from pairlens.jobs.runner import InMemory, grading_model
from pairlens.options import WithModel
from pairlens.pages.quiz import feedback_lines, handouts, quiz_page
from pairlens.storage.reading.arrow import open_frame
from pairlens.storage.reading.quiz import quiz_of

ASIDE = "هل أعجبك Quiz 1 اليوم؟ 👩‍💻"


@pytest.fixture
def page(visit):
    """The totals are 0, 0.5, 0.5 and 10."""
    answers = ["x" * 120, "Lyon", "Lyon", "Paris"]
    responses = pl.DataFrame({"Which city?": answers, ASIDE: "yes"})
    key = pl.DataFrame({"question": ["Which city?"], "answer": "Paris", "points": 10})
    quiz = quiz_of(open_frame(responses), open_frame(key))
    graded = Graded(quiz, {0: 0, 1: 0.5, 2: 0.5, 3: 10}, InMemory(grading_model(WithModel())))
    Path("quiz.html").write_text(quiz_page(graded, "quiz"), encoding="utf-8")
    return visit("quiz.html")


def test_a_phone_breaks_no_heading_or_number_and_turns_no_quotation(page):
    page.set_viewport_size({"width": 320, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    lines = page.locator(".mistakes :is(th, td):not(:last-child, :empty)").evaluate_all(
        """(cells) => cells.map((cell) => {
            const range = new Range();
            range.selectNodeContents(cell);
            return range.getClientRects().length
        })"""
    )
    assert len(lines) == 9 and set(lines) == {1}
    assert page.inner_text(".notice bdi") == ASIDE


def test_bars_stand_on_their_values(page):
    def middle(shape):
        box = shape.bounding_box()
        return box["x"] + box["width"] / 2

    assert page.locator("svg").count() == 2
    for chart in page.locator("svg").all():
        ticks = chart.locator("text[dy='18']")
        zero, ten = (middle(own) for own in (ticks.first, ticks.last))
        assert (ticks.first.text_content(), ticks.last.text_content()) == ("0", "10")
        values = [10 * (middle(bar) - zero) / (ten - zero) for bar in chart.locator("rect").all()]
        assert values == pytest.approx([0, 0.5, 10], abs=0.05)
        titles = chart.locator("title").all_text_contents()
        assert titles == ["0: 1 pupil", "0.5: 2 pupils", "10: 1 pupil"]


def marked_by_teacher(responses, key, marks):
    quiz = quiz_of(open_frame(pl.DataFrame(responses)), open_frame(pl.DataFrame(key)))
    return Graded(quiz, marks, InMemory(grading_model(WithModel())))


def test_the_commonest_mistake_leads_and_each_wording_has_its_own_mark(visit):
    asked, usual = "What does a plant need?", "light, water, oxygen"
    answers = ["soil", usual, usual, usual, "light, water, carbon dioxide", "stones"]
    responses = {"Your name": [f"Pupil {n}" for n in range(1, 7)], asked: answers}
    key = {"question": [asked], "answer": answers[4], "points": 3}
    graded = marked_by_teacher(responses, key, {0: 0, 1: 2, 2: 2, 3: 1.5, 4: 3, 5: 0})
    graded.marks[3] = graded.marks[3]._replace(marked_by="model")
    Path("quiz.html").write_text(quiz_page(graded, "quiz"), encoding="utf-8")
    page = visit("quiz.html")
    rows = page.locator(".mistakes tbody").first.locator("tr").all()
    assert [row.locator("td").all_inner_texts() for row in rows] == [
        ["3", "2", "teacher", f"{usual} × 2"],
        ["", "1.5", "model", usual],
    ]
    assert "carbon" not in page.inner_text(".mistakes")
    page.click("#totals summary")
    assert "1.5 of 3 Pupil 4" in " ".join(page.inner_text("#totals").split())


def test_a_handout_has_labels_and_prints_each_question_on_one_page(visit):
    asked = [f"Which city is number {n}?" for n in range(1, 5)]
    responses = {"Your name": ["Pupil 1"]} | dict.fromkeys(asked, "Lyon" + "\n." * 22)
    key = {"question": asked, "answer": "Paris", "points": 2}
    graded = marked_by_teacher(responses, key, dict.fromkeys(range(4), 1))
    Path("handout.html").write_text(next(handouts(graded, "Cities")), encoding="utf-8")
    page = visit("handout.html")
    assert page.inner_text("h1") == "Cities"
    assert page.inner_text("#pupil").split() == "Name Pupil 1 Total 4 of 8".split()
    assert page.locator("section dt").all_inner_texts()[:2] == ["Your answer", "Mark"]

    def pages():
        return len(re.findall(rb"/Type /Page\b", page.pdf(format="A4")))

    # Each question is a little over half a page long.
    assert pages() == 4
    page.add_style_tag(content="section { break-inside: auto !important; }")
    assert pages() == 3


def test_each_part_of_the_feedback_gets_a_line():
    parts = ["Right: “It is cold. Note: ice floats”.", "Partly: “a”, “b”.", "Missing: “c”."]
    assert feedback_lines(" ".join(parts)) == parts
