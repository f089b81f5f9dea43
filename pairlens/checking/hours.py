"""Weekly hours: whether a claim gives each day the times that the source's fields give it.

This is a feature of the claim's words. It decides nothing by itself.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from pairlens.checking.passages import Passage
from pairlens.text.doc import Doc
from pairlens.text.language import Language
from pairlens.text.statement import Layout
from pairlens.text.values.parser import find_values
from pairlens.text.values.value import Bound, Value, ValueKind, states

# The times of each day. Monday is 0.
Hours = dict[int, list[Value]]
_WEEK = frozenset(range(7))
# A word such as "closed" counts so many words before a day, and after it.
_BEFORE, _AFTER = 4, 2


class _Mention(NamedTuple):
    """Some words of a claim that name `days`, or else a `time`."""

    words: range
    days: frozenset[int] = frozenset()
    time: Value | None = None


def _day(weekday: Value) -> int:
    return weekday.readings[0][0] or 0


def hours_of(passages: Sequence[Passage], language: Language) -> Hours:
    """The times in the fields or rows that name just one day."""
    found: Hours = {}
    for passage in passages:
        if passage.layout in (Layout.FIELD, Layout.ROW) and any(map(str.isdigit, passage.words)):
            values = find_values(passage.words, language)
            days = {_day(own) for own in values if own.kind is ValueKind.WEEKDAY}
            times = [own for own in values if own.kind is ValueKind.TIME]
            if len(days) == 1 and times:
                found.setdefault(days.pop(), []).extend(times)
    return found


def _mentions(claim: Doc) -> Iterator[_Mention]:
    """The end of a range, such as "Monday to Friday", names all its days."""
    first = 0
    for words, value in claim.values.items():
        if value.kind is ValueKind.TIME:
            yield _Mention(words, time=value)
        elif value.kind is ValueKind.WEEKDAY:
            last = _day(value)
            first = first if value.in_range and value.bound is Bound.AT_MOST else last
            yield _Mention(words, frozenset((first + n) % 7 for n in range((last - first) % 7 + 1)))
        elif any(unit.name == "day" for unit in value.units) and (
            value.kind is ValueKind.RATE or value.amount == 7  # "Daily", or "seven days a week".
        ):
            yield _Mention(words[-1:], _WEEK)
    for at, key in enumerate(claim.keys):
        if days := claim.language.DAY_GROUPS.get(key):
            yield _Mention(range(at, at + 1), frozenset(days))


def wrong_hours(claim: Doc, hours: Hours) -> list[int]:
    """For each word: 1 if it is a day or a time that the hours belie, -1 if they bear it out."""
    found = [0] * len(claim.forms)
    mentions = sorted(_mentions(claim), key=lambda own: own.words.start) if hours else []
    runs = [list(run) for _, run in groupby(mentions, lambda own: bool(own.days))]
    # Days and times alternate, with either first. A later mention of a day overrides an earlier.
    groups = [[own for run in runs[n : n + 2] for own in run] for n in range(0, len(runs), 2)]
    named = [{day for own in group for day in own.days} for group in groups]
    for number, (group, days) in enumerate(zip(groups, named, strict=True)):
        times, words = [own.time for own in group if own.time], [n for m in group for n in m.words]
        around = claim.keys[max(words[0] - _BEFORE, 0) : words[-1] + _AFTER + 1]
        if not times and not claim.language.CLOSED_WORDS.isdisjoint(around):
            wrong = days != _WEEK and not days.isdisjoint(hours)
        else:
            known = [hours.get(day, []) for day in days.difference(*named[number + 1 :])]
            wrong = not all(
                given and all(any(states(own, time) for own in given) for time in times)
                for given in (known if days else [[t for own in hours.values() for t in own]])
            )
        for at in words:
            found[at] = 1 if wrong else -1
    return found
