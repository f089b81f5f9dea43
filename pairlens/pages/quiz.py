"""The pages of a graded quiz: one for the teacher, and a handout for each pupil."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pairlens.grading.quiz import Question
from pairlens.jobs.grade import Graded
from pairlens.pages import render
from pairlens.pages.chart import Axis, Chart
from pairlens.ragged import Array

_MOST_MISTAKES, _MOST_BARS = 8, 40
# A chart fits a phone without shrinking its labels.
_WIDTH, _HEIGHT = 340, 170
_QUOTED = re.compile(r"(?<!\S)'(.+?)'(?=[ .,]|$)")
# A part of the feedback opens with a heading and a quotation, after the end of a sentence.
_NEXT_PART = re.compile(r"(?:(?<=”\.)|(?<=[.!?]”)) (?=[A-Z][a-z]+(?: [a-z]+){0,3}: “)")


def quiz_page(graded: Graded, title: str) -> str:
    totals, possible = graded.counted_totals(), graded.totals()[1]
    return render(
        "quiz.html",
        title=title,
        summary=graded.summary(),
        chart=_bars(np.array(totals), "total", max(possible, default=0) or 1),
        notes=[_QUOTED.sub(r"“\1”", note) for note in graded.quiz.notes + graded.notes()],
        pupils=[own for own in zip(graded.quiz.pupils, *graded.totals(), strict=True) if own[2]],
        questions=[
            _question(graded, *asked, places) for asked, places in graded.quiz.questions().items()
        ],
    )


def _bars(values: Array, title: str, most: float) -> Chart:
    """A bar is centred on each value. Values that lie too close for that are rounded."""
    gap = float(np.diff(np.union1d(values.round(3), [0, round(most, 3)])).min(initial=most))
    is_rounded = gap < most / _MOST_BARS
    if is_rounded:
        power = 10.0 ** math.floor(math.log10(most / _MOST_BARS))
        gap = next(power * n for n in (1, 2, 5, 10) if power * n >= most / _MOST_BARS)
        values = np.floor(values / gap + 0.5) * gap
    gap, counts = min(gap, most / 4), Counter(values.round(3).tolist())
    across = Axis(title, -gap / 2, max([most, *counts]) + gap / 2)
    chart = Chart(across, Axis("pupils", 0, max([5, *counts.values()])), _WIDTH, _HEIGHT)
    for value, count in sorted(counts.items()):
        told = f"{'about ' * is_rounded}{value:g}: {count:,} {'pupil' if count == 1 else 'pupils'}"
        chart.bar(value - 0.45 * gap, value + 0.45 * gap, count, told)
    return chart


def _question(
    graded: Graded, number: int, question: Question, places: Sequence[int]
) -> dict[str, Any]:
    answers = graded.quiz.answers
    marks = np.array([mark for at in places if (mark := graded.marks[at].mark) is not None])
    # Of equally common mistakes, the graver comes first.
    groups = sorted(
        graded.mistakes(places), key=lambda own: (-len(own), graded.marks[own[0]].mark or 0)
    )
    mistakes = [
        (
            len(own),
            Counter(
                (answers[at].text, graded.marks[at].mark, graded.marks[at].marked_by) for at in own
            ).most_common(),
        )
        for own in groups
    ]
    return {
        "number": number,
        "question": question,
        "chart": _bars(marks, "mark", question.points),
        "mean": marks.mean() if len(marks) else 0,
        "blank": sum(answers[at].is_blank for at in places),
        "mistakes": mistakes[:_MOST_MISTAKES],
        "other_mistakes": sum(count for count, *_ in mistakes[_MOST_MISTAKES:]),
    }


def feedback_lines(feedback: str) -> list[str]:
    return _NEXT_PART.split(feedback)


def handouts(graded: Graded, quiz: str) -> Iterator[str]:
    """By pupil. Each is given that pupil's answers alone."""
    marked = defaultdict(list)
    for answer, mark in zip(graded.quiz.answers, graded.marks, strict=True):
        marked[answer.row].append((answer, mark.mark, feedback_lines(mark.feedback)))
    for row, (pupil, total, out_of) in enumerate(
        zip(graded.quiz.pupils, *graded.totals(), strict=True)
    ):
        yield render(
            "handout.html",
            title=f"{quiz}: {pupil}",
            quiz=quiz,
            pupil=pupil,
            total=total,
            out_of=out_of,
            marked=marked[row],
        )
