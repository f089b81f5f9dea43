"""What ranks and totals share: the rows of a column that count, and how its amounts are written."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from pairlens.checking.derivation.tables.mentions import (
    Condition,
    TableMentions,
    Wording,
)
from pairlens.checking.derivation.tables.table import Column
from pairlens.text.values.value import Value, states

_MOST_USES, MOST_LISTED = 4, 4


def rows_meeting(reading: TableMentions, conditions: Sequence[Condition]) -> set[int]:
    rows = set(range(len(reading.table.rows))) - reading.table.totals
    return rows.intersection(*(own.rows for own in conditions))


def in_brackets(conditions: Sequence[Condition]) -> str:
    return f" ({', '.join(own.text for own in conditions)})" if conditions else ""


def conditions_of(*wordings: Wording) -> list[Condition]:
    """Each once."""
    found = [own for wording in wordings for own in wording.conditions()]
    return [own for n, own in enumerate(found) if all(own.rows != o.rows for o in found[:n])]


def statements_of(column: Column, rows: Collection[int]) -> tuple[int, ...]:
    found = (column.cells[row].statement for row in rows if row in column.cells)
    return tuple(dict.fromkeys(found))[:_MOST_USES]


def may_be_narrowed(
    reading: TableMentions, column: Column, conditions: Sequence[Condition]
) -> bool:
    """Whether the claim or the question may have a condition that was not understood."""
    known = {column.key, reading.table.names.key, *(own.column.key for own in conditions)}
    texts = (reading.claim, reading.lead_in, reading.question)
    return (
        any(own.is_denied() or own.has(reading.language.NARROWING_WORDS) for own in texts)
        or any(own.fit(c) for own in texts for c in reading.table.columns if c.key not in known)
        or any(not (v.bound and conditions) and not v.loose for v in reading.question.values)
        or 0 < len(column.sizes) < len(column.cells)
    )


def written_as(amount: float, column: Column) -> str:
    """With the sign or unit of the column's cells."""
    cell = next(own for own in column.cells.values() if own.value)
    number = re.search(r"[-−+]?(\d[\d,.]*)", cell.text)
    if not number or not cell.value or not cell.value.amount or number[1].count(".") > 1:
        return f"{amount:,.10g}"
    scale = abs(float(number[1].replace(",", "")) / cell.value.amount)
    if "," in number[1] and not re.fullmatch(r"\d+(?:,\d{3})+(?:\.\d*)?", number[1]):
        return f"{amount:,.10g}"  # A decimal comma.
    before, after = cell.text[: number.start()], cell.text[number.end() :]
    decimals = 2 if "." in number[1] and before else 0
    figure = round(amount * scale, 2)
    text = f"{figure:,.2f}" if decimals else f"{figure:,.12g}"
    return f"{before.strip('(')}{text}{after.strip(')')}"


def is_amount_of(amount: float, column: Column, value: Value) -> bool:
    return column.first is not None and states(replace(column.first, amount=amount), value)
