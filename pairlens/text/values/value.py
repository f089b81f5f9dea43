"""A value, and when one value states another."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import StrEnum
from itertools import product

from pairlens.text.values.units import MONEY, PERCENT, Unit, converted

# A rounded amount may be this far from the exact one, or further after a word such as "about".
_ROUNDED, _APPROXIMATE = 0.05, 0.1
# Conversions such as a month to days, or miles to kilometres, are seldom given exactly.
_CONVERTED = 0.02

# (year, month, day), (hour, minute) or (weekday,). A part that is not given is None.
Parts = tuple[int | None, ...]


class ValueKind(StrEnum):
    AMOUNT = "amount"  # A number, with or without a unit. A duration is an amount too.
    DATE = "date"
    TIME = "time"
    WEEKDAY = "weekday"
    RATE = "rate"  # "Daily" or "per day", whose unit is the period.
    LABEL = "label"  # Digits that count nothing, such as the version 2.1.3.


class Bound(StrEnum):
    """The comparison that a case must meet: "up to 8 kg" has AT_MOST."""

    BELOW = "<"
    AT_MOST = "≤"
    AT_LEAST = "≥"
    ABOVE = ">"

    def admits(self, case: float, limit: float) -> bool:
        if math.isclose(case, limit):
            return self in (Bound.AT_MOST, Bound.AT_LEAST)
        return (case < limit) == (self in (Bound.BELOW, Bound.AT_MOST))


@dataclass(frozen=True, slots=True)
class Value:
    """`text` is the span from `start` to `end`. A range is two values, each with a bound."""

    start: int
    end: int
    text: str
    kind: ValueKind = ValueKind.AMOUNT
    amount: float = 0
    # The size of the last digit that is written: 100,000 for "8.4 million".
    precision: float = 1
    # Every unit that it may have: "$" is any dollar, and "pounds" are money or mass.
    units: frozenset[Unit] = frozenset()
    # The words after it, in the singular, which may be what it counts.
    nouns: tuple[str, ...] = ()
    # What it is a rate of: "seat" and "month" in "$20 per seat per month". Each is a unit or noun.
    per: tuple[frozenset[Unit] | str, ...] = ()
    # How many of the first of those it is for: 1,000 in "$7 per thousand gallons".
    batch: float = 1
    # Of a date, a time or a weekday, each way to read it: 3/4/2025 has two.
    readings: tuple[Parts, ...] = ()
    bound: Bound | None = None
    # The text with its bound, such as "within 30 days".
    phrase: str = ""
    in_range: bool = False
    approximate: bool = False
    # "An", "one" and "first" are often no count at all.
    loose: bool = False
    # What a caption or a field adds: the factor in `amount`, and the currency if it is money.
    implied_scale: float = 1
    implied_currency: frozenset[Unit] = frozenset()

    @property
    def is_year(self) -> bool:
        is_bare = self.kind is ValueKind.AMOUNT and self.text.isdecimal()
        return is_bare and 1700 <= self.amount < 2100

    @property
    def measures(self) -> set[str]:
        return {unit.measure for unit in self.units}

    def in_units_of(self, other: Value) -> list[float]:
        """Its amount in each unit of the other that it converts to. A shared one comes first."""
        pairs = sorted(product(self.units, other.units), key=lambda own: (own[0] != own[1], own))
        found = (converted(self.amount, a, b) for a, b in pairs)
        return [amount for amount in found if amount is not None]


def _roundness(value: Value) -> float:
    """The step that it was rounded to: 1,000 for 4,000, and 2.5 for 45."""
    step = value.precision
    count = round(abs(value.amount) / step)
    while count and count % 10 == 0:
        count, step = count // 10, step * 10
    return step * 2.5 if count % 5 == 0 else step


def rounds_to(exact: float, written: Value, slack: float = 0) -> bool:
    """Whether `written` is this amount, perhaps rounded. `slack` is a further relative error."""
    error, size = abs(exact - written.amount), abs(exact)
    if error <= max(slack, 1e-9) * size:
        return True
    if written.approximate:
        # "About 4,000" leaves more room than "about 4,130".
        room = min(_APPROXIMATE * size, max(_roundness(written), _APPROXIMATE * size / 4))
        return error <= max(room, min(written.precision / 2, 3 * _APPROXIMATE * size))
    share = _ROUNDED if written.precision != 1 else _ROUNDED / 2  # 4 is not 4.2.
    return error <= min(written.precision * 0.5001, share * size)


def _states_amount(source: Value, claim: Value) -> bool:
    if source.units and claim.units:
        if source.units & claim.units:
            return rounds_to(source.amount, claim)
        # A conversion that comes out whole, as from hours to minutes, is expected exactly.
        return any(
            rounds_to(amount, claim, 0 if math.isclose(amount, round(amount, 1)) else _CONVERTED)
            for amount in source.in_units_of(claim)
        )
    amounts = [source.amount]
    if MONEY in claim.measures and source.implied_currency:
        if not source.implied_currency & claim.units:
            return False
        if source.implied_scale == 1 and source.amount.is_integer():
            amounts.append(source.amount / 100)  # Payment systems count in cents.
    elif PERCENT in claim.measures and abs(source.amount) <= 1:
        amounts.append(source.amount * 100)
    elif PERCENT in source.measures and abs(claim.amount) < 1:
        amounts.append(source.amount / 100)
    if MONEY not in claim.measures:
        amounts.append(source.amount / source.implied_scale)
    return any(rounds_to(amount, claim) for amount in amounts)


def _states_parts(source: Value, claim: Value) -> bool:
    ours, theirs = source.readings, claim.readings
    if len(ours) > 1 and len(theirs) > 1:  # 3/4/2024 and 4/3/2024 are in one format, and differ.
        ours, theirs = ours[:1], theirs[:1]
    # A source seldom repeats its year.
    optional = 1 if source.kind is ValueKind.DATE else 0
    return any(
        all(y in (None, x) or (at < optional and x is None) for at, (x, y) in enumerate(parts))
        for parts in (zip(a, b, strict=True) for a in ours for b in theirs)
    )


def _is_part(number: Value, whole: Value) -> bool:
    """Whether a bare number is a date's year or day, or a time as in "at 3" or "14.30"."""
    if whole.kind is ValueKind.DATE:
        is_day = not (number.units or number.loose)
        return any(
            number.amount == y or (is_day and number.amount == d) for y, _, d in whole.readings
        )
    if whole.kind is not ValueKind.TIME or any(unit.name != "hour" for unit in number.units):
        return False
    clock = (((hour or 0), (minute or 0) / 100) for hour, minute in whole.readings)
    return any(
        math.isclose(number.amount, own + minutes)
        for hour, minutes in clock
        for own in (hour, hour % 12 or 12)
    )


def states(source: Value, claim: Value) -> bool:
    """Whether `claim` is `source`, perhaps converted, rounded or with fewer parts.

    Bounds are not compared.
    """
    if source.kind is not claim.kind:
        if ValueKind.LABEL in (source.kind, claim.kind):
            return source.text.lstrip("vV") == claim.text.lstrip("vV")
        if source.kind is ValueKind.AMOUNT:
            return claim.kind is ValueKind.TIME and _is_part(source, claim)
        return claim.kind is ValueKind.AMOUNT and _is_part(claim, source)
    if source.kind is ValueKind.AMOUNT:
        return _states_amount(source, claim)
    if source.kind is ValueKind.RATE:
        return bool(source.units & claim.units)
    if source.kind is ValueKind.LABEL:
        return source.readings == claim.readings
    return _states_parts(source, claim)


def agree(a: Value, b: Value) -> bool:
    """Whether either states the other."""
    return states(a, b) or states(b, a)


def meets(case: Value, rule: Value) -> bool | None:
    """Whether a case is within a rule's bound. None if the two cannot be compared."""
    if not rule.bound or (compared := on_one_scale(case, rule)) is None:
        return None
    return rule.bound.admits(*compared)


def on_one_scale(a: Value, b: Value) -> tuple[float, float] | None:
    """Two numbers that are in the order of these values, if they measure the same."""
    if a.kind is not b.kind:
        return None
    if a.kind is ValueKind.AMOUNT:
        amounts = a.in_units_of(b) if a.units and b.units else [a.amount]
        return (amounts[0], b.amount) if amounts else None
    if a.kind not in (ValueKind.DATE, ValueKind.TIME):
        return None
    x = y = 0.0
    for ours, theirs in zip(a.readings[0], b.readings[0], strict=True):
        if ours is not None and theirs is not None:
            x, y = 100 * x + ours, 100 * y + theirs
    return (x, y) if x or y else None
