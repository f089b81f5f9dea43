"""Arithmetic over values, as a bounded search. Only steps whose units work out are taken."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from enum import IntEnum, auto
from itertools import combinations, product
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from dateutil.relativedelta import relativedelta

from pairlens.text.values.dates import is_in_working_days
from pairlens.text.values.units import DURATION, MONEY, PERCENT, Unit, converted
from pairlens.text.values.value import Value, ValueKind

# What a term measures, beside the measures of units.
COUNT, YEAR, DATE, TIME, WEEKDAY = "count", "year", "date", "time", "weekday"
# The unit in which two points in time are apart, and after how many of those they repeat.
_UNITS_OF_TIME = {
    YEAR: ("year", 0),
    DATE: ("day", 0),
    TIME: ("minute", 24 * 60),
    WEEKDAY: ("day", 7),
}
# Speeds are lengths per this unit.
_SPEEDS = {"kilometer/hour": ("kilometer", "hour"), "mile/hour": ("mile", "hour")}
# So many results of each step go on to the next, and so many are joined with each other.
_KEPT, _KEPT_FOR_BOTH_SIDES = 140, 40
_MOST_RESULTS, _MOST_COST = 400, 5.4


class Step(IntEnum):
    ADD = auto()
    ADD_UNLIKE = auto()  # A rate and an amount, or a bare number and one with a unit.
    SUBTRACT = auto()
    SUBTRACT_UNLIKE = auto()
    MEAN = auto()
    RATIO = auto()
    SHARE = auto()
    CHANGE = auto()
    PERCENT_OF = auto()
    PLUS_PERCENT = auto()
    MINUS_PERCENT = auto()
    AT_RATE = auto()  # A rate times what it is a rate of.
    TIMES_COUNT = auto()
    TIMES_UNIT = auto()  # A price that is not said to be "per day", times days.
    OVER_COUNT = auto()
    OVER_UNIT = auto()
    OVER_RATE = auto()
    AREA = auto()
    LATER = auto()
    EARLIER = auto()
    APART = auto()


# The added cost of a step that is rare, or whose units only may work out.
_DOUBTFUL = dict.fromkeys((Step.ADD_UNLIKE, Step.SUBTRACT_UNLIKE, Step.OVER_COUNT, Step.RATIO), 0.3)
_DOUBTFUL |= {Step.TIMES_UNIT: 0.5, Step.OVER_UNIT: 0.6, Step.MEAN: 0.8}
_SUBTRACTING = (Step.SUBTRACT, Step.SUBTRACT_UNLIKE, Step.MINUS_PERCENT, Step.EARLIER, Step.APART)
_DIVIDING = (Step.RATIO, Step.SHARE, Step.CHANGE, Step.OVER_COUNT, Step.OVER_UNIT, Step.OVER_RATE)
_MULTIPLYING = (Step.PERCENT_OF, Step.AT_RATE, Step.TIMES_COUNT, Step.TIMES_UNIT, Step.AREA)


class Term(NamedTuple):
    """An operand, or the result of the `step` that joins two `parts`.

    Bit n of `used` is set if operand n is in it. The masks after it tell how it is used.
    `cost` is a rough guide to what is unlikely, which bounds the search.
    """

    amount: float
    measure: str
    unit: Unit | None = None
    per: tuple[Unit | str, ...] = ()
    text: str = ""
    cost: float = 0
    used: int = 0
    subtracted: int = 0
    divisors: int = 0
    multiplied: int = 0
    steps: tuple[Step, ...] = ()
    parts: tuple[Term, ...] = ()
    batch: float = 1  # As a value's.

    def amount_in(self, unit: Unit | None) -> float | None:
        if unit is None or self.unit is None or self.measure == unit.measure == MONEY:
            return self.amount
        return converted(self.amount, self.unit, unit)

    @property
    def expression(self) -> str:
        if not self.parts:
            return self.text
        (a, b), step = self.parts, self.steps[-1]
        if step is Step.AT_RATE and a.batch != 1:
            return f"{b._factor} × {a._factor} ÷ {a.batch:,.0f}"
        if step in _MULTIPLYING:
            return f"{b._factor} × {a._factor}"
        if step is Step.MEAN:
            return f"({a.expression} + {b.expression}) ÷ 2"
        if step is Step.CHANGE:
            high, low = (a, b) if a.amount > (b.amount_in(a.unit) or 0) else (b, a)
            return f"({high.expression} − {low._factor}) ÷ {b._divisor}"
        if step is Step.OVER_RATE and b.batch != 1:
            return f"{a._factor} ÷ {b._divisor} × {b.batch:,.0f}"
        if step in _DIVIDING:
            return f"{a._factor} ÷ {b._divisor}"
        left = a._factor if step in (Step.PLUS_PERCENT, Step.MINUS_PERCENT) else a.expression
        is_plain = step not in _SUBTRACTING and not {*b.steps} & {
            Step.PLUS_PERCENT,
            Step.MINUS_PERCENT,
        }
        sign = "−" if step in _SUBTRACTING else "+"
        return f"{left} {sign} {b.expression if is_plain else b._factor}"

    @property
    def _factor(self) -> str:
        is_sum = self.steps and self.steps[-1] not in (*_MULTIPLYING, *_DIVIDING, Step.MEAN)
        return f"({self.expression})" if is_sum else self.expression

    @property
    def _divisor(self) -> str:
        return f"({self.expression})" if self.parts else self.text


def _likeliest(units: frozenset[Unit], measures: set[str]) -> Unit:
    """Of the units that a name may mean, one that measures what other values do."""
    return min(units, key=lambda unit: (unit.measure not in measures, unit.measure != MONEY, unit))


def term_of(value: Value, measures: set[str], year: int) -> Term | None:
    """`measures` are those of the other values, and `year` is for a date that names none."""
    if value.kind is ValueKind.AMOUNT and value.is_year:
        return Term(value.amount, YEAR, None, (), value.text)
    if value.kind in (ValueKind.AMOUNT, ValueKind.RATE):
        unit = _likeliest(value.units, measures) if value.units else None
        per = tuple(own if isinstance(own, str) else _likeliest(own, measures) for own in value.per)
        if unit and value.kind is ValueKind.RATE:
            return Term(1, DURATION, unit, (), f"1 {unit.name}")
        if unit and unit.name in _SPEEDS:
            length, time = _SPEEDS[unit.name]
            unit, per = Unit("length", length), (Unit(DURATION, time),)
        measure = unit.measure if unit else COUNT
        return Term(value.amount, measure, unit, per, value.text, batch=value.batch)
    if value.kind is ValueKind.LABEL:
        return None
    first, *rest = value.readings[0]
    if value.kind is ValueKind.TIME:
        return Term(60 * (first or 0) + (rest[0] or 0), TIME, None, (), value.text)
    if value.kind is ValueKind.WEEKDAY:
        return Term(first or 0, WEEKDAY, None, (), value.text)
    if value.kind is ValueKind.DATE:
        with suppress(ValueError):
            day = date(first or year, rest[0] or 1, rest[1] or 1)
            return Term(day.toordinal(), DATE, None, (), value.text)
    return None


# A step, its two terms, its amount, and a term that measures the same. Most never become a term.
Draft = tuple[Step, Term, Term, float, Term]


def _term(draft: Draft, cost: float) -> Term:
    step, a, b, amount, like = draft
    return Term(
        amount,
        like.measure,
        like.unit,
        like.per,
        "",
        cost,
        a.used | b.used,
        a.subtracted | (b.subtracted ^ (b.used if step in _SUBTRACTING else 0)),
        a.divisors | b.divisors | (b.used if step in _DIVIDING else 0),
        a.multiplied | b.multiplied | (a.used | b.used if step in _MULTIPLYING else 0),
        (*a.steps, *b.steps, step),
        (a, b),
        like.batch if like.per else 1,
    )


def _per(term: Term, per: tuple[Unit | str, ...]) -> Term:
    return term if term.per == per else Term(0, term.measure, term.unit, per)


_A_COUNT, _A_SHARE = Term(0, COUNT), Term(0, PERCENT, Unit(PERCENT, PERCENT))


def _moved(point: Term, by: Term, sign: int) -> float | None:
    """A point in time, a duration later or earlier."""
    name, cycle = _UNITS_OF_TIME[point.measure]
    unit = by.unit.name if by.unit else ""
    if point.measure == DATE and by.amount < 4000 and float(by.amount).is_integer():
        day, count = date.fromordinal(int(point.amount)), sign * int(by.amount)
        with suppress(ValueError, OverflowError):
            if unit in ("month", "year"):
                months = count * (12 if unit == "year" else 1)
                return float((day + relativedelta(months=months)).toordinal())
            if is_in_working_days(by.text):
                roll = "backward" if sign > 0 else "forward"
                return float(np.busday_offset(day, count, roll=roll).item().toordinal())  # type: ignore[call-overload]
    amount = by.amount_in(Unit(DURATION, name))
    if amount is None or abs(amount - round(amount)) > 1e-6 or (cycle > 7 and amount > 3 * cycle):
        return None
    moved = point.amount + sign * round(amount)
    if point.measure == DATE and not 1 <= moved <= date.max.toordinal():
        return None
    return moved % cycle if cycle else moved


def _in_time(a: Term, b: Term) -> Iterator[Draft]:
    if b.measure == DURATION and not b.per:
        for sign, step in ((1, Step.LATER), (-1, Step.EARLIER)):
            if (moved := _moved(a, b, sign)) is not None:
                yield (step, a, b, moved, a)
        return
    if {a.measure, b.measure} == {YEAR, DATE}:
        a, b = (
            own._replace(amount=date.fromordinal(int(own.amount)).year, measure=YEAR)
            if own.measure == DATE
            else own
            for own in (a, b)
        )
    if a.measure == b.measure:
        name, cycle = _UNITS_OF_TIME[a.measure]
        apart = (a.amount - b.amount) % cycle if cycle else a.amount - b.amount
        if apart > 0:
            yield (Step.APART, a, b, apart, Term(0, DURATION, Unit(DURATION, name)))


def _sums(a: Term, b: Term, is_first: bool) -> Iterator[Draft]:
    """Of two terms that measure the same. A sum needs only the first of their two orders."""
    if (other := b.amount_in(a.unit)) is None:
        return
    are_alike = (a.per, a.batch) == (b.per, b.batch) and a.measure == b.measure
    like = _per(a if a.unit else b, a.per if are_alike else ())
    if is_first:
        yield (Step.ADD if are_alike else Step.ADD_UNLIKE, a, b, a.amount + other, like)
        if not (a.steps or b.steps):
            yield (Step.MEAN, a, b, (a.amount + other) / 2, like)
    if a.amount > other:
        step = Step.SUBTRACT if are_alike else Step.SUBTRACT_UNLIKE
        yield (step, a, b, a.amount - other, like)
    if other and a.measure == b.measure != PERCENT:
        ratio = a.amount / other
        if ratio > 1:
            yield (Step.RATIO, a, b, ratio, _A_COUNT)
        if ratio < 3:
            yield (Step.SHARE, a, b, 100 * ratio, _A_SHARE)
        if ratio < 10 and len(a.steps) == len(b.steps):
            yield (Step.CHANGE, a, b, abs(100 * (ratio - 1)), _A_SHARE)


def _products(a: Term, b: Term) -> Iterator[Draft]:
    """`a` scaled by `b`."""
    if b.measure == PERCENT:
        share = b.amount / 100
        if a.measure != PERCENT:
            yield (Step.PERCENT_OF, a, b, a.amount * share, a)
            yield (Step.PLUS_PERCENT, a, b, a.amount * (1 + share), a)
            if share < 1:
                yield (Step.MINUS_PERCENT, a, b, a.amount * (1 - share), a)
        return
    for at, per in enumerate(a.per):
        if isinstance(per, Unit) and per.measure == b.measure and (count := b.amount_in(per)):
            like = _per(a, (*a.per[:at], *a.per[at + 1 :], *b.per))
            if b.measure == DURATION and abs(count - round(count)) < 0.02 * count:
                count = round(count)  # A month counts as 30 days, and a year as 52 weeks.
            yield (Step.AT_RATE, a, b, a.amount * count / (1 if at else a.batch), like)
            return
    if b.amount in (0, 1):
        return
    if b.measure == COUNT:
        nouns = [own for own in a.per if isinstance(own, str)]
        like = _per(a, (*(own for own in a.per if own not in nouns[:1]), *b.per))
        step = Step.AT_RATE if nouns or b.per else Step.TIMES_COUNT
        yield (step, a, b, a.amount * b.amount / (a.batch if nouns else 1), like)
        if a.measure != COUNT:
            yield (Step.OVER_COUNT, a, b, a.amount / b.amount, a)
    elif b.measure == a.measure == "length" and a.unit and (other := b.amount_in(a.unit)):
        area = Term(0, "area", Unit("area", f"square {a.unit.name}"))
        yield (Step.AREA, a, b, a.amount * other, area)
    if b.measure == a.measure and b.per and isinstance(b.per[0], Unit):
        if rate := b.amount_in(a.unit):
            like = Term(0, b.per[0].measure, b.per[0])
            yield (Step.OVER_RATE, a, b, a.amount / rate * b.batch, like)
    elif b.unit and b.measure not in (a.measure, MONEY):
        may_be_rate = a.measure in (MONEY, COUNT) or b.measure == DURATION
        if may_be_rate and a.measure != PERCENT:
            yield (Step.TIMES_UNIT, a, b, a.amount * b.amount, _per(a, ()))
            yield (Step.OVER_UNIT, a, b, a.amount / b.amount, _per(a, (b.unit,)))


def _results(a: Term, b: Term) -> Iterator[Draft]:
    for x, y, is_first in ((a, b, True), (b, a, False)):
        if x.measure in _UNITS_OF_TIME:
            yield from _in_time(x, y)
        elif y.measure not in _UNITS_OF_TIME:
            # A bare number, as in "I have used 11", may have the other's unit.
            bare = [own for own in (x, y) if own.measure == COUNT and not own.steps]
            if x.measure == y.measure or (bare and PERCENT not in (x.measure, y.measure)):
                yield from _sums(x, y, is_first)
            yield from _products(x, y)


def calculations(operands: Sequence[Term], steps: int, wanted: Term) -> list[Term]:
    """The cheapest results of up to so many steps, and any with the wanted amount.

    No operand is used twice.
    """
    levels, results = [list(operands)], list[Term]()
    for size in range(1, steps + 1):
        found: dict[tuple[float, str, int], tuple[float, Draft]] = {}
        for left in range((size + 1) // 2):
            ours, theirs = levels[left], levels[size - 1 - left]
            if left:
                ours = theirs = ours[:_KEPT_FOR_BOTH_SIDES]
            for a, b in combinations(ours, 2) if ours is theirs else product(ours, theirs):
                if a.used & b.used or (least := a.cost + b.cost + 1) > _MOST_COST:
                    continue
                for draft in _results(a, b):
                    step, _, _, amount, like = draft
                    key, cost = (
                        (round(amount, 6), like.measure, a.used | b.used),
                        least + _DOUBTFUL.get(step, 0),
                    )
                    if math.isfinite(amount) and (key not in found or cost < found[key][0]):
                        found[key] = cost, draft
        ranked = sorted(found.values(), key=itemgetter(0))
        levels.append(
            [_term(draft, cost) for cost, draft in ranked[: _KEPT if size < steps else 0]]
        )
        alike = (
            own
            for own in ranked
            if wanted.measure in (own[1][4].measure, COUNT, YEAR) or own[1][4].measure == COUNT
        )
        results += [
            _term(draft, cost)
            for at, (cost, draft) in enumerate(alike)
            if at < _MOST_RESULTS or math.isclose(draft[3], wanted.amount)
        ]
    return results
