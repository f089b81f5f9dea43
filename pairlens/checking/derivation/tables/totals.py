"""Counts of rows, and the total or mean of a column."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import product

from pairlens.checking.derivation.given import Derivation, Method, Outcome
from pairlens.checking.derivation.tables.columns import (
    MOST_LISTED,
    conditions_of,
    in_brackets,
    is_amount_of,
    may_be_narrowed,
    rows_meeting,
    statements_of,
    written_as,
)
from pairlens.checking.derivation.tables.mentions import (
    Condition,
    TableMentions,
    best_of,
)
from pairlens.checking.derivation.tables.table import Column
from pairlens.text.values.value import Value, ValueKind

# Up to this, a number may be some column's total by chance.
_SMALL = 24


def counts(reading: TableMentions) -> Iterator[Derivation]:
    """Of "three of the five flats allow pets", or an answer to "how many"."""
    claim, table, language = reading.claim, reading.table, reading.language
    everything = rows_meeting(reading, ())
    numbers = [
        own
        for own in reading.values
        if own.kind is ValueKind.AMOUNT
        and own.amount.is_integer()
        and 0 <= own.amount <= len(table.rows)
        and not (own.units or own.bound or own.text.lower() in language.ORDINALS)
    ]
    wholes = [own for own in numbers if re.search(language.OF_ALL, claim.text[: own.start])]
    for own in wholes:
        if own.amount == len(everything):
            yield Derivation(Method.TABLE, Outcome.AGREES, about=(own.text,))
    is_asked = re.search(language.HOW_MANY, f"{reading.question.text} {claim.text}", re.IGNORECASE)
    parts = [own for own in numbers if own not in wholes]
    if not parts or not (is_asked or wholes) or (reading.before.values and not wholes):
        return
    count, rows = parts[0], set[int]().union(*(own.rows for own in reading.subjects))
    if len(rows) == 1 and any(row in rows for _, row in reading.places(count)):
        return
    readings = [
        conditions_of(reading.question),
        conditions_of(claim),
        conditions_of(claim, reading.question),
    ]
    readings = [own for own in readings if own] or [[]]
    right = [own for own in readings if len(rows_meeting(reading, own)) == count.amount]
    conditions = (right or readings)[0]
    if not (right or conditions):
        return
    found = sorted(rows_meeting(reading, conditions))
    names = f": {', '.join(map(table.name, found))}" if 0 < len(found) <= MOST_LISTED else ""
    scope = ", ".join(own.text for own in conditions) or "all"
    shown = f"count of {scope}: {len(found)}"
    said = f"{scope[0].upper()}{scope[1:]}: {len(found)} of {len(everything)}{names}."
    is_cell = any(
        own.has_amounts and claim.naming(own, claim.between(count.end, count.end + 12))
        for own in table.columns
    )
    is_sure = len({frozenset(rows_meeting(reading, own)) for own in readings}) == 1 and not (
        may_be_narrowed(reading, conditions[0].column if conditions else table.names, conditions)
    )
    outcome = Outcome.REFUTES if is_sure and len(parts) == 1 else Outcome.DOUBTS
    if right or not is_cell:
        outcome = Outcome.AGREES if right else outcome
        yield Derivation(
            Method.TABLE, outcome, shown, said, (count.text,), statements_of(table.names, found)
        )


def _could_be(total: float, value: Value) -> bool:
    """Whether a value is near enough to have been meant as this total."""
    return 0.5 * abs(total) < abs(value.amount) < 2 * abs(total)


def _total(
    reading: TableMentions, column: Column, scope: list[Condition], is_mean: bool
) -> tuple[float, Derivation] | None:
    rows = sorted(rows_meeting(reading, scope) & column.sizes.keys())
    if len(rows) < 2:
        return None
    amount = sum(column.sizes[row] for row in rows) / (len(rows) if is_mean else 1)
    said = f"{column.key}{in_brackets(scope)}: {written_as(amount, column)}"
    shown = f"{'mean' if is_mean else 'total'} of {said}"
    said = f"{'Average' if is_mean else 'Total'} {said}."
    return amount, Derivation(
        Method.TABLE, Outcome.INFORMS, shown, said, (), statements_of(column, rows)
    )


def _scopes(reading: TableMentions, values: Sequence[Value]) -> list[list[Condition]]:
    """The sets of rows that a total may be of. There are none if the claim is about one row."""
    scopes = [conditions_of(reading.claim), conditions_of(reading.question)]
    subjects, names = reading.subjects, reading.table.names
    if subjects and subjects[0].column is names:
        rows = set[int]().union(*(own.rows for own in subjects))
        if len(rows) == 1 and any(row in rows for v in values for _, row in reading.places(v)):
            return []
        scopes.append([Condition(", ".join(own.text for own in subjects), names, rows)])
    scopes = [own for own in scopes if own and len(rows_meeting(reading, own)) > 1]
    return scopes if scopes or any(own.is_sure for own in subjects) else [[]]


def totals(reading: TableMentions) -> Iterator[Derivation]:
    """The sum or the mean of a column, over the rows that are meant."""
    claim, table, language = reading.claim, reading.table, reading.language
    texts = (claim, reading.lead_in, reading.question)
    is_mean = any(own.has(language.MEAN_WORDS) for own in texts)
    is_total = any(own.has(language.TOTAL_WORDS) for own in texts)
    is_asked = re.search(language.HOW_MANY, reading.question.text, re.IGNORECASE)
    values = [
        own
        for own in reading.values
        if own.kind is ValueKind.AMOUNT and not (own.bound or reading.is_asked(own))
    ]
    if not (values and (is_mean or is_total or is_asked) and (scopes := _scopes(reading, values))):
        return
    columns = [own for own in table.columns if own.has_amounts and own is not table.names]
    named = best_of({own.key: sum(text.fit(own) for text in texts) for own in columns}, table)
    for column, scope in product(sorted(columns, key=lambda own: own is not named), scopes):
        amount, found = _total(reading, column, scope, is_mean) or (0, None)
        for value in values:
            is_telling = column is named or (value.amount > _SMALL and not reading.places(value))
            if found and is_telling and is_amount_of(amount, column, value):
                yield found._replace(outcome=Outcome.AGREES, about=(value.text,))
                return
    scope = scopes[0]
    if not named or not (is_mean or is_total or scope):
        return
    amount, found = _total(reading, named, scope, is_mean) or (0, None)
    count = len(rows_meeting(reading, scope))
    meant = [own for own in values if own.amount != count and _could_be(amount, own)]
    if not found or not meant or any(map(reading.is_elsewhere, meant)):
        return
    is_sure = (
        len(meant) == len(scopes) == 1
        and is_mean != is_total
        and claim.fit(named)
        and not (table.totals or reading.places(meant[0]) or reading.before.values)
        and not may_be_narrowed(reading, named, scope)
    )
    if is_sure:
        yield found._replace(outcome=Outcome.REFUTES, about=(meant[0].text,))
    else:
        # With nothing in `about`, the value still has to be accounted for in another way.
        yield found._replace(outcome=Outcome.INFORMS if meant[1:] or is_mean else Outcome.DOUBTS)
