"""Weekly hours: whether a claim gives each day the times that the source's fields give it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from pairlens.checking.passages import Passages
from pairlens.text.lexicon import Form
from pairlens.text.statement import Layout

_WEEK = set(range(7))
_SEVERAL = {"weekday": set(range(5)), "weekend": {5, 6}, "daily": _WEEK, "everyday": _WEEK}
_RANGE_WORDS = {"to", "through", "thru", "-", "until"}


def _times(forms: Sequence[Form]) -> set[str]:
    return {form.key for form in forms if form.number and ":" in form.key}


def hours_of(passages: Passages) -> dict[int, set[str]]:
    """By day from Monday, the times in the fields or rows that name just that day."""
    found: dict[int, set[str]] = {}
    for at, passage in enumerate(passages.passages):
        if passage.layout in (Layout.FIELD, Layout.ROW):
            forms = passages.forms[slice(*passages.of_unit.offsets[at : at + 2])]
            weekdays = forms[0].language.WEEKDAYS
            days = {weekdays.index(form.key) for form in forms if form.key in weekdays}
            if len(days) == 1 and (times := _times(forms)):
                found.setdefault(days.pop(), set()).update(times)
    return found


def _days(keys: list[str], at: int, weekdays: Sequence[str]) -> set[int]:
    """The days that the word at this place names or, at the end of a range, completes."""
    before = keys[max(at - 2, 0) : at]
    if keys[at] == "day" and before[-1:] in (["every"], ["7"]):
        return _WEEK
    if keys[at] not in weekdays:
        return _SEVERAL.get(keys[at], set())
    last = first = weekdays.index(keys[at])
    if len(before) == 2 and before[0] in weekdays and before[1] in _RANGE_WORDS:
        first = weekdays.index(before[0])
    return {(first + n) % 7 for n in range((last - first) % 7 + 1)}


def wrong_hours(forms: Sequence[Form], hours: dict[int, set[str]]) -> list[int]:
    """For each word: 1 if it is a day or a time that the hours belie, -1 if they bear it out."""
    found, keys = [0] * len(forms), [form.key for form in forms]
    weekdays = forms[0].language.WEEKDAYS
    marked = [
        at for at in range(len(forms)) if _days(keys, at, weekdays) or _times(forms[at : at + 1])
    ]
    if not hours or not marked:
        return found
    runs = [list(run) for _, run in groupby(marked, lambda at: bool(_days(keys, at, weekdays)))]
    # Days and times alternate, with either first. A later mention of a day overrides an earlier.
    groups = [[at for run in runs[n : n + 2] for at in run] for n in range(0, len(runs), 2)]
    named = [{day for at in group for day in _days(keys, at, weekdays)} for group in groups]
    for number, (group, days) in enumerate(zip(groups, named, strict=True)):
        times = _times([forms[at] for at in group])
        around = keys[max(group[0] - 4, 0) : group[-1] + 3]
        if not times and {"closed", "close", "except"} & {*around}:
            wrong = len(days) < 7 and not days.isdisjoint(hours)
        else:
            own = days.difference(*named[number + 1 :])
            known = [hours.get(day) for day in own] if days else [set().union(*hours.values())]
            wrong = any(given is None or not times <= given for given in known)
        for at in group:
            found[at] = 1 if wrong else -1
    return found
