"""Which columns of a quiz's export hold answers, and what each pupil was asked in them.

Each tool is told by the shape of its headers and cells, which is the same in every language.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby, takewhile
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from pairlens.errors import InputError
from pairlens.storage.reading import names
from pairlens.storage.reading.layout import listed
from pairlens.storage.reading.numbers import parse_number

# Usual headers, as `names.plain` spells them. They help only where the shape does not tell.
_NAMES = (
    "firstname vorname surname lastname nachname name fullname studentname pupil student".split()
)
ADDRESSES = "emailaddress email emailadresse username nutzername studentid id".split()
_ABOUT_PUPIL = {*_NAMES, *"yourname whatisyourname class yourclass klasse section".split()}
_RECORDED = {*ADDRESSES, *"timestamp zeitstempel score totalscore totalpoints punktzahl".split()}
_MOODLE_ROLES = {
    **dict.fromkeys(("question", "frage"), "question"),
    **dict.fromkeys(("response", "answer", "antwort"), "response"),
    **dict.fromkeys(("rightanswer", "correctanswer", "richtigeantwort"), "right"),
}

_TIME = re.compile(r"\d+[-/.] ?\d+[-/.] ?\d+\D{1,8}\d+[:.]\d\d.{0,25}")
_CLOCK, _ID = re.compile(r"\d:\d\d"), re.compile(r"\d+(?:\.0)?")
_ADDRESS = re.compile(r"[^\s@]+@[^\s@]+\.\w+")
_GOOGLE_SCORE = re.compile(r"[\d.,-]+ / ([\d.,]+)")
_GOOGLE_BESIDE = re.compile(r"(.+?) ?\[([^\[\]]+)\]")
_MICROSOFT_BESIDE = re.compile(r"(.{1,30}?) [-–—] (.+)")
_MOODLE_TOTAL = re.compile(r"[^\d/]+/ ?(\d+(?:[.,]\d+)?)")
_MOODLE_COLUMN = re.compile(r"(\D{0,40})(\d{1,3})(\D{0,40})")
_MOODLE_OPTIONS = re.compile(r"[:;{}]| / ")
_CANVAS_QUESTION = re.compile(r"\d+:(?:\s.*)?", re.S)
# pandas and polars add an ending to a header that recurs.
_CANVAS_POINTS = re.compile(r"(\d+(?:[.,]\d+)?)(?:\.\d+|_duplicated_\d+)?")
_SENTENCE_ENDS = tuple("?？؟.。!！=")
# Excel cuts a table's header at 255 characters.
_UNCUT = 200


class Column(NamedTuple):
    """`name` is unique in its table, and `header` is as the file spells it."""

    name: str
    header: str
    cells: list[str]

    def holds(self, pattern: re.Pattern[str]) -> bool:
        """Whether most of its filled cells fit. A row of totals may not."""
        fits = [bool(pattern.fullmatch(cell)) for cell in self.cells if cell]
        return 2 * sum(fits) > len(fits)


class Asked(NamedTuple):
    """A question's text and its right answer. Each is blank unless the export has it."""

    text: str
    right: str = ""


@dataclass(frozen=True)
class Slot:
    """A column of answers. `asked` has each pupil's question, or None where they got none.

    `number` and `points` are the export's own. `is_aside` marks what is no part of the quiz,
    such as the pupil's name.
    """

    column: str
    answers: list[str]
    asked: list[Asked | None]
    questions: list[Asked]
    number: int | None = None
    points: float | None = None
    is_aside: bool = False

    @property
    def title(self) -> str:
        return self.questions[0].text

    @property
    def is_drawn(self) -> bool:
        """Whether pupils got different questions here."""
        return len(self.questions) > 1 or None in self.asked


@dataclass(frozen=True)
class Export:
    """`tool` is blank for a plain form or table. `attempts` are by row, if a pupil has several."""

    tool: str
    slots: list[Slot]
    attempts: list[str] = field(default_factory=list)


def export_of(columns: Sequence[Column]) -> Export:
    return _canvas(columns) or _microsoft(columns) or _moodle(columns) or _form(columns)


def added_rows(columns: Sequence[Column], slots: Sequence[Slot]) -> list[int]:
    """Rows such as a total, which lack both answers and the time that each submission has."""
    answered = [any(own) for own in zip(*(slot.answers for slot in slots), strict=True)]
    asking = {slot.column for slot in slots}
    for column in columns:
        timed = [bool(_CLOCK.search(cell)) for cell in column.cells]
        covers = all(has for has, needs in zip(timed, answered, strict=True) if needs)
        if column.name not in asking and any(timed) and covers:
            return [row for row, has in enumerate(timed) if not has]
    return []


def reads_as_question(header: str) -> bool:
    return len(header.split()) > 2 or header.endswith(_SENTENCE_ENDS)


def _slot(column: Column, is_aside: bool = False) -> Slot:
    asked, is_aside = Asked(column.header), is_aside or names.plain(column.header) in _ABOUT_PUPIL
    return Slot(column.name, column.cells, [asked] * len(column.cells), [asked], is_aside=is_aside)


def _canvas(columns: Sequence[Column]) -> Export | None:
    """Each question is headed `id: text`, and the next column by what the question is worth."""
    places = [at for at, own in enumerate(columns) if _CANVAS_QUESTION.fullmatch(own.header)]
    slots = []
    for at in places:
        if at + 1 == len(columns) or not (
            worth := _CANVAS_POINTS.fullmatch(columns[at + 1].header)
        ):
            continue
        column, earned, points = columns[at], columns[at + 1].cells, parse_number(worth[1])
        asked = Asked(column.header.partition(":")[2].strip())
        answers = [cell.replace("\\,", ",") for cell in column.cells]
        # Both cells are blank where a question of a group was not drawn for the pupil.
        got = [
            asked if answer or mark or not any(earned) else None
            for answer, mark in zip(answers, earned, strict=True)
        ]
        slots.append(Slot(column.name, answers, got, [asked], None, points or None, not points))
    if 2 * len(slots) <= len(places):
        return None
    before = columns[: places[0]]
    counts_attempts = len(before) > 1 and before[-2].holds(_TIME)
    attempts = before[-1].cells if counts_attempts else []
    return Export("Canvas", slots, attempts if set(attempts) - {"1"} else [])


def _beside(columns: Sequence[Column], pattern: re.Pattern[str], question: int) -> set[int]:
    """The places of the points and feedback, whose headers repeat that of a question near by.

    `question` is the pattern's group for that header. The other group is a label, such as "Points".
    """
    headers = [" ".join(own.header.split()) for own in columns]
    found = {at: own for at, header in enumerate(headers) if (own := pattern.fullmatch(header))}
    labels = {
        own[3 - question]
        for at, own in found.items()
        if own[question][:_UNCUT] in (near[:_UNCUT] for near in headers[max(at - 2, 0) : at + 3])
        and own[question][:_UNCUT] != headers[at][:_UNCUT]
    }
    return {at for at, own in found.items() if own[3 - question] in labels}


def _microsoft(columns: Sequence[Column]) -> Export | None:
    """An id, two times, an address and a name come first. A quiz adds `Points - question`."""
    beside = _beside(columns, _MICROSOFT_BESIDE, 2)
    has_start = (
        len(columns) > 5
        and columns[0].holds(_ID)
        and (columns[3].holds(_ADDRESS) or len(set(columns[3].cells)) == 1)  # "anonymous"
        and not columns[3].header.endswith(_SENTENCE_ENDS)
        and all(own.holds(_TIME) for own in columns[1:3])
    )
    if not beside and not has_start:
        return None
    if not has_start:  # Columns have been deleted.
        return Export("Microsoft Forms", _form(_without(columns, beside)).slots)

    def is_recorded(at: int) -> bool:
        """The total, the feedback on it, and the times of the last change and of the grade."""
        own = columns[at]
        if at in beside or own.header.endswith(_SENTENCE_ENDS):
            return False
        if beside:
            return not any(columns[near].header.endswith(own.header[-20:]) for near in beside)
        return at == 5 and (own.holds(_TIME) or not any(own.cells))

    recorded = {*range(5), *takewhile(is_recorded, range(5, len(columns)))}
    return Export("Microsoft Forms", [*map(_slot, _without(columns, beside | recorded))])


def _without(columns: Sequence[Column], places: set[int]) -> list[Column]:
    return [own for at, own in enumerate(columns) if at not in places]


def _form(columns: Sequence[Column]) -> Export:
    """Google Forms, or any table. A time, an address and a score may precede the questions."""
    slots: list[Slot] = []
    for column in _without(columns, _beside(columns, _GOOGLE_BESIDE, 1)):
        is_leading = not any(own.title.endswith(_SENTENCE_ENDS) for own in slots)
        is_recorded = not column.header.endswith(_SENTENCE_ENDS) and (
            column.holds(_TIME) or column.holds(_ADDRESS) or _is_score(column)
        )
        is_aside = names.plain(column.header) in _RECORDED or (is_leading and is_recorded)
        slots.append(_slot(column, is_aside))
    return Export("", slots)


def _is_score(column: Column) -> bool:
    """Its cells are like `4 / 6`, all out of one total."""
    totals = {cell.partition("/")[2] for cell in column.cells if cell}
    return column.holds(_GOOGLE_SCORE) and len(totals) == 1 and not re.search(r"\d", column.header)


def _moodle(columns: Sequence[Column]) -> Export | None:
    """After `Grade/10.00`, each question has the same one to three headers with its number."""
    totals = [at for at, own in enumerate(columns) if _MOODLE_TOTAL.fullmatch(own.header)]
    if totals:
        after = columns[totals[0] + 1 :]
        if after and all(re.fullmatch(r"\D+\d+\D*/ ?\d+[.,]\d+", own.header) for own in after):
            raise InputError(
                'This is Moodle\'s report "Grades", which has no answers. Export "Responses".'
            )
        numbered = list(takewhile(lambda own: _MOODLE_COLUMN.fullmatch(own.header), after))
    else:
        numbered = [own for own in columns if _MOODLE_COLUMN.fullmatch(own.header)]
        numbered = [own for own in numbered if _label(own) in _MOODLE_ROLES] or numbered
    groups = [
        (number, list(own))
        for number, own in groupby(numbered, lambda own: int(re.sub(r"\D", "", own.header)))
    ]
    labels = {tuple(map(_label, own)) for _, own in groups}
    if len(labels) != 1 or len(groups[0][1]) > 3:
        return None
    has_total = bool(totals) and (len(groups) > 1 or columns[totals[0]].header[-2:] == "00")
    if not has_total and not _are_moodles(*labels):
        return None
    roles = _moodle_roles([own for _, own in groups])
    blank = [""] * len(columns[0].cells)
    total = parse_number(columns[totals[0]].header.partition("/")[2]) if totals else None
    points = round(total / len(groups), 6) if total else None
    parts = [dict(zip(roles, own, strict=True)) for _, own in groups]
    written = [
        [
            Asked(*("" if cell == "-" else cell for cell in cells))
            for cells in zip(
                *(own[role].cells if role in own else blank for role in ("question", "right")),
                strict=True,
            )
        ]
        for own in parts
    ]
    unshuffled = _unshuffled({asked for own in written for asked in own})
    slots = [
        _moodle_slot(own["response"], [unshuffled[each] for each in asked], number, points)
        for (number, _), own, asked in zip(groups, parts, written, strict=True)
    ]
    return Export("Moodle", slots)


def _label(column: Column) -> str:
    return names.plain(re.sub(r"\d", "", column.header))


def _are_moodles(labels: Sequence[str]) -> bool:
    """Its usual words, or three in the shape of "Pregunta", "Respuesta", "Respuesta correcta"."""
    if len(labels) == 3 and labels[1] in labels[2] and labels[0] not in labels[1]:
        return True
    return len(labels) > 1 and all(own in _MOODLE_ROLES for own in labels)


def _moodle_roles(groups: Sequence[Sequence[Column]]) -> tuple[str, ...]:
    """Which of question, response and right answer were exported. They keep this order."""
    labels = [*map(_label, groups[0])]
    if len(labels) != 2:
        return ("question", "response", "right") if len(labels) == 3 else ("response",)
    named = tuple(_MOODLE_ROLES.get(own, "") for own in labels)
    if set(named) in ({"question", "response"}, {"response", "right"}):
        return named
    if named != ("question", "right"):
        # "Respuesta correcta" repeats "Respuesta", and some pupil gives the right answer.
        if labels[0] in labels[1] or any(
            a == b and a.strip("-")
            for first, second in groups
            for a, b in zip(first.cells, second.cells, strict=True)
        ):
            return "response", "right"
        firsts = [{*own[0].cells} - {"", "-"} for own in groups]
        seconds = [{*own[1].cells} - {"", "-"} for own in groups]
        is_fixed = max(map(len, firsts)) == 1 < max(map(len, seconds))
        if is_fixed or all(text.endswith(("?", "？", "؟")) for own in firsts for text in own):
            return "question", "response"
    raise InputError(
        f"It is not clear which of Moodle's columns {listed(own.header for own in groups[0])} has "
        "the pupils' answers. Export the question's text, the response and the right answer."
    )


def _unshuffled(written: set[Asked]) -> dict[Asked, Asked]:
    """Moodle writes `question: a; b; c` in each pupil's order. All orders become one question."""

    def pieces(text: str) -> list[str]:
        return [" ".join(own.split()) for own in _MOODLE_OPTIONS.split(text)]

    orders = defaultdict(list)
    for asked in sorted(written):
        first, *options = pieces(asked.text)
        right = sorted(pieces(asked.right)) if len(options) > 1 else [asked.right]
        orders[first, tuple(sorted(options)), tuple(right)].append(asked)
    unshuffled: dict[Asked, Asked] = {}
    for own in orders.values():
        stem = _stem(own[0].text, own[-1].text)
        # Where two questions begin alike, only their options tell them apart.
        is_shared = stem != own[0].text and any(
            other is not own and other[0].text.startswith(stem) for other in orders.values()
        )
        unshuffled |= dict.fromkeys(own, own[0] if is_shared else Asked(stem, own[0].right))
    return unshuffled


def _stem(one: str, other: str) -> str:
    """What precedes the options, if these have them in two orders."""
    found = re.match(r"(.+)(?::\s|\{)", one[: Prefix.similarity(one, other)], re.S)
    return found[1].strip() if found and one != other else one


def _moodle_slot(response: Column, written: list[Asked], number: int, points: float | None) -> Slot:
    """An attempt that was not finished may lack its question, or its right answer."""
    rights: defaultdict[str, set[str]] = defaultdict(set)
    for own in written:
        rights[own.text] |= {own.right} - {""}
    filled = [
        Asked(own.text, *rights[own.text]) if own.text and len(rights[own.text]) == 1 else own
        for own in written
    ]
    questions = [own for own, _ in Counter(filled).most_common() if any(own)] or [Asked("")]
    asked: list[Asked | None] = [
        own if any(own) or answer.strip("-") else questions[0]
        for own, answer in zip(filled, response.cells, strict=True)
    ]
    questions += [Asked("")] if Asked("") in asked and any(questions[0]) else []
    return Slot(response.name, response.cells, asked, questions, number, points)
