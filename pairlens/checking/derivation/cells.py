"""Whether what a claim says of a row stands in that row, and in the column that it names."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from pairlens.checking.derivation.given import Derivation, Method, Outcome, Sources
from pairlens.checking.derivation.mentions import Mention, Reading, best_of
from pairlens.checking.derivation.tables import HEADING, Column, Table
from pairlens.text.values.value import Value, ValueKind, on_one_scale, states

_MOST_ROWS = 3
# Up to this, a number stands in a table by chance as often as not.
_SMALL = 12


def _cell(
    table: Table, column: Column, rows: Collection[int], outcome: Outcome, about: str, name: str = ""
) -> Derivation:
    """With what does stand in these rows of the column."""
    cells = {row: column.cells[row] for row in sorted(rows) if row in column.cells}
    if not 0 < len(cells) <= _MOST_ROWS:
        return Derivation(Method.TABLE, outcome, about=(about,))
    said = "; ".join(
        f"{column.key} of {name or table.name(row)}: {cell.text}".removeprefix(" of ").strip()
        for row, cell in cells.items()
    )
    shown, uses = "" if outcome is Outcome.AGREES else said, (c.statement for c in cells.values())
    return Derivation(Method.TABLE, outcome, shown, f"{said}.", (about,), tuple(uses))


def _owner(reading: Reading, start: int) -> Mention | None:
    """Of several rows that a claim names, the one that a place in it speaks of, if that is plain."""
    subjects, values = reading.claim.subjects, reading.values
    if len(subjects) != len(values):
        return None
    pairs = list(zip(subjects, values, strict=True))
    return next((subject for subject, value in pairs if value.start == start), None)


def _is_plain(reading: Reading) -> bool:
    """Whether the claim only reports cells: it denies, compares and adds up nothing."""
    claim, language = reading.claim, reading.language
    cues = language.TOTAL_WORDS | language.CHANGE_WORDS
    return not (claim.is_denied() or claim.has(cues))


def _named_column(reading: Reading, value: Value, rows: Collection[int]) -> Column | None:
    """The column that the words beside a value name, among those that could hold it."""
    claim, words = reading.claim, reading.claim.phrase_of(value)
    beside = [own for own in reading.values if words and words[0].start <= own.start < words[-1].end]
    if len(beside) > 1:
        words = [own for own in words if own.start >= value.end][:1]
    fits = {
        own.key: claim.fit(own, words)
        for own in reading.table.columns
        if own is not reading.table.names and _could_hold(own, rows, value)
    }
    return best_of(fits, reading.table)


def _could_hold(column: Column, rows: Collection[int], value: Value) -> bool:
    held = (column.cells[row].value for row in rows if row in column.cells)
    return any(
        own and on_one_scale(own, value) and own.is_year <= (value.is_year or value.amount > 99)
        for own in held
    )


def _value(reading: Reading, value: Value, rows: set[int], sources: Sources) -> Derivation | None:
    table, places = reading.table, reading.places(value)
    if not places or reading.is_asked(value) or (value.bound and not value.in_range):
        return None
    is_sure = _is_plain(reading) and all(own.is_sure for own in reading.subjects)
    if (owner := _owner(reading, value.start)) and len(reading.subjects) > 1:
        rows = owner.rows
    here = [(column, row) for column, row in places if row in rows]
    named = _named_column(reading, value, rows)
    if named and not any(column is named for column, _ in places if not here):
        is_other = here and not any(reading.claim.fit(column) for column, _ in here)
        if is_other and _is_plain(reading) and len(rows) == 1:
            return _cell(table, named, rows, Outcome.DOUBTS, value.text)
    if here:
        column, row = next((own for own in here if own[0] is named), here[0])
        return _cell(table, column, [row], Outcome.AGREES, value.text)
    columns = {column.key: column for column, _ in places if _could_hold(column, rows, value)}
    asked = best_of({key: reading.question.fit(own) for key, own in columns.items()}, table)
    is_small = value.kind is ValueKind.AMOUNT and value.amount <= _SMALL and not value.units
    meant = named if named and named.key in columns else asked
    if not columns or (is_small and not meant):
        return None
    column = meant or next(iter(columns.values()))
    is_elsewhere = any(
        at not in table.statements and states(own, value) for own, at in sources.stated
    )
    if is_elsewhere or not _is_plain(reading):
        return _cell(table, column, rows, Outcome.INFORMS, value.text)
    is_sure = is_sure and len(rows) == 1 and bool(meant or not is_small)
    is_sure = is_sure and (bool(meant) or reading.subjects is reading.claim.subjects)
    return _cell(table, column, rows, Outcome.REFUTES if is_sure else Outcome.DOUBTS, value.text)


def _texts(reading: Reading, rows: set[int]) -> Iterator[Derivation]:
    """The text cells that the claim gives to its rows."""
    claim, table, subjects = reading.claim, reading.table, reading.subjects
    for own in claim.mentions:
        same = [other for other in claim.mentions if other.start == own.start]
        if own is not same[0] or any(other.column is subjects[0].column for other in same):
            continue
        if fitting := next((other for other in same if other.rows & rows), None):
            if own.is_sure and len(fitting.rows & rows) == 1:
                yield _cell(table, fitting.column, fitting.rows & rows, Outcome.AGREES, own.text)
        elif own.is_sure and not claim.is_denied():
            is_alone = sum(other.column is own.column for other in claim.mentions) == 1
            is_name = own.text != own.text.lower() and own.start > 0 and own.column.key != HEADING
            is_sure = is_alone and is_name and len(subjects) == 1 and subjects is claim.subjects
            is_sure = is_sure and subjects[0].is_sure and _is_plain(reading)
            outcome = Outcome.REFUTES if is_sure else Outcome.DOUBTS
            yield _cell(table, own.column, rows, outcome, own.text)


def _asked_rows(reading: Reading) -> Iterator[Derivation]:
    """A row that is named in answer to "which" should meet the question's conditions."""
    if reading.question.subjects and reading.question.subjects[0].column is reading.table.names:
        return
    for condition in reading.question.conditions():
        for own in reading.claim.subjects:
            if own.column is not condition.column and not own.rows & condition.rows:
                is_said = reading.claim.is_denied() or reading.before.is_denied()
                outcome = Outcome.INFORMS if is_said else Outcome.DOUBTS
                yield _cell(reading.table, condition.column, own.rows, outcome, own.text)


def from_cells(reading: Reading, sources: Sources, settled: Collection[str]) -> Iterator[Derivation]:
    """`settled` has the values that a count, a total or a difference bears out."""
    is_record = len(reading.table.rows) == 1
    rows = {0} if is_record else set[int]().union(*(own.rows for own in reading.subjects))
    if not rows:
        return
    for value in reading.values:
        if value.text not in settled and (found := _value(reading, value, rows, sources)):
            yield found
    if not is_record:
        yield from _texts(reading, rows)
        yield from _asked_rows(reading)
