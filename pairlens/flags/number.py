"""A quantity that the other side gives another value or unit. One date in two formats is none."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from pairlens.flags.sides import AGREED, Finding, Side
from pairlens.text.language import Language

Date = tuple[int, int, int]

_IN_DIGITS = re.compile(r"(\d{1,4})[-/.](\d{1,2})[-/.](\d{2,4})")


@cache
def _month_numbers(language: Language) -> dict[str, int]:
    return {name[:size]: n for n, name in enumerate(language.MONTHS, 1) for size in (3, 4, None)}


def _in_digits(side: Side) -> Iterator[tuple[range, set[Date]]]:
    """Without the year in front, either of day and month may come first."""
    for at, key in enumerate(side.keys):
        if found := _IN_DIGITS.fullmatch(key):
            x, y, z = map(int, found.groups())
            readings = {(x % 100, y, z)} if x > 99 else {(z % 100, x, y), (z % 100, y, x)}
            yield range(at, at + 1), readings


def _in_words(side: Side) -> Iterator[tuple[range, set[Date]]]:
    kept = [at for at, key in enumerate(side.keys) if key not in side.language.DATE_SEPARATORS]
    for first, second, year in zip(kept, kept[1:], kept[2:], strict=False):
        for month, day in ((first, second), (second, first)):
            number = _month_numbers(side.language).get(side.forms[month].normal)
            if number and (side.keys[day] + side.keys[year]).isdecimal():
                yield (
                    range(first, year + 1),
                    {(int(side.keys[year]) % 100, number, int(side.keys[day]))},
                )


def _compared_dates(side: Side) -> Iterator[Finding]:
    if not any(map(_IN_DIGITS.fullmatch, side.keys + side.other.keys)):
        return
    ours, theirs = ([*_in_digits(one), *_in_words(one)] for one in (side, side.other))
    for here, readings in ours:
        for there, others in theirs:
            # 3/4/2024 and 4/3/2024 are in one format, and so are two dates.
            alike = len(readings) > 1 and len(others) > 1
            if readings & others and not alike:
                yield Finding(AGREED, here, there)
            elif len(ours) == len(theirs) == 1 and len(here) != len(there):
                yield Finding("number", here, there)


def _rates(side: Side) -> dict[range, str]:
    """ "Per day", "daily", and "a day" after an amount, each with its unit of time."""
    found = {}
    for at, form in enumerate(side.forms):
        if form.normal in side.language.RATE_ADVERBS:
            found[range(at, at + 1)] = side.language.RATE_ADVERBS[form.normal]
        elif (unit := side.key(at + 1).removesuffix("s")) in side.language.UNIT_SIZES[
            "time"
        ] or unit == "2":
            before = side.forms[max(at - 3, 0) : at]
            counted = any(
                f.number or f.normal in side.language.REPETITIONS for f in before
            ) and not (before[-1].function or before[-1].key == "0.5")
            if form.key in side.language.RATE_WORDS or (
                form.key == "a" and counted and unit != "2"
            ):
                second = side.forms[at + 1].normal == "second"
                if unit != "2" or second:
                    found[range(at, at + 2)] = "second" if second else unit
    return found


def _compared_rates(side: Side) -> Iterator[Finding]:
    ours, theirs = _rates(side), _rates(side.other)
    for here, unit in list(ours.items()):
        if there := next((span for span, other in theirs.items() if other == unit), None):
            del ours[here], theirs[there]
            yield Finding(AGREED, here, there)
    yield from (Finding("number", here, there) for here, there in zip(ours, theirs, strict=False))


# Beside another mass, a pound is one too.
_POUND_AS_MASS = "mass", 453.592
_AND_A_HALF = ["and", "a", "0.5"]
_DATE = re.compile(r"\d+[-/]\d+[-/]\d+")
_YEAR = re.compile(r"1[5-9]\d\d|20\d\d")


class Quantity(NamedTuple):
    """`loose` marks an article or "one", which is a number only beside the same noun."""

    at: int
    words: range
    key: str
    unit: str
    counted: str
    approximate: bool
    loose: bool
    written: bool


def _quantities(side: Side) -> list[Quantity]:
    found: list[Quantity] = []
    for at, form in enumerate(side.forms):
        article = form.key == "a" and form.function and side.key(at - 1) != "0.5"
        if not (form.number or article or form.key == "once") or (found and at in found[-1].words):
            continue
        after = at + 1 + (side.key(at + 1) == "-" or (form.key, side.key(at + 1)) == ("0.5", "a"))
        if not form.number and side.key(after) and side.forms[after].number:
            continue
        words, unit = range(at, at + 1), ""
        if at and side.forms[at - 1].text in "$€£":
            words, unit = range(at - 1, at + 1), side.keys[at - 1]
        elif side.key(after) in side.language.UNITS:
            words, unit = range(at, after + 1), side.keys[after]
        elif side.key(at - 1) in ("version", "release"):
            words = range(at - 1, at + 1)
        approximate = side.key(words.start - 1) in side.language.APPROXIMATORS
        loose = not form.number or form.normal == "one"
        counted = "time" if form.normal in side.language.REPETITIONS else side.key(after)
        key = form.key if form.number else "1"
        if unit and key.isdecimal() and side.keys[words.stop : words.stop + 3] == _AND_A_HALF:
            words, key, loose = range(words.start, words.stop + 3), f"{key}.5", False
        found.append(Quantity(at, words, key, unit, counted, approximate, loose, form.number))
    return found


def _equal(a: Quantity, b: Quantity, language: Language) -> bool:
    (a_kind, a_size), (b_kind, b_size) = (language.UNITS.get(q.unit, ("", 1)) for q in (a, b))
    if {a_kind, b_kind} == {"pound", "mass"}:
        (a_kind, a_size), (b_kind, b_size) = (
            _POUND_AS_MASS if q.unit == "pound" else language.UNITS[q.unit] for q in (a, b)
        )
    if not (a.unit and b.unit):
        if a.loose and b.loose and a.counted != b.counted and not (a.written and b.written):
            return False
        a_size, b_size = (0.01 if q.unit == "percent" and a.key != b.key else 1 for q in (a, b))
    elif a_kind != b_kind:
        return False
    try:
        x, y = float(a.key) * a_size, float(b.key) * b_size
    except ValueError:
        return _readings(a.key, b.key)
    converted = 0.02 * (a_size != b_size)
    return math.isclose(x, y, rel_tol=0.1 if a.approximate or b.approximate else converted or 1e-12)


def _readings(a: str, b: str) -> bool:
    """Clock times, dates and versions: "15:00" may be written "3"."""
    if (":" in a) == (":" in b):
        return a.lstrip("v") == b.lstrip("v")
    clock, plain = (a, b) if ":" in a else (b, a)
    hour, _, minute = clock.partition(":")
    hours = (hour, str(int(hour) % 12)) if hour.isdecimal() else ()
    return any(plain == f"{h}.{minute}".rstrip("0").rstrip(".") for h in hours)


def _comparable(side: Side, a: Quantity, b: Quantity) -> bool:
    if a.unit and b.unit and side.language.UNITS[a.unit][0] == side.language.UNITS[b.unit][0]:
        return True
    if any(x.loose and _YEAR.fullmatch(y.key) for x, y in ((a, b), (b, a))):
        return False  # A year counts nothing.
    if (
        a.counted == b.counted
        and a.counted.isalpha()
        and a.counted not in side.language.FUNCTION_WORDS
    ):
        return True
    written = a.written and b.written
    return written and (side.partner[a.at] == b.at or b.at in side.counterparts(a.at))


def numbers(side: Side) -> Iterator[Finding]:
    other = side.other
    dates = list(_compared_rates(side))
    if not any(form.number for form in (*side.forms, *other.forms)):
        yield from dates
        return
    dates += _compared_dates(side)
    yield from dates
    ours = [q for q in _quantities(side) if not any(q.at in date.a for date in dates)]
    theirs = {q.at: q for q in _quantities(other) if not any(q.at in date.b for date in dates)}
    # Remove linked equal numbers first. If a number is repeated, the changed one then remains.
    for linked in (True, False):
        for a in ours[:]:
            offered = [side.partner[a.at]] if linked else list(theirs)
            same = next(
                (n for n in offered if n in theirs and _equal(a, theirs[n], side.language)), None
            )
            if same is not None:
                ours.remove(a)
                b = theirs.pop(same)
                spelt = [side.keys[n] for n in a.words] == [other.keys[n] for n in b.words]
                if not spelt and (bool(a.unit) == bool(b.unit) or a.key != b.key):
                    yield Finding(AGREED, a.words, b.words)
                yield from _same_range(side, a.at, b.at)
    for a in ours:
        nearest = sorted(theirs.values(), key=lambda b: b.at != side.partner[a.at])
        if counterpart := next((b for b in nearest[:20] if _comparable(side, a, b)), None):
            del theirs[counterpart.at]
            if _is_within_bound(side, a, counterpart):
                continue
            yield Finding("number", a.words, counterpart.words)
            if _is_date(side, a) and _is_date(other, counterpart):
                yield Finding("entity", a.words, counterpart.words)


def _bound(side: Side, quantity: Quantity) -> int:
    """1 after "more than" and the like, -1 after "less than", else 0."""
    start, language = quantity.words.start, side.language
    before = [form.normal for form in side.forms[max(start - 2, 0) : start]]
    if not language.NEGATORS.isdisjoint(side.keys[side.clauses[start].start : start]):
        return 0
    return language.NUMBER_BOUNDS.get(" ".join(before)) or language.NUMBER_BOUNDS.get(
        " ".join(before[-1:]), 0
    )


def _is_within_bound(side: Side, a: Quantity, b: Quantity) -> bool:
    """ "More than 50" does not deny "72". Two bounds are two rules, and so they differ."""
    ours, theirs = _bound(side, a), _bound(side.other, b)
    if bool(ours) == bool(theirs) or a.unit != b.unit:
        return False
    try:
        return (float(b.key) - float(a.key)) * (ours - theirs) > 0
    except ValueError:
        return False


def _same_range(side: Side, at: int, there: int) -> Iterator[Finding]:
    """ "3-5" is "three to five"."""
    between = {side.key(at + 1), side.other.key(there + 1)}
    same_end = side.key(at + 2)[:1].isdigit() and side.key(at + 2) == side.other.key(there + 2)
    if same_end and len(between) > 1 and between <= {"-", "−", "to"}:
        yield Finding(AGREED, range(at + 1, at + 2), range(there + 1, there + 2))


def _is_date(side: Side, quantity: Quantity) -> bool:
    around = (side.key(quantity.at + step) for step in (-1, 1, 2))
    return bool(_DATE.fullmatch(quantity.key)) or any(key in side.language.MONTHS for key in around)
