"""A teacher's marks, read back from a review file or any table like it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from pairlens.duplicates.passages import fingerprint
from pairlens.errors import InputError
from pairlens.storage.reading.layout import listed
from pairlens.storage.reading.numbers import parse_number
from pairlens.storage.reading.quiz import Quiz, cells_of, column_named, text_of
from pairlens.storage.reading.table import Table
from pairlens.text.graphemes import head

LIKE_ANSWERS = "like_answers"


def _line(text: str) -> str:
    return fingerprint(" ".join(text.split()))


def read_marks(tables: Sequence[Table], quiz: Quiz) -> tuple[dict[int, float], list[str]]:
    """By the place of an answer in the quiz, its mark; and notes. A later mark beats an earlier.

    A mark goes to all equal answers, unless one of them has its own by `row_no`.
    """
    equal, of_row = defaultdict(list), dict[tuple[str, str], int]()
    for at, answer in enumerate(quiz.answers):
        for name in {answer.question.text, quiz.columns[answer.number], str(answer.number)}:
            equal[_line(name), _line(answer.text)].append(at)
            of_row[_line(name), str(answer.row + 1)] = at
    shared: dict[int, float] = {}
    own: dict[int, float] = {}
    notes = []
    for table in tables:
        cells = cells_of(table)
        roles = ("question", "mark", "answer", "rowno", "likeanswers")
        found = [cells.get(column_named(table, [role]) or "") for role in roles]
        if None in found[:2] or found[2:4] == [None, None]:
            raise InputError(
                f"{table.name} needs the columns question, mark, and answer or row_no, as a review "
                f"file has them. It has {listed(table.columns)}."
            )
        blank, lost, used = [None] * len(found[0] or ()), [], 0
        for row, given in enumerate(zip(*(column or blank for column in found), strict=True), 1):
            question, written, text, row_no, like = map(text_of, given)
            if not written:
                continue
            question, pupil = _line(question), of_row.get((_line(question), row_no))
            places = equal[question, _line(text)] if found[2] else []
            if pupil is not None and not places and not any(map(str.isalpha, text)):
                # A spreadsheet may have turned the answer into a date or a number.
                places = equal[question, _line(quiz.answers[pupil].text)]
            if not places:
                lost.append(row)
                continue
            mark, points = parse_number(written), quiz.answers[places[0]].question.points
            if mark is None or not 0 <= mark <= points + 0.005:
                raise InputError(
                    f"{table.name} has the mark {written!r} for the answer "
                    f"{head(quiz.answers[places[0]].text, 60)!r}. "
                    f"Give a number from 0 to {points:g}, or leave it empty."
                )
            others = [
                at
                for line in like.splitlines()
                if line.strip()
                for at in equal[question, _line(line)]
            ]
            shared |= dict.fromkeys([*places, *others], mark)
            own |= {pupil: mark} if pupil is not None and pupil in places else {}
            used += 1
        if lost:
            rows = ", ".join(map(str, lost[:8]))
            notes.append(
                f"{len(lost):,} marks in {table.name} fit no answer of this quiz (row {rows})."
            )
        elif not used:
            notes.append(f"{table.name} has no marks yet. Type them into its column `mark`.")
    return shared | own, notes
