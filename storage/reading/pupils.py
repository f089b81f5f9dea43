"""What each pupil of a quiz is called."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pairlens.errors import InputError
from pairlens.storage.reading import names
from pairlens.storage.reading.layout import listed
from pairlens.storage.reading.quiz_exports import ADDRESSES, Column

# Headers as `names.plain` spells them, with what a form may put around "name".
_ASKING = (
    "(?:please)?(?:whati?s|enter|write|type)?(?:your|(?:student|pupil|learner)s?|dein|ihr|votre|tu)?"
    "(?:{})(?:of(?:the)?(?:student|pupil))?(?:here)?(?:please)?"
)
_GIVEN, _FAMILY, _WHOLE = (
    re.compile(_ASKING.format(own))
    for own in (
        "firstname|givenname|forename|vorname|pr[ée]nom",
        "lastname|surname|familyname|nachname|nomdefamille|apellidos?",
        "(?:full|firstandlast)?name(?:andsurname|firstandlast)?|pupil|student|learner"
        "|vorundnachname|nom(?:etpr[ée]nom)?|nombre(?:completo|yapellidos?)?|nome|naam",
    )
)


def chosen_column(columns: Sequence[Column], name: str) -> Column:
    """The one that `--pupil` names."""
    exact = [own for own in columns if name in (own.name, own.header)]
    found = exact or [own for own in columns if names.plain(own.header) == names.plain(name)]
    if not found:
        there = listed(own.name for own in columns)
        raise InputError(f"There is no column {name!r}. Give --pupil one of {there}.")
    return found[0]


def _usual(columns: Sequence[Column]) -> list[list[Column]]:
    """The ways to name a pupil, the best first. Each has the columns to join."""
    given, family, whole = (
        [own for own in columns if any(own.cells) and pattern.fullmatch(names.plain(own.header))]
        for pattern in (_GIVEN, _FAMILY, _WHOLE)
    )
    if given and family:
        return [[given[0], family[0]], *([own] for own in whole)]
    # Beside one part of a name, "Name" is the other part, unless it holds both.
    for part in given + family:
        for other in whole[:1]:
            if not all(a in b for a, b in zip(part.cells, other.cells, strict=True)):
                return [[part, other] if given else [other, part]]
    return [[own] for own in whole + given + family]


def pupils_of(
    columns: Sequence[Column], chosen: Column | None, count: int
) -> tuple[list[str], list[str]]:
    """By row, a name, or else an address or the row's number; and a note if names are lacking."""
    ways = [[chosen]] if chosen else _usual(columns)
    addresses = [own for usual in ADDRESSES for own in columns if names.plain(own.header) == usual]
    pupils, unnamed = [], []
    for row in range(count):
        joined = (" ".join(own.cells[row] for own in way).strip() for way in ways)
        if not (name := next(filter(None, joined), "")):
            unnamed.append(row + 1)
        address = next((own.cells[row] for own in addresses if own.cells[row]), "")
        pupils.append(name or address or f"Row {row + 1}")
    if not unnamed:
        return pupils, []
    instead = repr(pupils[unnamed[0] - 1])
    return pupils, [
        f"Rows without a name: {len(unnamed):,}. The first, row {unnamed[0]}, is called {instead}."
        if ways
        else f"No column of names was found, so the first pupil is called {instead}. "
        "Give --pupil the column."
    ]
