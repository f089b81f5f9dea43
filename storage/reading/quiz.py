"""A quiz's export and its key: what each pupil was asked, what they wrote, and what is right."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from pairlens.errors import InputError
from pairlens.grading.quiz import Answer, Question
from pairlens.storage.cells import as_text
from pairlens.storage.reading import names
from pairlens.storage.reading.formats import open_table
from pairlens.storage.reading.layout import ReadOptions, listed
from pairlens.storage.reading.numbers import parse_number
from pairlens.storage.reading.pupils import chosen_column, pupils_of
from pairlens.storage.reading.quiz_exports import (
    Asked,
    Column,
    Export,
    Slot,
    added_rows,
    export_of,
)
from pairlens.storage.reading.quiz_matching import Entry, Matching, Place, quoted
from pairlens.storage.reading.table import Fit, Table
from pairlens.storage.reading.workbook import sheet_names

MOST_ANSWERS = 100_000
# The usual headers, as `names.plain` spells them.
KEY_COLUMNS = {
    "question": "question questions frage".split(),
    "answer": (
        "answer answers rightanswer correctanswer reference antwort lösung musterlösung".split()
    ),
    "points": "points marks maxpoints punkte".split(),
}


@dataclass(frozen=True)
class Quiz:
    """`rows` are the user's own. `columns` has each number's column, `pupils` each row's name.

    A row has no answer under a number where its pupil got no question, or one without a key.
    `name_notes` matter only where pupils are named.
    """

    name: str
    rows: pa.Table
    pupils: list[str]
    answers: list[Answer]
    columns: dict[int, str]
    notes: list[str]
    name_notes: list[str]

    def questions(self) -> dict[tuple[int, Question], list[int]]:
        """By number and question, the places of its answers."""
        found = defaultdict(list)
        for at, answer in sorted(enumerate(self.answers), key=lambda own: own[1].number):
            found[answer.number, answer.question].append(at)
        return found


def cells_of(table: Table) -> dict[str, list[Any]]:
    cells: dict[str, list[Any]] = {name: [] for name in table.columns}
    count = 0
    for block in table.blocks():
        if Fit.BROKEN in block.fits:
            row = count + block.fits.index(Fit.BROKEN) + 1
            raise InputError(
                f"Row {row} of {table.name} does not fit its header. Mend or export it again."
            )
        count += len(block.fits)
        if count > MOST_ANSWERS:
            raise InputError(
                f"{table.name} has more than {MOST_ANSWERS:,} rows. Grade it in parts."
            )
        for index, name in enumerate(table.columns):
            cells[name] += block.values(index)
    return cells


def column_named(table: Table, usual: Sequence[str]) -> str | None:
    return next((name for own in usual for name in table.columns if names.plain(name) == own), None)


def text_of(value: Any) -> str:
    is_whole = isinstance(value, float) and value.is_integer()
    return (as_text(int(value) if is_whole else value) or "").strip()


def _is_key(table: Table) -> bool:
    return all(column_named(table, KEY_COLUMNS[role]) for role in ("question", "answer"))


def open_quiz(path: str, key: str | None, options: ReadOptions) -> tuple[Table, Table | None]:
    """The responses and their key. Either may be a sheet of a workbook that holds both."""
    options = replace(options, header=options.header is not False or None)

    def sheets(file: str) -> list[Table]:
        opened = (
            open_table(file, ReadOptions(sheet=name, header=True)) for name in sheet_names(file)
        )
        return [table for table in opened if table.columns]

    keys = [table for table in sheets(key or path) if _is_key(table)]
    others = [table for table in sheets(path) if not _is_key(table)]
    responses = others[0] if len(others) == 1 and not options.sheet else open_table(path, options)
    if len(keys) > 1:
        raise InputError(
            f"{key or path} has several sheets that are keys. Give --key a file with one."
        )
    return responses, keys[0] if keys else open_table(
        key, ReadOptions(header=True)
    ) if key else None


def _read_key(table: Table) -> list[Entry]:
    if not _is_key(table):
        raise InputError(
            f"The key {table.name} needs the columns question and answer, and may have points. "
            f"It has {listed(table.columns)}."
        )
    cells = cells_of(table)
    asked, answers, points = (
        cells.get(column_named(table, own) or "") for own in KEY_COLUMNS.values()
    )
    accepted: dict[str, list[str]] = {}
    worth: dict[str, float] = {}
    question = ""
    for row, given in enumerate(zip(asked or (), answers or (), strict=True)):
        # A further accepted answer may leave its question blank.
        question, answer = text_of(given[0]) or question, text_of(given[1])
        if answer and not question:
            raise InputError(
                f"Row {row + 1} of {table.name} has no question. Give its text or number."
            )
        if question:
            accepted.setdefault(question, []).extend([answer] if answer else [])
        if points and text_of(points[row]):
            number = parse_number(points[row])
            if number is None or number <= 0 or worth.setdefault(question, number) != number:
                raise InputError(
                    f"Row {row + 1} of {table.name} has {text_of(points[row])!r} points. Give each "
                    "question one number above 0."
                )
    return [Entry(text, tuple(own), worth.get(text)) for text, own in accepted.items()]


def _question(export: Export, slot: Slot, asked: Asked, entry: Entry | None) -> Question | None:
    """The key overrules the export. None where neither has a right answer."""
    accepted = (entry.accepted if entry else ()) or ((asked.right,) if asked.right else ())
    if not accepted:
        return None
    text = asked.text or slot.column
    if entry and not entry.is_number:
        text = entry.text
    elif entry and slot.number:
        text = f"{slot.number}. {asked.text}".strip()
    elif entry and sum(other.title == slot.title for other in export.slots) > 1:
        text = slot.column  # A teacher's marks find their question by its text.
    # Moodle's points are only an equal share of its total. A key without points means 1.
    is_keyed = entry and export.tool == "Moodle" and not slot.is_drawn
    points = (entry.points if entry else None) or (None if is_keyed else slot.points)
    return Question(text, accepted, points or 1.0)


def quiz_of(table: Table, key: Table | None, pupil: str | None = None) -> Quiz:
    """`pupil` is the column of names, where it is not a usual one."""
    if not table.columns:
        raise InputError(f"{table.name} is empty. Export the responses again.")
    texts = {name: list(map(text_of, own)) for name, own in cells_of(table).items()}
    count = len(texts[table.columns[0]])
    given = [
        Column(name, header.strip(), texts[name])
        for name, header in zip(table.columns, table.headers, strict=True)
    ]
    export, naming = export_of(given), chosen_column(given, pupil) if pupil else None
    if naming:
        aside = [
            replace(own, is_aside=True) if own.column == naming.name else own
            for own in export.slots
        ]
        export = replace(export, slots=aside)
    # A row without an answer can still give points to a right answer of the export.
    has_rights = any(asked.right for slot in export.slots for asked in slot.questions)
    entries = [
        own
        for own in (_read_key(key) if key else ())
        if own.accepted or (own.points and has_rights)
    ]
    matching = Matching(export, entries, table.name)
    slots = [slot for slot in export.slots if slot.column in matching.numbers]
    questions = {
        place: _question(export, slot, asked, matching.entries.get(place))
        for slot in slots
        for asked in slot.questions
        for place in [Place(slot.column, asked)]
    }
    keyed = {place.column for place, question in questions.items() if question}
    if not keyed:
        raise InputError(
            f"There is no key for {table.name}. Give --key a file with the columns question and "
            "answer, or add such a sheet to the workbook."
        )
    graded = {matching.numbers[slot.column]: slot for slot in slots if slot.column in keyed}
    if count * len(graded) > MOST_ANSWERS:
        raise InputError(f"{table.name} has more than {MOST_ANSWERS:,} answers. Grade it in parts.")
    added = set(added_rows(given, [*graded.values()]))
    answers = [
        Answer(row, number, question, slot.answers[row])
        for row in range(count)
        if row not in added
        for number, slot in graded.items()
        if (got := slot.asked[row]) is not None and (question := questions[Place(slot.column, got)])
    ]
    notes = matching.notes + _key_notes(questions, matching.entries)
    notes += [
        f"Row {row + 1} has no time and no answers, so it is not graded." for row in sorted(added)
    ]
    pupils, name_notes = pupils_of([own for own in given if own.name not in keyed], naming, count)
    if export.attempts:
        notes.append("Each attempt has a row of its own, and is graded and counted as a pupil.")
        pupils = [f"{own}, attempt {n}" for own, n in zip(pupils, export.attempts, strict=True)]
    rows = pa.concat_tables(
        [block.to_arrow() for block in table.blocks()] or [table.schema.empty_table()]
    )
    columns = {number: slot.column for number, slot in graded.items()}
    return Quiz(table.name, rows, pupils, answers, columns, notes, name_notes)


def _key_notes(
    questions: Mapping[Place, Question | None], entries: Mapping[Place, Entry]
) -> list[str]:
    """On what the key leaves open."""
    has_points = any(entry.points for entry in entries.values())
    notes = []
    for place, question in questions.items():
        if not question:
            notes.append(
                f"{quoted(place.asked.text or place.column)} has no key, so it is not graded."
            )
        elif has_points and place in entries and not entries[place].points:
            notes.append(
                f"The key has no points for {quoted(entries[place].text)}, so it is worth "
                f"{question.points:g}."
            )
    return [*dict.fromkeys(notes)]
