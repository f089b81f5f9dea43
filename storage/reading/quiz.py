"""A quiz's export and its key: which column answers which question, and what each pupil wrote."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
from rapidfuzz import fuzz

from pairlens.errors import InputError
from pairlens.grading.quiz import Answer, Question
from pairlens.storage.cells import as_text
from pairlens.storage.reading import names
from pairlens.storage.reading.formats import open_table
from pairlens.storage.reading.layout import ReadOptions, listed
from pairlens.storage.reading.numbers import parse_number
from pairlens.storage.reading.table import Fit, Table
from pairlens.storage.reading.workbook import sheet_names
from pairlens.text.markup import clean

MOST_ANSWERS = 100_000
# The usual headers, as `names.plain` spells them.
KEY_COLUMNS = {
    "question": "question questions frage".split(),
    "answer": (
        "answer answers rightanswer correctanswer reference antwort lösung musterlösung".split()
    ),
    "points": "points marks maxpoints punkte".split(),
}
_NAMES = (
    "firstname vorname surname lastname nachname name fullname studentname pupil student".split()
)
_ADDRESSES = "emailaddress email emailadresse username nutzername studentid id".split()
# What Google Forms and Microsoft Forms put beside each question, and before the first.
_BESIDE = re.compile(
    r"^(?:Points|Feedback|Punkte) [-–] |\[\w+\]$|^(?:Last modified time|Grade posted time)$"
)
_NUMBERED = re.compile(
    r"(?:(?:q|question|frage|response|answer|antwort)[ _]?)?(\d{1,3})(?:[.):]+ +|[.):]?$| )", re.I
)
_MOODLE_COLUMN, _MOODLE_TOTAL = re.compile(r"(\D+) (\d+)"), re.compile(r"\w+/(\d+[.,]\d\d)")
_CLOSE_SPELLING = 88


@dataclass(frozen=True)
class Quiz:
    """`rows` are the user's own. `columns` has each number's column, `pupils` each row's name."""

    name: str
    rows: pa.Table
    pupils: list[str]
    answers: list[Answer]
    columns: dict[int, str]
    notes: list[str]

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


def _read_key(table: Table) -> list[Question]:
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
    return [Question(q, tuple(own), worth.get(q, 1.0)) for q, own in accepted.items() if own]


def _number(text: str) -> int | None:
    return int(found[1]) if (found := _NUMBERED.match(text)) else None


def _wording(text: str) -> str:
    text = clean(text, keep_layout=True).text
    return names.plain(text[found.end() :] if (found := _NUMBERED.match(text)) else text)


def _asks(header: str) -> bool:
    is_long = len(header.split()) > 2 or header.rstrip().endswith(("?", "？"))
    return (is_long or _number(header) is not None) and not _BESIDE.search(header)


def _column_of(question: str, headers: Mapping[str, str]) -> str | None:
    """By its text, its text without a number, a close spelling, its number, or its place."""
    wording, asking = _wording(question), [name for name, own in headers.items() if _asks(own)]
    digits, number = re.findall(r"\d+", wording), _number(question)
    for found in (
        [n for n, own in headers.items() if own.casefold().split() == question.casefold().split()],
        [n for n, own in headers.items() if wording and _wording(own) == wording],
        [
            n
            for n in asking
            if wording
            and fuzz.ratio(_wording(headers[n]), wording) >= _CLOSE_SPELLING
            and re.findall(r"\d+", _wording(headers[n])) == digits
        ],
        [
            n
            for n in asking
            if number and not (wording and _wording(headers[n])) and _number(headers[n]) == number
        ],
        asking[number - 1 : number]
        if number and not wording and not any(_number(headers[n]) for n in asking)
        else [],
    ):
        if len(found) > 1:
            raise InputError(
                f"The key's question {question!r} fits the columns {listed(found)}. "
                "Reword it, or number them."
            )
        if found:
            return found[0]
    return None


def _moodle_columns(table: Table) -> dict[int, tuple[str | None, str, str | None]]:
    """By number, the columns of question, response and right answer, in any language."""
    numbered = defaultdict(list)
    for name in table.columns:
        if found := _MOODLE_COLUMN.fullmatch(name):
            numbered[int(found[2])].append(name)
    columns: dict[int, tuple[str | None, str, str | None]] = {}
    for number, own in numbered.items():
        if len(own) == 3:
            columns[number] = own[0], own[1], own[2]
        elif len(own) == 2:  # The right answer has a name of two words.
            columns[number] = (
                (None, own[0], own[1]) if own[1].count(" ") > 1 else (own[0], own[1], None)
            )
    return columns


def _commonest(cells: Sequence[str]) -> str:
    return next((text for text, _ in Counter(cells).most_common() if text not in ("", "-")), "")


def quiz_of(table: Table, key: Table | None) -> Quiz:
    if not table.columns:
        raise InputError(f"{table.name} is empty. Export the responses again.")
    texts = {name: list(map(text_of, own)) for name, own in cells_of(table).items()}
    count, moodle = len(next(iter(texts.values()), ())), _moodle_columns(table)
    headers = dict(zip(table.columns, table.headers, strict=True))
    asked: dict[str, list[Question]] = {}
    total = next(
        (parse_number(m[1]) for n in table.columns if (m := _MOODLE_TOTAL.fullmatch(n))), 0
    )
    for number, (question, response, right) in moodle.items():
        wordings, rights = (texts.get(name or "", [""] * count) for name in (question, right))
        headers[response] = f"{number}. {_commonest(wordings)}"
        headers = {name: own for name, own in headers.items() if name not in (question, right)}
        if usual := _commonest(rights):
            worth = round((total or len(moodle)) / len(moodle), 6)
            asked[response] = [
                Question(
                    text.strip("-") or _commonest(wordings) or response,
                    (own if own.strip("-") else usual,),
                    worth,
                )
                for text, own in zip(wordings, rights, strict=True)
            ]
    taken: dict[str, str] = {}
    for own in _read_key(key) if key else ():
        if not (column := _column_of(own.text, headers)):
            raise InputError(
                f"No column of {table.name} fits the key's question {own.text!r}. Word it as one "
                f"of {listed(name for name in headers if _asks(headers[name]))}, or take it out."
            )
        if taken.setdefault(column, own.text) != own.text:
            raise InputError(
                f"The key's questions {taken[column]!r} and {own.text!r} both fit the column "
                f"{column!r}. Reword one."
            )
        text = own.text if _wording(own.text) else headers[column].strip() or column
        asked[column] = [own._replace(text=text)] * count
    if not asked:
        raise InputError(
            f"There is no key for {table.name}. Give --key a file with the columns question and "
            "answer, or add such a sheet to the workbook."
        )
    if count * len(asked) > MOST_ANSWERS:
        raise InputError(f"{table.name} has more than {MOST_ANSWERS:,} answers. Grade it in parts.")
    questions = [name for name in headers if name in asked or _asks(headers[name])]
    columns = {
        _number(headers[name]) or at: name for at, name in enumerate(questions, 1) if name in asked
    }
    if len(columns) < len(asked):  # Numbers recur, as in a quiz of several sections.
        columns = {at: name for at, name in enumerate(questions, 1) if name in asked}
    answers = [
        Answer(row, number, asked[name][row], texts[name][row])
        for row in range(count)
        for number, name in columns.items()
    ]
    notes = [
        f"{name!r} has no key, so it is not graded." for name in questions if name not in asked
    ]
    rows = pa.concat_tables(
        [block.to_arrow() for block in table.blocks()] or [table.schema.empty_table()]
    )
    return Quiz(table.name, rows, _pupils(table, texts, count), answers, columns, notes)


def _pupils(table: Table, texts: Mapping[str, list[str]], count: int) -> list[str]:
    named = [name for own in _NAMES if (name := column_named(table, [own]))][:2]
    address = texts.get(column_named(table, _ADDRESSES) or "", [""] * count)
    full = (" ".join(texts[name][row] for name in named).strip() for row in range(count))
    return [name or address[row] or f"Row {row + 1}" for row, name in enumerate(full)]
