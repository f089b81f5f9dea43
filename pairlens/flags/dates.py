"""One date in two formats: `March 3, 2024` and `2024-03-03`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pairlens.flags.entity import MONTHS
from pairlens.flags.sides import AGREED, Finding, Side

Date = tuple[int, int, int]

_IN_DIGITS = re.compile(r"(\d{1,4})[-/.](\d{1,2})[-/.](\d{2,4})")
_MONTHS = {name[:size]: n for n, name in enumerate(MONTHS, 1) for size in (3, 4, None)}
_BETWEEN = frozenset({",", ".", "of"})


def _in_digits(side: Side) -> Iterator[tuple[range, set[Date]]]:
    """Without the year in front, either of day and month may come first."""
    for at, key in enumerate(side.keys):
        if found := _IN_DIGITS.fullmatch(key):
            x, y, z = map(int, found.groups())
            readings = {(x % 100, y, z)} if x > 99 else {(z % 100, x, y), (z % 100, y, x)}
            yield range(at, at + 1), readings


def _in_words(side: Side) -> Iterator[tuple[range, set[Date]]]:
    kept = [at for at, key in enumerate(side.keys) if key not in _BETWEEN]
    for first, second, year in zip(kept, kept[1:], kept[2:], strict=False):
        for month, day in ((first, second), (second, first)):
            number = _MONTHS.get(side.forms[month].normal)
            if number and (side.keys[day] + side.keys[year]).isdecimal():
                yield (
                    range(first, year + 1),
                    {(int(side.keys[year]) % 100, number, int(side.keys[day]))},
                )


def same_dates(side: Side) -> Iterator[Finding]:
    if not any(map(_IN_DIGITS.fullmatch, side.keys + side.other.keys)):
        return
    ours, theirs = ([*_in_digits(one), *_in_words(one)] for one in (side, side.other))
    for here, readings in ours:
        for there, others in theirs:
            # 3/4/2024 and 4/3/2024 are in one format, and so are two dates.
            alike = len(readings) > 1 and len(others) > 1
            if readings & others and not alike:
                yield Finding(AGREED, here, there)
