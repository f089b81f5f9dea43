"""The job `grade`: a mark for each answer of a quiz, and the tables that a teacher gets."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from pairlens.grading import teaching
from pairlens.grading.feedback import RIGHT, SURPLUS, Point, expected, feedback, marked
from pairlens.grading.grouping import groups_of
from pairlens.grading.quiz import Answer, Mark, step_of
from pairlens.jobs.credit import Credited, credited
from pairlens.jobs.pairing import sentence_vectors
from pairlens.jobs.runner import Runner
from pairlens.stages.embed import lexicon_of
from pairlens.storage.reading.marks import LIKE_ANSWERS
from pairlens.storage.reading.quiz import Quiz
from pairlens.storage.writing import with_results

_UNANSWERED = "There is no answer."
# The review has the least sure share of the answers, and at least so many if they are in doubt.
_REVIEWED_SHARE, _LEAST_REVIEWED, _BEYOND_DOUBT = 0.2, 10, 0.95
# From these cosines on, one mark settles two answers, and two wrong ones are one mistake.
_LIKE, _SAME_MISTAKE = 0.85, 0.7
_ENCODED_CHARACTERS = 2000
_RAISED = 0.15


def _sum_of(points: Sequence[Point], credit: Credited, worth: float, step: float) -> Mark:
    if not points:
        return Mark(None, 0, credit.remark)
    mark, outcomes = marked(points, credit.surplus, worth, step)
    # A teacher's marks may have given credit in spite of what the remark says.
    remark = SURPLUS if credit.surplus else credit.remark * (mark == 0)
    sure = math.prod(own.sure or 0 for own in points) * (0.5 if credit.surplus else 1)
    return Mark(float(mark), round(float(sure), 3), feedback(points, outcomes, remark))


class Graded:
    """`marks` go with the quiz's `answers`. `given` has the teacher's, by their places there."""

    def __init__(self, quiz: Quiz, given: Mapping[int, float], runner: Runner) -> None:
        self.quiz, self._given = quiz, given
        # Equal answers are read once, and always in the same spelling.
        spellings = sorted(
            (own for own in quiz.answers if not own.is_blank), key=lambda own: own.text
        )
        distinct = list({own.identity: own for own in spellings}.values())
        credits = credited([(own.text, own.question) for own in distinct], runner)
        multilingual = any(credit.multilingual for credit in credits)
        estimated = sorted({p.text for own in credits for p in own.points if p.sure is None})
        texts = [text[:_ENCODED_CHARACTERS] for text in (*(a.text for a in distinct), *estimated)]
        self._vectors = sentence_vectors(runner, texts, multilingual)
        lexicon = (runner.model.multilingual if multilingual else runner.model).load(lexicon_of)
        self._forms = [lexicon.forms(text) for text in texts]
        self._number = {own.identity: number for number, own in enumerate(distinct)}
        self._is_exact = [
            not any(p.sure is None and p.divisible for p in c.points) for c in credits
        ]
        keys = {text: number for number, text in enumerate(estimated, len(distinct))}
        marks = self._marked(distinct, credits, keys)
        self.marks = [self._mark(at, marks) for at in range(len(quiz.answers))]

    def _marked(
        self, distinct: Sequence[Answer], credits: Sequence[Credited], keys: Mapping[str, int]
    ) -> list[Mark]:
        """`keys` numbers the vectors and words of the points' texts."""
        given = [*self._given.values()]
        steps = {own: step_of(own, given) for own in {a.question.points for a in distinct}}
        taught: dict[int | None, float] = {}
        for at, mark in self._given.items():
            answer = self.quiz.answers[at]
            taught[self._number.get(answer.identity)] = mark / answer.question.points
        estimates, columns = [], defaultdict(list)
        for number, (answer, credit) in enumerate(zip(distinct, credits, strict=True)):
            marks = teaching.point_marks(credit.points, taught.get(number, np.nan))
            worth, is_alone = answer.question.points, len(credit.points) == 1
            for at, point in enumerate(credit.points):
                if point.sure is None:
                    estimates.append((number, at))
                    step = (steps[worth] / worth if is_alone else 0.5) if point.divisible else 1
                    row: dict[str, Any] = {"credit": point.share, "step": step, "taught": marks[at]}
                    row |= {"divisible": point.divisible, "coverage": point.coverage}
                    row |= {"question": repr((answer.question, point.text)), "only": is_alone}
                    for prefix, text in (("", number), ("key_", keys[point.text])):
                        row[f"{prefix}words"] = " ".join(
                            f.key for f in self._forms[text] if not f.mark
                        )
                        row[f"{prefix}vector"] = self._vectors[text]
                    for name, value in row.items():
                        columns[name].append(value)
        points = [list(credit.points) for credit in credits]
        if estimates:
            arrays = {
                n: np.array(v, object if isinstance(v[0], str) else float)
                for n, v in columns.items()
            }
            corrected = teaching.corrected(arrays, arrays.pop("taught"))
            for (number, at), share, chance in zip(estimates, *corrected, strict=True):
                own = points[number][at]
                # The teacher's marks for like answers may give a part of what we would not divide.
                is_raised = len(points[number]) == 1 and share > max(own.share, 0) + _RAISED
                divisible = own.divisible or is_raised
                points[number][at] = own._replace(share=share, sure=chance, divisible=divisible)
        return [
            _sum_of(own, credit, answer.question.points, steps[answer.question.points])
            for own, credit, answer in zip(points, credits, distinct, strict=True)
        ]

    def _mark(self, at: int, of_distinct: Sequence[Mark]) -> Mark:
        answer = self.quiz.answers[at]
        ours = (
            Mark(0.0, 1, _UNANSWERED)
            if answer.is_blank
            else of_distinct[self._number[answer.identity]]
        )
        if (mark := self._given.get(at)) is None:
            return ours
        # Where the teacher disagrees with the model, the model's reasons do not hold.
        told = RIGHT if mark >= answer.question.points else expected(answer.question.accepted[0])
        return Mark(mark, 1, ours.feedback if mark == ours.mark else told, "teacher")

    def _groups(self, places: Sequence[int], least_cosine: float) -> list[list[int]]:
        """These answers by meaning, the largest group first. A group has close marks, one set of
        numbers and negators, and for a terse key the same terms."""
        equal: dict[int, list[int]] = {}
        for at in places:
            equal.setdefault(self._number[self.quiz.answers[at].identity], []).append(at)
        numbers = sorted(equal, key=lambda number: -len(equal[number]))

        def kind(number: int) -> Hashable:
            forms = self._forms[number]
            if self._is_exact[number]:
                return self.marks[equal[number][0]].mark, frozenset(
                    f.key for f in forms if f.content
                )
            return frozenset(f.key for f in forms if f.number or f.normal in f.language.NEGATORS)

        if not numbers:
            return []
        marks = np.array([self.marks[equal[number][0]].mark for number in numbers], float)
        shares = marks / self.quiz.answers[places[0]].question.points
        groups = groups_of(self._vectors[numbers], shares, [*map(kind, numbers)], least_cosine)
        found = [[at for member in group for at in equal[numbers[member]]] for group in groups]
        return sorted(found, key=len, reverse=True)

    def mistakes(self, places: Sequence[int]) -> list[list[int]]:
        """Of these answers to one question, the groups of those that lost points."""
        answers = self.quiz.answers
        wrong = [
            at
            for at in places
            if not answers[at].is_blank
            and (mark := self.marks[at].mark) is not None
            and mark < answers[at].question.points
        ]
        return self._groups(wrong, _SAME_MISTAKE)

    def totals(self) -> tuple[list[float], list[float]]:
        """Each pupil's marks and points, added up."""
        earned, possible = [0.0] * len(self.quiz.pupils), [0.0] * len(self.quiz.pupils)
        for answer, mark in zip(self.quiz.answers, self.marks, strict=True):
            earned[answer.row] += mark.mark or 0
            possible[answer.row] += answer.question.points
        return [round(own, 4) for own in earned], [round(own, 4) for own in possible]

    def counted_totals(self) -> list[float]:
        """Of the rows in which anything is graded."""
        return [total for total, out_of in zip(*self.totals(), strict=True) if out_of]

    def gradebook(self) -> pa.Table:
        columns: dict[str, list[float | None]] = {
            f"mark_{n}": [None] * len(self.quiz.pupils) for n in self.quiz.columns
        }
        for answer, mark in zip(self.quiz.answers, self.marks, strict=True):
            columns[f"mark_{answer.number}"][answer.row] = mark.mark
        added = {**columns, **dict(zip(("total", "out_of"), self.totals(), strict=True))}
        results = pa.table({name: pa.array(own, pa.float64()) for name, own in added.items()})
        return with_results(self.quiz.rows, results, scored=False)

    def _row(self, at: int) -> dict[str, Any]:
        answer = self.quiz.answers[at]
        asked = {"question": answer.question.text, "points": answer.question.points}
        return {"row_no": answer.row + 1, "answer": answer.text} | asked | self.marks[at]._asdict()

    def details(self) -> pa.Table:
        return pa.Table.from_pylist([*map(self._row, range(len(self.marks)))], DETAILS)

    def review(self) -> pa.Table:
        """A row for each of the least sure groups of like answers, question by question."""
        answers, groups = self.quiz.answers, list[list[int]]()
        for places in self.quiz.questions().values():
            groups += self._groups(
                [at for at in places if self.marks[at].confidence < _BEYOND_DOUBT], _LIKE
            )
        # A group is worth the wrong marks that it may hold.
        groups.sort(
            key=lambda own: (
                self.marks[own[0]].mark is not None,
                -sum(1 - self.marks[at].confidence for at in own),
            )
        )
        unread = sum(self.marks[own[0]].mark is None for own in groups)
        count = max(math.ceil(_REVIEWED_SHARE * len(self._number)), _LEAST_REVIEWED) + unread
        rows = []
        for first, *others in sorted(groups[:count], key=lambda own: answers[own[0]].number):
            like = {answers[at].identity: " ".join(answers[at].text.split()) for at in others}
            like.pop(answers[first].identity, None)
            row = {
                "expected": "\n".join(answers[first].question.accepted),
                "pupils": 1 + len(others),
            }
            row |= {LIKE_ANSWERS: "\n".join(like.values()), "suggested": self.marks[first].mark}
            rows.append(self._row(first) | row | {"mark": None})
        return pa.Table.from_pylist(rows, REVIEW)

    def notes(self) -> list[str]:
        unread = [
            own
            for own, mark in zip(self.quiz.answers, self.marks, strict=True)
            if mark.mark is None
        ]
        told = (
            f"Answers that could not be read: {len(unread):,}, the first in row "
            f"{unread[0].row + 1}. Each is in the review, and counts as 0 until you mark it."
            if unread
            else ""
        )
        return [told] if told else []

    def summary(self) -> dict[str, Any]:
        totals, possible = self.counted_totals(), self.totals()[1]
        return {
            "pupils": len(totals),
            "questions": self.quiz.columns,
            "out_of": max(possible, default=0),
            "mean": round(sum(totals) / len(totals), 3) if totals else None,
            "marked_by": dict(Counter(mark.marked_by for mark in self.marks)),
        }


_TEXT, _NUMBER = pa.string(), pa.float64()
DETAILS = pa.schema(
    {"row_no": pa.int64(), "question": _TEXT, "answer": _TEXT, "mark": _NUMBER, "points": _NUMBER}
    | {"confidence": _NUMBER, "feedback": _TEXT, "marked_by": _TEXT}
)
REVIEW = pa.schema(
    {"question": _TEXT, "expected": _TEXT, "answer": _TEXT, LIKE_ANSWERS: _TEXT, "mark": _NUMBER}
    | {"points": _NUMBER, "suggested": _NUMBER, "confidence": _NUMBER}
    | {"pupils": pa.int64(), "row_no": pa.int64()}
)
