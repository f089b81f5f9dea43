"""Dates, times of day and weekdays. Their names come from Unicode's locale data (CLDR)."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

import regex

from pairlens.text.english import English
from pairlens.text.values.value import Parts, Value, ValueKind

_OPENS, _CLOSES = (
    r"(?<![\d\p{Latin}\p{Cyrillic}\p{Greek}])",
    r"(?![\d\p{Latin}\p{Cyrillic}\p{Greek}])",
)
_ORDINAL = r"(?:st|nd|rd|th|er|º)?"
_UP_TO = r"\s?(?:[-–]|to|and|through|until)\s?"
_YEAR = r"(?:\s?,?\s(?:de\s|del\s|of\s)?(?P<year>[12]\d{3})(?!\d))?"
_IN_DIGITS = (
    r"(?P<year>[12]\d{3})[-/.](?P<month>[01]?\d)[-/.](?P<day>[0-3]?\d)(?!\d)",
    r"(?P<year>[12]\d{3})-(?P<month>0[1-9])(?![-\d])",
    r"(?<![/.-])(?P<day>[0-3]?\d)(?P<sign>[-/])(?P<month>[0-3]?\d)(?P=sign)"
    r"(?P<year>[12]\d{3}|\d\d)(?![-/]?\d)",
    r"(?<!\.)(?P<day>[0-3]?\d)(?P<sign>\.)(?P<month>[0-3]?\d)\.(?P<year>[12]\d{3})(?!\d)",
    r"(?:(?P<year>\d{4})\s?[年년]\s?)?(?P<month>[01]?\d)\s?[月월](?:\s?(?P<day>[0-3]?\d)\s?[日号號일])?",
)
_ZONE = r"(?:Z|[+-]\d\d:?\d\d(?![:\d]))?"


def _any_of(names: dict[str, int]) -> str:
    listed = sorted(names, key=len, reverse=True)
    return "|".join(regex.escape(name, literal_spaces=True) for name in listed)


def _folded(name: str) -> str:
    return " ".join(name.lower().split()).rstrip(".")


class Calendar:
    """One language's dates and times. It also knows the English names."""

    def __init__(self, code: str | None) -> None:
        self._is_english = code in ("en", None)
        self._months, self._full_months = dict(English.MONTH_ALIASES), dict[str, int]()
        self._weekdays: dict[str, int] = {}
        self._short_weekdays = dict(English.WEEKDAY_ALIASES)
        # The hours that a period such as "pm" adds, and the hour that "noon" is.
        self._periods = {"am": 0, "a.m": 0, "pm": 12, "p.m": 12}
        self._hours = dict(English.HOUR_NAMES)
        for name in dict.fromkeys((code or "en", "en")):
            self._read_locale(name)
        month, period = f"(?P<name>{_any_of(self._months)})", _any_of(self._periods)
        day, other = r"(?P<day>[0-3]?\d)", r"(?P<other>[0-3]?\d)"
        dates = (
            *_IN_DIGITS,
            rf"(?<![:.])(?:{other}{_ORDINAL}\.?{_UP_TO})?{day}{_ORDINAL}\.?[\s-](?:of\s|de\s)?"
            rf"{month}{_CLOSES}(?:\.(?=\s\d{{4}}))?{_YEAR}",
            rf"{month}\.?\s(?:the\s)?{day}{_ORDINAL}(?![.:]?\d|\p{{L}})"
            rf"(?:{_UP_TO}{other}{_ORDINAL}(?![.:]?\d|\p{{L}}|\s(?:{period}|{_any_of(self._months)})\b))?"
            rf"{_YEAR}",
            rf"{month}{_CLOSES}(?:\.(?=\s\d{{4}}))?{_YEAR}",
        )
        hour, minute = r"(?P<hour>[0-2]?\d)", r"(?P<minute>[0-5]\d)"
        spelt = f"(?P<hour>1?\\d|{'|'.join(English.UNDER_TWENTY[1:13])})"
        late = rf"\s?(?P<period>{period})(?:(?<=\.\w)\.|{_CLOSES})"
        times = (
            rf"(?<=\dT){hour}:{minute}(?::\d\d(?:\.\d+)?)?{_ZONE}",
            rf"{_OPENS}(?<!:){hour}:{minute}(?::\d\d(?:\.\d+)?{_ZONE})?(?!\d)(?:{late}|\s?(?:Uhr|uur)\b)?",
            rf"{_OPENS}(?<![.,]){hour}(?:\.{minute})?(?:{late}|\s?(?:Uhr|uur|o['’]clock)\b)",
            rf"{_OPENS}(?P<offset>{_any_of(English.CLOCK_OFFSETS)})\s{spelt}\b(?:{late})?",
            rf"{_OPENS}{spelt}(?:\so['’]clock)?{late}|{_OPENS}{spelt}\so['’]clock",
            rf"{_OPENS}(?<![.,:]){hour}(?={_UP_TO}[01]?\d(?:[:.]\d\d)?\s?[ap]\.?m\b)",
            rf"(?:(?P<period>{period})\s?)?{_OPENS}{hour}[時时点點시](?![間间간])"
            rf"(?:\s?(?P<minute>[0-5]?\d)[分분]|(?P<half>半))?",
            rf"{_OPENS}(?:12\s)?(?P<name>{_any_of(self._hours)}){_CLOSES}",
            *(() if self._is_english else (rf"{_OPENS}{hour}\s?h\s?{minute}(?!\d)",)),
        )
        self._dates = [regex.compile(_OPENS + own, regex.IGNORECASE) for own in dates]
        self._times = [regex.compile(own, regex.IGNORECASE) for own in times]
        days = _any_of(self._weekdays | self._short_weekdays)
        self._days = regex.compile(rf"{_OPENS}(?P<name>{days})s?{_CLOSES}", regex.IGNORECASE)
        # The patterns are slow. One can match English in ASCII only if its cue does, in lower case.
        hours = _any_of(self._periods | self._hours | English.CLOCK_OFFSETS)
        self._cues = [
            re.compile(rf"(?:{_any_of(self._months)})(?![a-z])|\d[-/.]\d"),
            re.compile(rf"(?:{hours})(?![a-z])|clock|uhr|uur|\d:\d"),
            re.compile(rf"(?:{days})s?(?![a-z])"),
        ]

    def _read_locale(self, code: str) -> None:
        from babel import Locale, UnknownLocaleError

        with suppress(UnknownLocaleError):
            locale = Locale.parse(code)
            for context in ("format", "stand-alone"):
                for width in ("wide", "abbreviated"):
                    for number, name in locale.months[context][width].items():
                        if not any(map(str.isdigit, name)):
                            self._months.setdefault(_folded(name), number)
                            if width == "wide":
                                self._full_months[_folded(name)] = number
                for number, name in locale.days[context]["wide"].items():
                    self._weekdays[_folded(name)] = number
            for number, name in locale.days["format"]["abbreviated"].items():
                if code == "en" or (code == "zh" and len(name) > 1):
                    self._short_weekdays[_folded(name)] = number
            for period, name in locale.day_periods["format"]["abbreviated"].items():
                if period.startswith(("am", "morning", "pm", "afternoon", "evening")):
                    self._periods.setdefault(_folded(name), 0 if period[:2] in ("am", "mo") else 12)

    def find(self, text: str) -> list[Value]:
        """In no particular order, and without overlaps."""
        found: list[Value] = []
        taken = bytearray(len(text))
        lower = text.lower() if self._is_english and text.isascii() else None
        kinds = (self._dates, self._date), (self._times, self._time), ([self._days], self._weekday)
        readers = (
            (pattern, read)
            for cue, (patterns, read) in zip(self._cues, kinds, strict=True)
            if lower is None or cue.search(lower)
            for pattern in patterns
        )
        for pattern, read in readers:
            for match in pattern.finditer(text, concurrent=False):
                if not any(taken[match.start() : match.end()]) and (values := list(read(match))):
                    taken[match.start() : match.end()] = b"\1" * len(match[0])
                    found += values
        return found

    def _is_month(self, match: regex.Match[str]) -> bool:
        """Not the verb "may", nor a short name such as "Mar" alone."""
        parts, name = match.groupdict(), match["name"]
        if parts["year"]:
            return True
        is_verb = _folded(name) in English.MONTHS_THAT_ARE_VERBS
        if parts.get("day"):
            return not (is_verb and name.islower()) or match.string.islower()
        opens = not match.string[: match.start()].strip(" \n*-").rpartition(". ")[2]
        is_name = is_verb and (opens or name.islower())
        return _folded(name) in self._full_months and self._is_english and not is_name

    def _date(self, match: regex.Match[str]) -> Iterator[Value]:
        parts = match.groupdict()
        if parts.get("name") and not self._is_month(match):
            return
        year, month, day, other = (
            int(own) if (own := parts.get(name)) else None
            for name in ("year", "month", "day", "other")
        )
        month = self._months.get(_folded(parts.get("name") or ""), month)
        year = year + 2000 if year is not None and year < 100 else year
        orders = [(month, day)]
        if parts.get("sign") and (self._is_english or (month or 0) > 12):
            orders = list(dict.fromkeys([(day, month), (month, day)]))
        readings = tuple(
            (year, m, d) for m, d in orders if m and m <= 12 and (d is None or 0 < d <= 31)
        )
        if not readings:
            return
        start, end = match.span()
        if other:  # A range such as "3 to 5 March" is two dates.
            is_first = match.start("other") == start
            own = (start, match.end("other")) if is_first else (match.start("other"), end)
            yield _value(match, own, ValueKind.DATE, ((year, month, other),))
            start, end = (match.start("day"), end) if is_first else (start, match.end("day"))
        yield _value(match, (start, end), ValueKind.DATE, readings)

    def _time(self, match: regex.Match[str]) -> Iterator[Value]:
        parts = match.groupdict()
        if name := parts.get("name"):
            yield _value(match, match.span(), ValueKind.TIME, ((self._hours[_folded(name)], 0),))
            return
        hour = int(English.NUMBER_VALUES.get(parts["hour"].lower(), parts["hour"]))
        minute = 30 if parts.get("half") else int(parts.get("minute") or 0)
        offset = English.CLOCK_OFFSETS.get((parts.get("offset") or "").lower(), 0)
        hours = [hour % 24]
        if (period := parts.get("period")) and hour <= 12:
            hours = [hour % 12 + self._periods[_folded(period)]]
        elif 0 < hour <= 12 and parts["hour"][0] != "0" and match[0].count(":") < 2:
            hours.append((hour + 12) % 24)  # "3:30" may be in the afternoon.
        readings = tuple(divmod((60 * own + minute + offset) % 1440, 60) for own in hours)
        if hour <= 24:
            yield _value(match, match.span(), ValueKind.TIME, readings)

    def _weekday(self, match: regex.Match[str]) -> Iterator[Value]:
        """ "Sun" and "sat" are days only beside another day, a number or a colon."""
        name = _folded(match["name"])
        if name in English.SHORT_WEEKDAYS_THAT_ARE_WORDS:
            around = match.string[max(match.start() - 1, 0) : match.end() + 2]
            if not regex.search(r"^[-–/]|[-–/:\d]|, $", around) or match[0] != match["name"]:
                return
        number = self._weekdays.get(name, self._short_weekdays.get(name))
        yield _value(match, match.span(), ValueKind.WEEKDAY, ((number,),))


def _value(
    match: regex.Match[str], span: tuple[int, int], kind: ValueKind, readings: tuple[Parts, ...]
) -> Value:
    return Value(*span, match.string[slice(*span)], kind, readings=readings)


@cache
def calendar_of(code: str | None) -> Calendar:
    return Calendar(code)


def weekday_name(weekday: int) -> str:
    """In English, from 0 for Monday."""
    return English.WEEKDAYS[weekday].title()


def month_name(month: int) -> str:
    return English.MONTHS[month - 1].title()


def is_in_working_days(duration: str) -> bool:
    return any(word in duration for word in English.WORKING_DAY_WORDS)
