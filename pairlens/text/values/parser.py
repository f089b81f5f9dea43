"""Finds a text's values: dates and times first, then numbers with their units, rates and bounds."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache

from pairlens.text.english import English
from pairlens.text.language import Language, any_of
from pairlens.text.values import english_numbers
from pairlens.text.values.dates import calendar_of
from pairlens.text.values.numbers import Number, numerals_of
from pairlens.text.values.units import DURATION, MONEY, Unit, UnitNames, unit_names
from pairlens.text.values.value import Bound, Value, ValueKind

_SIGNS = {"<=": "≤", ">=": "≥", "≤": "≤", "≥": "≥", "<": "<", ">": ">"}
_WORD = re.compile(r"[ -]([^\W\d_]+)")
_ATTACHED = re.compile(r"[a-zA-Z]{1,2}\b")
_DASH = re.compile(r"\s?[-–~〜]\s?")
_REACH = 24


@lru_cache(maxsize=4096)
def singular(word: str) -> str:
    """Good enough to tell that "seats" are what "per seat" is about."""
    return re.sub(r"ie$", "y", re.sub(r"(?<=[sx])es$|(?<=[cs]h)es$|(?<!s)s$", "", word.lower()))


class _Patterns:
    """The words around a number, in one language."""

    def __init__(self, language: Language) -> None:
        def compiled(pattern: str) -> re.Pattern[str]:
            return re.compile(pattern, re.IGNORECASE)

        before, after = any_of(language.BOUNDS_BEFORE), any_of(language.BOUNDS_AFTER)
        self.bound_before = compiled(rf"(?:\b({before})(?: the)? |(?<![-=])({any_of(_SIGNS)}) ?)\Z")
        self.bound_after = compiled(rf"(?:\+(?! ?\d)|(?: [\w-]+){{0,2}}? ({after})\b(?! than| \d))")
        self.approximate = compiled(rf"(?:\b(?:{any_of(language.ROUGHLY)}) |[~≈约約] ?)\Z")
        self.minus = compiled(rf"\b(?:{any_of(language.MINUS_WORDS)}) \Z")
        self.below_zero = compiled(rf" (?:{any_of(language.BELOW_ZERO)})\b")
        self.qualifier = compiled(rf"[ -]?(?:(?:{any_of(language.UNIT_QUALIFIERS)})[ -])?")
        self.and_a_half = compiled(rf" (?:{any_of(language.AND_A_HALF)})\b")
        self.range = compiled(rf"{_DASH.pattern}| (?:{any_of(language.RANGE_WORDS)}) ")
        self.between = compiled(rf"\b(?:{any_of(language.BETWEEN)}) \Z")
        self.joiner = compiled(rf",? ?(?:(?:{any_of(language.COORDINATORS)}) )?")
        self.article = compiled(rf"\b(?:{any_of(language.INDEFINITE_ARTICLES)})(?= \w)")
        per = any_of(language.RATE_WORDS | language.INDEFINITE_ARTICLES)
        self.per = compiled(rf"(?:(?: [^\W\d]+){{0,2}}? (?P<word>{per}) | ?/ ?)(?=[^\W\d])")
        # What follows "per" in a rate for a batch, as in "per thousand gallons" or "per 100 g".
        self.batch = compiled(
            rf"(?: [^\W\d]+){{0,2}}? (?:{any_of(language.RATE_WORDS)}) "
            rf"((?:1 )?(?:{any_of(language.BATCH_WORDS)})|1(?:,?0)+|1[kM])\b ?"
        )
        self.rate = compiled(
            rf"\b(?P<adverb>{any_of(language.RATE_ADVERBS)})\b"
            rf"|(?:\b(?:{any_of(language.RATE_WORDS)}) |/ ?)(?=[^\W\d])"
        )


@cache
def _patterns(language: Language) -> _Patterns:
    return _Patterns(language)


def _precision(written: str, amount: float) -> float:
    digits = re.sub(r"\D", "", written).lstrip("0")
    if not amount or (not digits and abs(amount) < 1000):
        return 1 if float(amount).is_integer() else 0.01
    digits = digits or f"{abs(amount):.0f}".rstrip("0")
    return float(10.0 ** (math.floor(math.log10(abs(amount)) + 1e-12) - len(digits) + 1))


class _Parser:
    def __init__(self, text: str, language: Language) -> None:
        self._text, self._language, self._around = text, language, _patterns(language)

    @property
    def _units(self) -> UnitNames:
        return unit_names(self._language.code)

    def _before(self, pattern: re.Pattern[str], at: int) -> re.Match[str] | None:
        return pattern.search(self._text, max(at - _REACH, 0), at)

    def _spanning(self, value: Value, start: int, end: int) -> Value:
        return replace(value, start=start, end=end, text=self._text[start:end])

    def values(self) -> list[Value]:
        found = calendar_of(self._language.code).find(self._text)
        letters = list(self._text)
        for value in found:
            letters[value.start : value.end] = "\0" * len(value.text)
        done, rates = 0, list(self._rates())
        for number in self._numbers("".join(letters)):
            is_taken = number.start < done or any(r.start <= number.start < r.end for r in rates)
            if not is_taken and (amount := self._amount(number)):
                amount, own = self._with_rates(amount)
                found.append(amount)
                # The "/h" of "km/h" is a part of the unit.
                rates = [r for r in rates if not amount.start < r.start < amount.end] + own
                done = amount.end
        found = self._with_ranges(self._with_compounds(sorted(found, key=lambda own: own.start)))
        return sorted([*map(self._with_bound, found), *rates], key=lambda own: own.start)

    def _numbers(self, text: str) -> list[Number]:
        if not self._language.has_grammar:
            return list(numerals_of(self._language.code).find(text))
        found = list(english_numbers.find(text))
        starts = {number.start for number in found}
        # An article is a number before a unit, as in "an hour".
        articles = (
            own for own in self._around.article.finditer(text) if own.end() + 1 not in starts
        )
        return sorted([*found, *(Number(*own.span(), 1) for own in articles)])

    def _amount(self, number: Number) -> Value | None:
        text, (start, end, amount) = self._text, number
        written = text[start:end]
        if amount is None:
            parts = tuple(int(part[:18]) for part in re.findall(r"\d+", written))
            return Value(start, end, written, ValueKind.LABEL, readings=(parts,))
        value = self._with_unit(start, end, amount)
        is_article = written.lower() in self._language.INDEFINITE_ARTICLES
        if is_article and (
            not value.units
            or value.text.lower() in English.NOT_DURATIONS
            or not value.text[-1].isalpha()
        ):
            return None
        is_word = not any(map(str.isdigit, written))
        is_loose = is_word and (
            (amount == 1 and (is_article or not value.units))
            or written.lower() in (*English.ORDINALS, "half", "twice")
        )
        if half := value.units and self._around.and_a_half.match(text, value.end):
            value = replace(value, amount=value.amount + 0.5, precision=0.1)
            value, is_loose = self._spanning(value, value.start, half.end()), False
        minus, below = (
            self._before(self._around.minus, value.start),
            self._around.below_zero.match(text, value.end),
        )
        if below or (minus and not self._before(re.compile(r"\d\S* (?:\w+ ){1,3}\Z"), value.start)):
            start = minus.start() if minus else value.start
            value = self._spanning(value, start, below.end() if below else value.end)
            value = replace(value, amount=-abs(value.amount))
        nouns = [] if value.units else list(self._nouns(value.end))
        if written.lower() in self._language.REPETITIONS:
            nouns = [singular(English.TIMES)]
        is_rough = bool(self._before(self._around.approximate, value.start))
        return replace(value, nouns=tuple(nouns), approximate=is_rough, loose=is_loose)

    def _nouns(self, at: int) -> Iterator[str]:
        for _ in range(3):
            word = _WORD.match(self._text, at)
            if not word or word[1].lower() in self._language.FUNCTION_WORDS:
                return
            yield singular(word[1])
            at = word.end()

    def _with_unit(self, start: int, end: int, amount: float) -> Value:
        text, precision = self._text, _precision(self._text[start:end], amount)
        has_space = text[start - 1 : start] in (" ", "\u00a0")
        sign = self._units.before(text, start - has_space)
        if sign and has_space and re.search(r"\d\s?\Z", text[max(sign[0] - 2, 0) : sign[0]]):
            sign = None  # It belongs to the number before it.
        units, factor = (sign[1].units if sign else frozenset[Unit]()), 1.0
        if sign:
            start = sign[0]
            if scale := english_numbers.SCALE_LETTER.match(text, end):
                factor, end = English.MULTIPLIERS[scale[1].lower()], scale.end()
            if re.search(r"(?<![^\s(])[-−]\Z", text[max(start - 2, 0) : start]):
                factor, start = -factor, start - 1
        gap = self._around.qualifier.match(text, end + (text[end : end + 1] in "\u00a0\u202f"))
        at = gap.end() if gap else end
        if amount < 1 and (whole := english_numbers.OF_ONE.match(text, at)):
            at = whole.end()
        named, attached = self._units.after(text, at), _ATTACHED.match(text, end)
        if attached and attached[0] in English.ATTACHED_UNITS and not sign:
            meant = (self._units.named(own) for own in English.ATTACHED_UNITS[attached[0]].split())
            units, end = frozenset(u for own in meant if own for u in own.units), attached.end()
            factor = 0.01 if attached[0] == "p" else 1
        elif named and (not sign or units & named[1].units):
            end, units = named[0], units & named[1].units if sign else named[1].units
            factor *= named[1].factor
        scaled = amount * factor, precision * abs(factor)
        return Value(start, end, text[start:end], ValueKind.AMOUNT, *scaled, units)

    def _period(self, start: int, at: int) -> Value | None:
        """The rate whose unit of time stands at this place."""
        named = self._units.after(self._text, at)
        units = frozenset(u for u in named[1].units if u.measure == DURATION) if named else None
        if not (named and units):
            return None
        return Value(start, named[0], self._text[start : named[0]], ValueKind.RATE, units=units)

    def _rates(self) -> Iterator[Value]:
        for found in self._around.rate.finditer(self._text):
            if found["adverb"]:
                unit = Unit(DURATION, self._language.RATE_ADVERBS[found[0].lower()])
                yield Value(*found.span(), found[0], ValueKind.RATE, units=frozenset({unit}))
            elif rate := self._period(*found.span()):
                yield rate

    def _with_rates(self, value: Value) -> tuple[Value, list[Value]]:
        """The value with what it is "per". After an amount, "a day" is a rate too."""
        at, per, rates = value.end, list[frozenset[Unit] | str](), list[Value]()
        if batch := self._around.batch.match(self._text, at):
            count = batch[1] if batch[1][0].isdigit() else f"1 {batch[1]}"
            named, noun = self._units.after(self._text, batch.end()), self._nouns(batch.end() - 1)
            per.append(named[1].units if named else [*noun, ""][0])
            value = replace(value, batch=self._numbers(count)[0].amount or 1)
            at = named[0] if named else batch.end(1)
        while found := self._around.per.match(self._text, at):
            named, noun = self._units.after(self._text, found.end()), self._nouns(found.end() - 1)
            if (found["word"] or "").lower() in self._language.INDEFINITE_ARTICLES:
                skipped = self._text[at : found.start("word")].lower().split()
                is_joined = not self._language.FUNCTION_WORDS.isdisjoint(skipped)
                rate = self._period(found.start("word"), found.end())
                is_word = value.loose and value.text.lower() not in self._language.REPETITIONS
                if is_joined or is_word or not (rate or MONEY in value.measures):
                    break
                rates += [rate] if rate else []
            word = re.compile(r"\w+").match(self._text, found.end())
            per.append(named[1].units if named else [*noun, singular(word[0] if word else "")][0])
            at = named[0] if named else word.end() if word else found.end()
        return replace(value, per=tuple(per)) if per else value, rates

    def _with_compounds(self, values: Sequence[Value]) -> list[Value]:
        """ "2 hours 30 minutes" and "5 ft 3 in" are one value each."""
        found: list[Value] = []
        for value in values:
            last = found[-1] if found else None
            if last and self._around.joiner.fullmatch(self._text, last.end, value.start):
                is_next = last.measures & value.measures and not last.units & value.units
                parts = (
                    [part for part in value.in_units_of(last) if 0 < part < 1] if is_next else []
                )
                if parts and float(last.amount).is_integer() and "," not in self._text[last.end]:
                    whole = last.in_units_of(value)[0] + value.amount
                    found[-1] = self._spanning(replace(value, amount=whole), last.start, value.end)
                    continue
            found.append(value)
        return found

    def _with_ranges(self, values: list[Value]) -> list[Value]:
        """In "$2 to 3 million", each end takes the unit and the scale that it lacks."""
        for at in range(len(values) - 1):
            low, high = values[at : at + 2]
            gap = low.end, high.start
            is_range = self._around.range.fullmatch(self._text, *gap) or (
                self._before(self._around.between, low.start)
                and self._around.joiner.fullmatch(self._text, *gap)
            )
            if not is_range or low.kind is not high.kind or low.loose or high.loose:
                continue
            if low.kind is ValueKind.AMOUNT:
                digits = re.fullmatch(r"\D*?([\d.]+) ?[^\W\d]+.*", high.text)
                if digits and low.text[-1].isdigit() and digits[1].count(".") < 2:
                    scale = high.amount / (float(digits[1].strip(".") or 1) or 1)
                    if scale >= 1000 and low.amount < 1000:
                        low = replace(
                            low, amount=low.amount * scale, precision=low.precision * scale
                        )
                low = replace(low, units=low.units or high.units, nouns=high.nouns, per=high.per)
                high = replace(high, units=high.units or low.units)
                if low.units == high.units and low.amount >= high.amount:  # A fall, or a score.
                    values[at : at + 2] = low, high
                    continue
            phrase = self._text[low.start : high.end]
            values[at] = replace(low, bound=Bound.AT_LEAST, phrase=phrase, in_range=True)
            values[at + 1] = replace(high, bound=Bound.AT_MOST, phrase=phrase, in_range=True)
        return values

    def _with_bound(self, value: Value) -> Value:
        if value.in_range:
            return value
        language, start, end = self._language, value.start, value.end
        if found := self._before(self._around.bound_before, start):
            sign = language.BOUNDS_BEFORE[found[1].lower()] if found[1] else _SIGNS[found[2]]
            start = found.start()
        elif found := self._around.bound_after.match(self._text, end):
            sign, end = language.BOUNDS_AFTER[found[1].lower()] if found[1] else "≥", found.end()
        else:
            return value
        return replace(value, bound=Bound(sign), phrase=self._text[start:end])


@lru_cache(maxsize=4096)
def find_values(text: str, language: Language) -> tuple[Value, ...]:
    """The values of a plain text, in order."""
    return tuple(_Parser(text, language).values())
