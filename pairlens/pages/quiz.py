"""The pages of a graded quiz: one for the teacher, and a handout for each pupil."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pairlens.grading.quiz import Question
from pairlens.jobs.grade import Graded
from pairlens.pages import render
from pairlens.pages.chart import class_bars, histogram

_MOST_MISTAKES, _MOST_BARS = 8, 12


def quiz_page(graded: Graded, title: str) -> str:
    totals, possible = graded.totals()
    return render(
        "quiz.html",
        title=title,
        summary=graded.summary(),
        chart=histogram(np.array(totals), "total", "pupils", 0, max(possible, default=1)),
        notes=graded.quiz.notes + graded.notes(),
        questions=[
            _question(graded, *asked, places) for asked, places in graded.quiz.questions().items()
        ],
    )


def _question(
    graded: Graded, number: int, question: Question, places: Sequence[int]
) -> dict[str, Any]:
    answers = graded.quiz.answers
    marks = np.array([mark for at in places if (mark := graded.marks[at].mark) is not None])
    given = np.union1d(marks, [0, question.points])
    if len(given) <= _MOST_BARS:
        chart = class_bars(
            np.searchsorted(given, marks), [f"{mark:.3g}" for mark in given], "mark", "pupils"
        )
    else:
        chart = histogram(marks, "mark", "pupils", 0, question.points)
    mistakes = [
        (len(own), graded.marks[own[0]].mark, [*Counter(answers[at].text for at in own)])
        for own in graded.mistakes(places)
    ]
    return {
        "number": number,
        "question": question,
        "chart": chart,
        "mean": marks.mean() if len(marks) else 0,
        "blank": sum(answers[at].is_blank for at in places),
        "mistakes": mistakes[:_MOST_MISTAKES],
        "other_mistakes": sum(count for count, *_ in mistakes[_MOST_MISTAKES:]),
    }


def handouts(graded: Graded) -> Iterator[str]:
    """By pupil. Each is given that pupil's answers alone."""
    marked = defaultdict(list)
    for answer, mark in zip(graded.quiz.answers, graded.marks, strict=True):
        marked[answer.row].append((answer, mark))
    for row, (pupil, total, out_of) in enumerate(
        zip(graded.quiz.pupils, *graded.totals(), strict=True)
    ):
        yield render("handout.html", title=pupil, total=total, out_of=out_of, marked=marked[row])
