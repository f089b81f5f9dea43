"""The teacher's report of `grade`, in Chromium."""

from pathlib import Path

import polars as pl
import pytest

from pairlens.jobs.grade import Graded
from pairlens.jobs.runner import InMemory, grading_model
from pairlens.options import WithModel
from pairlens.pages.quiz import quiz_page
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
    lines = page.locator(".mistakes :is(th, td):not(:last-child)").evaluate_all(
        """(cells) => cells.map((cell) => {
            const range = new Range();
            range.selectNodeContents(cell);
            return range.getClientRects().length
        })"""
    )
    assert len(lines) == 6 and set(lines) == {1}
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
