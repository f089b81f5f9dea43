"""Whether what a claim says of a row stands in that row, and in the column that it names."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from pairlens.checking.derivation.given import Derivation, Method, Outcome
from pairlens.checking.derivation.tables.mentions import Mention, TableMentions, best_of
from pairlens.checking.derivation.tables.table import HEADING, Column, Table
from pairlens.text.values.value import Value, ValueKind, on_one_scale

_MOST_ROWS = 3
_NO_DIGITS = re.compile(r"\D+")
# Up to this, a number stands in a table by chance as often as not.
_SMALL = 12


def _cell(
    table: Table, column: Column, rows: Collection[int], outcome: Outcome, about: str
) -> Derivation:
    """With what does stand in these rows of the column."""
    cells = {row: column.cells[row] for row in sorted(rows) if row in column.cells}
    if not 0 < len(cells) <= _MOST_ROWS:
        return Derivation(Method.TABLE, outcome, about=(about,))
    said = "; ".join(f"{table.place(column, row)}: {cell.text}" for row, cell in cells.items())
    # A value that is copied from its cell needs no explanation.
    is_copy = outcome is Outcome.AGREES and _NO_DIGITS.sub("", about) in _NO_DIGITS.sub("", said)
    shown, uses = "" if is_copy else said, (cell.statement for cell in cells.values())
    return Derivation(Method.TABLE, outcome, shown, f"{said}.", (about,), tuple(uses))


def _owner(reading: TableMentions, value: Value) -> Mention | None:
    """If a claim names several rows and as many values, the first value is the first row's."""
    subjects, values = reading.claim.subjects, reading.values
    return subjects[values.index(value)] if len(subjects) == len(values) > 1 else None


def _is_plain(reading: TableMentions) -> bool:
    """Whether the claim only reports cells: it denies, compares and adds up nothing."""
    claim, language = reading.claim, reading.language
    cues = language.TOTAL_WORDS | language.CHANGE_WORDS
    return not (claim.is_denied() or claim.has(cues))


def _named_column(reading: TableMentions, value: Value, rows: Collection[int]) -> Column | None:
    """The column that the words beside a value name, among those that could hold it."""
    claim, words = reading.claim, reading.claim.phrase_of(value)
    beside = [
        own for own in reading.values if words and words[0].start <= own.start < words[-1].end
    ]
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
        own
        and own.kind is value.kind
        and (own.kind is not ValueKind.AMOUNT or on_one_scale(own, value))
        for own in held
    )


def _in_its_row(
    reading: TableMentions, value: Value, rows: set[int], here: list[tuple[Column, int]]
) -> Derivation:
    """The value stands in the row, but the claim may give it to another column."""
    table, claim = reading.table, reading.claim
    named, beside = _named_column(reading, value, rows), claim.phrase_of(value)
    if not named and len(reading.values) == 1 and not any(map(claim.fit, table.columns)):
        holding = (own for own in table.columns if _could_hold(own, rows, value))
        named = best_of({own.key: reading.question.fit(own) for own in holding}, table)
    column, row = next((own for own in here if own[0] is named), here[0])
    is_told = claim.naming(column, beside) or (reading.question.fit(column) and not named)
    # A number among words, as in an address, cannot be taken for another column's.
    is_told = is_told or len(column.cells[row].text.split()) > 2
    if not named or named is column or is_told or len(rows) > 1 or not _is_plain(reading):
        return _cell(table, column, [row], Outcome.AGREES, value.text)
    is_swap = any(
        (named, row) in reading.places(own) and _named_column(reading, own, rows) is column
        for own in reading.values
    )
    if not is_swap and (reading.question.fit(column) or (value.units and not _has_unit(named))):
        return _cell(table, column, [row], Outcome.AGREES, value.text)
    return _cell(table, named, rows, Outcome.REFUTES if is_swap else Outcome.DOUBTS, value.text)


def _has_unit(column: Column) -> bool:
    return bool(column.first and (column.first.units or column.first.implied_currency))


def _value(reading: TableMentions, value: Value, rows: set[int]) -> Derivation | None:
    table, places, subjects = reading.table, reading.places(value), reading.subjects
    if not places or reading.is_asked(value) or (value.bound and not value.in_range):
        return None
    if owner := _owner(reading, value):
        rows = owner.rows
    if here := [(column, row) for column, row in places if row in rows]:
        return _in_its_row(reading, value, rows, here)
    columns = {column.key: column for column, _ in places if _could_hold(column, rows, value)}
    named = _named_column(reading, value, rows)
    asked = best_of({key: reading.question.fit(own) for key, own in columns.items()}, table)
    meant = named if named and named.key in columns else asked
    is_small = value.kind is ValueKind.AMOUNT and value.amount <= _SMALL and not value.units
    if not columns or (is_small and not meant):
        return None
    column = meant or next(iter(columns.values()))
    # In "55 hours to 28", the second value is rightly another row's.
    is_contrast = not owner and any(
        (column, row) in reading.places(own) for own in reading.values for row in rows
    )
    if is_contrast or reading.is_elsewhere(value) or not _is_plain(reading):
        return _cell(table, column, rows, Outcome.INFORMS, value.text)
    is_sure = (
        reading.language.has_grammar
        and len(rows) == 1
        and all(own.is_sure and own.column is table.names for own in subjects)
        and (meant or subjects is reading.claim.subjects)
        and (_has_unit(column) or not value.units)
        and not reading.names_other_rows(rows)
    )
    return _cell(table, column, rows, Outcome.REFUTES if is_sure else Outcome.DOUBTS, value.text)


def _is_another_subject(reading: TableMentions, mention: Mention) -> bool:
    """Whether it stands in a clause of its own, or picks out a row that the question names."""
    _, end = reading.claim.clause_of(mention.start)
    is_apart = any(own.start > end for own in reading.claim.subjects[:1])
    return is_apart or any(own.rows == mention.rows for own in reading.question.mentions)


def _texts(reading: TableMentions, rows: set[int]) -> Iterator[Derivation]:
    """The text cells that the claim gives to its rows."""
    claim, table, subjects = reading.claim, reading.table, reading.subjects
    for own in claim.mentions:
        same = [other for other in claim.mentions if other.start == own.start]
        if own is not same[0] or any(other.column is subjects[0].column for other in same):
            continue
        if fitting := next((other for other in same if other.rows & rows), None):
            if own.is_sure and len(fitting.rows & rows) == 1:
                yield _cell(table, fitting.column, fitting.rows & rows, Outcome.AGREES, own.text)
        elif own.is_sure and not claim.is_denied() and not _is_another_subject(reading, own):
            is_alone = sum(other.column is own.column for other in claim.mentions) == 1
            is_name = own.text != own.text.lower() and own.start > 0 and own.column.key != HEADING
            is_sure = is_alone and is_name and len(subjects) == 1 and subjects is claim.subjects
            is_sure = is_sure and subjects[0].is_sure and _is_plain(reading)
            is_sure = is_sure and subjects[0].column is table.names and reading.language.has_grammar
            outcome = Outcome.REFUTES if is_sure else Outcome.DOUBTS
            yield _cell(table, own.column, rows, outcome, own.text)


def _yes_or_no(reading: TableMentions, rows: set[int]) -> Iterator[Derivation]:
    """Of "Quay Street takes pets", where the column of pets says no."""
    for own in reading.claim.conditions():
        words = reading.claim.naming(own.column)
        if words and own.column.is_polar(reading.language) and len(rows) == 1:
            is_right = not own.rows.isdisjoint(rows)
            is_open = reading.claim.is_denied() and not reading.claim.is_denied(words[0].start)
            outcome = Outcome.INFORMS if is_open else Outcome.AGREES if is_right else Outcome.DOUBTS
            about = reading.claim.text[words[0].start : words[0].end]
            yield _cell(reading.table, own.column, rows, outcome, about)


def _asked_rows(reading: TableMentions) -> Iterator[Derivation]:
    """A row that is named in answer to "which" should meet the question's conditions."""
    if reading.question.subjects and reading.question.subjects[0].column is reading.table.names:
        return
    for condition in reading.question.conditions():
        for own in reading.claim.subjects:
            if own.column is not condition.column and not own.rows & condition.rows:
                is_said = reading.claim.is_denied() or reading.before.is_denied()
                is_said = is_said or False in (reading.claim.answer, reading.before.answer)
                outcome = Outcome.INFORMS if is_said else Outcome.DOUBTS
                yield _cell(reading.table, condition.column, own.rows, outcome, own.text)


def from_cells(reading: TableMentions, settled: Collection[str]) -> Iterator[Derivation]:
    """`settled` has the values that a count, a total or a difference bears out."""
    is_record = len(reading.table.rows) == 1
    rows = {0} if is_record else set[int]().union(*(own.rows for own in reading.subjects))
    if not rows:
        return
    for value in reading.values:
        if value.text not in settled and (found := _value(reading, value, rows)):
            yield found
    if not is_record:
        yield from _texts(reading, rows)
        yield from _yes_or_no(reading, rows)
        yield from _asked_rows(reading)
