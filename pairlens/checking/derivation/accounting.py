"""Every value of an answer is stated by the sources, given by the user, or calculated."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from pairlens.checking.derivation.given import Claim, Derivation, Method, Outcome, Sources, Stated
from pairlens.checking.derivation.operands import operands_of
from pairlens.checking.derivation.sums import Calculation, Candidates
from pairlens.text.values.dates import weekday_name
from pairlens.text.values.units import DURATION, TEMPERATURE
from pairlens.text.values.value import Bound, Value, ValueKind, meets, on_one_scale, states

# Up to this, a bare number often counts things that the sources only list: "three options".
_SMALL_COUNT = 12
# Of an answer's values, so many are calculated. An answer with more does not rest on its sources.
_MOST_CALCULATED = 8
# The least chance of a calculation that accounts for a value; the same if the sources also state
# the value in some other place; and that of a calculation which corrects a claim.
_POSSIBLE, _LIKELY, _SUGGESTED = 0.012, 0.3, 0.5


class _Unstated(NamedTuple):
    """A value that the evidence of its `claim` lacks. The sources may have it `elsewhere`."""

    claim: int
    value: Value
    elsewhere: Stated | None


def _needs_account(value: Value, claim: Claim) -> bool:
    """Not the "one" of "no one", nor the number of a step or of a source."""
    before = re.findall(r"\w+", claim.words[: value.start].lower())[-3:]
    is_pointer = not value.units and any(
        word.removesuffix("s") in claim.language.POINTER_WORDS for word in before
    )
    is_pointer |= not claim.language.SIZE_WORDS.isdisjoint(value.nouns[:1])
    is_in_code = any(value.text in code for code in re.findall(r"`[^`]*`|\S+://\S+", claim.written))
    is_word = value.loose and not (value.units and re.match("one", value.text, re.IGNORECASE))
    return not (is_pointer or is_in_code or is_word or value.kind is ValueKind.RATE)


def _is_count(value: Value) -> bool:
    is_word = not any(map(str.isdigit, value.text))
    is_frequency = DURATION in value.measures and bool(value.per)  # "Seven days a week".
    is_bare = value.kind is ValueKind.AMOUNT and (is_frequency or not value.units)
    return is_bare and (value.amount <= _SMALL_COUNT) and (is_word or value.amount.is_integer())


def _weekday_of(value: Value) -> int | None:
    year, month, day = value.readings[0] if value.kind is ValueKind.DATE else (None, None, None)
    with suppress(ValueError):
        if year and month and day and len(value.readings) == 1:
            return date(year, month, day).weekday()
    return None


def _is_given_by(source: Value, value: Value, claim: Claim) -> bool:
    if states(source, value):
        return True
    if value.kind is not ValueKind.AMOUNT or source.kind is not ValueKind.AMOUNT:
        return False
    # "Over 4,000" is given by 4,250.
    if value.bound and not (value.in_range or source.bound) and meets(source, value):
        exact, written = on_one_scale(source, value) or (0, 0)
        if abs(exact - written) <= 0.15 * abs(written) and bool(source.units) == bool(value.units):
            return True
    # A loss of 310 is a profit of -310.
    words = {*re.findall(r"\w+", claim.words.lower())}
    has_sign = TEMPERATURE in value.measures | source.measures or (
        source.amount < 0
        and words & claim.language.GAIN_WORDS
        and not words & claim.language.LOSS_WORDS
    )
    return not has_sign and states(replace(source, amount=-source.amount), value)


def _is_other_unit(given: Value, value: Value) -> bool:
    """18 mph for 18 km/h is no calculation, whatever a search may find."""
    return given.amount == value.amount and bool(given.measures & value.measures - {DURATION})


class Accountant:
    """Accounts for the values of one text's claims, but for those that are already `settled`."""

    def __init__(
        self,
        claims: Sequence[Claim],
        sources: Sources,
        settled: Sequence[Collection[str]],
        explain: Callable[[Candidates], tuple[Calculation | None, Calculation | None]],
    ) -> None:
        self._claims, self._sources, self._explain = claims, sources, explain
        self._known: list[tuple[Claim, Value]] = []
        self.derivations: list[list[Derivation]] = [[] for _ in claims]
        waiting: list[_Unstated] = []
        for number, claim in enumerate(claims):
            for value in claim.values:
                if value.text in settled[number]:
                    self._known.append((claim, value))
                elif _needs_account(value, claim):
                    waiting += self._looked_up(number, value)
        for own in waiting[_MOST_CALCULATED:]:
            self._give_up(own, None)
        # A value may be calculated from one that comes later, so those that fail get a second turn.
        waiting = waiting[:_MOST_CALCULATED]
        failed = [
            (own, len(self._known), *missed) for own in waiting if (missed := self._calculate(own))
        ]
        for own, count, likelier in failed:
            if missed := self._calculate(own) if len(self._known) > count else (likelier,):
                self._give_up(own, *missed)

    def _add(self, number: int, value: Value, derivation: Derivation) -> None:
        self.derivations[number].append(derivation._replace(about=(value.text,)))
        if derivation.outcome is Outcome.AGREES:
            self._known.append((self._claims[number], value))

    def _looked_up(self, number: int, value: Value) -> Iterator[_Unstated]:
        """Nothing if the question or the evidence gives it. Else it, with where else it stands."""
        claim = self._claims[number]
        if value.kind is ValueKind.WEEKDAY and (weekday := self._weekday(value, claim)):
            self._add(number, value, weekday)
            return
        stating = [own for own in self._sources.stated if _is_given_by(own.value, value, claim)]
        if len(stating) > 1:
            overlaps = self._sources.overlaps(f"{claim.question} {claim.lead_in} {claim.words}")
            stating.sort(
                key=lambda own: (
                    own.statement not in claim.evidence,
                    bool(own.value.units) != bool(value.units),
                    -overlaps[own.statement],
                )
            )
        asked = next((own for own in claim.asked if _is_given_by(own, value, claim)), None)
        if stating and stating[0].statement in claim.evidence:
            self._add(number, value, _restatement(value, stating[0].value, stating[0].statement))
        elif asked:
            self._add(number, value, _restatement(value, asked, None))
        else:
            if stating:
                self._known.append((claim, value))
            yield _Unstated(number, value, stating[0] if stating else None)

    def _weekday(self, value: Value, claim: Claim) -> Derivation | None:
        """A weekday beside a date must be that date's. One in a range of days is stated."""
        day = value.readings[0][0]
        for own in claim.values:
            if (
                own.kind is ValueKind.DATE
                and min(abs(own.start - value.end), abs(value.start - own.end)) <= 6
            ):
                fuller = (s.value for s in self._sources.stated if states(s.value, own))
                weekdays = map(_weekday_of, (own, *fuller))
                if (true := next((n for n in weekdays if n is not None), None)) is not None:
                    said = f"{own.text} is a {weekday_name(true)}"
                    outcome = Outcome.AGREES if true == day else Outcome.REFUTES
                    return Derivation(Method.ARITHMETIC, outcome, said, f"{said}.")
        stated = self._sources.stated
        if value.in_range or any(states(own.value, value) for own in stated):
            return None
        for (own, at), (following, _) in zip(stated, [*stated[1:], *stated[:1]], strict=True):
            if _weekday_of(own) == day and at in claim.evidence:
                said = f"{own.text} is a {value.text}"
                return Derivation(Method.ARITHMETIC, Outcome.AGREES, said, f"{said}.", uses=(at,))
            is_range = own.bound is Bound.AT_LEAST and own.in_range
            if own.kind is following.kind is ValueKind.WEEKDAY and (
                is_range or not claim.language.has_grammar
            ):
                first, last = (end.readings[0][0] or 0 for end in (own, following))
                if ((day or 0) - first) % 7 <= (last - first) % 7 and own is not following:
                    said = f"{value.text} is within {own.phrase or f'{own.text}–{following.text}'}"
                    return Derivation(Method.VALUE, Outcome.AGREES, said, f"{said}.", uses=(at,))
        return None

    def _calculate(self, unstated: _Unstated) -> tuple[Calculation | None] | None:
        """None if it is accounted for. Else the calculation that the claim may have meant."""
        number, value, elsewhere = unstated
        claim = self._claims[number]
        operands = operands_of(
            claim, [own for own in self._known if own[1] is not value], self._sources
        )
        operands = [own for own in operands if not (elsewhere and states(own.value, value))]
        if not elsewhere and any(_is_other_unit(own.value, value) for own in operands):
            return (None,)
        steps = 2 if elsewhere or _is_count(value) else 3
        found, likelier = self._explain(Candidates(value, claim, operands, steps))
        answer = " ".join(own.words for own in self._claims)
        if likelier and (likelier.chance < _SUGGESTED or likelier.result in answer):
            likelier = None
        if not found or found.chance < (_LIKELY if elsewhere else _POSSIBLE):
            return (likelier,)
        self._add(number, value, _calculated(found, Outcome.AGREES))
        if likelier:
            self._add(number, value, _calculated(likelier, Outcome.DOUBTS))
        return None

    def _is_read_off_dates(self, value: Value) -> bool:
        """As "the 1940s" and "over 20 years" may be, which no calculation gives exactly."""
        stated = [own.value for own in self._sources.stated]
        if not any(own.is_year or own.kind is ValueKind.DATE for own in stated):
            return False
        units = {unit.name for unit in value.units}
        is_rough = value.bound or value.approximate
        is_span = (
            "year" in units and is_rough and not any(own.units & value.units for own in stated)
        )
        return bool(
            is_span or units & {"decade", "century"} or re.fullmatch(r"\d{3}0s", value.text)
        )

    def _give_up(self, unstated: _Unstated, likelier: Calculation | None) -> None:
        number, value, elsewhere = unstated
        if elsewhere:
            self._add(number, value, _restatement(value, *elsewhere))
            return
        # Sources have many words for counts, days and months that are no values: "daily", "Q3".
        is_word = not any(map(str.isdigit, value.text)) and value.kind is not ValueKind.AMOUNT
        is_word &= self._claims[number].language.has_grammar
        if _is_count(value) or is_word or self._is_read_off_dates(value):
            self._add(number, value, Derivation(Method.VALUE, Outcome.DOUBTS))
        elif likelier:
            self._add(number, value, _calculated(likelier, Outcome.REFUTES))
        else:
            self._add(number, value, Derivation(Method.VALUE, Outcome.REFUTES))


def _calculated(calculation: Calculation, outcome: Outcome) -> Derivation:
    said = f"{calculation.expression} = {calculation.result}."
    return Derivation(
        Method.ARITHMETIC,
        outcome,
        calculation.shown,
        said,
        (),
        calculation.uses,
        calculation.chance,
    )


def _restatement(value: Value, given: Value, statement: int | None) -> Derivation:
    """With the conversion, if the two are written with other digits."""
    uses = () if statement is None else (statement,)
    ours, theirs = (
        [*map(int, re.findall(r"\d{1,18}", own.text.replace(",", "")))] for own in (value, given)
    )
    is_same = ({*ours} <= {*theirs} and ours) or value.text.casefold() in given.text.casefold()
    if given.amount < 0 < value.amount:
        said = f"{given.text} is negative: a loss or a fall of {value.text}."
        return Derivation(Method.VALUE, Outcome.AGREES, "", said, uses=uses)
    if is_same and given.implied_scale == 1:
        return Derivation(Method.VALUE, Outcome.AGREES, uses=uses)
    source = given.text
    if given.kind is ValueKind.AMOUNT and given.implied_scale > 1:
        source += f" × {given.implied_scale:,.0f}"
    is_spelling = (
        value.kind is ValueKind.AMOUNT and value.amount == given.amount and not (ours and theirs)
    )
    sign = "=" if math.isclose(*(on_one_scale(given, value) or (0, 0))) else "≈"
    is_share = bool(given.units) != bool(value.units)  # As 0.25 for 25%, or 1250 cents.
    shown = "" if is_spelling else f"{value.text} {'=' if is_share else sign} {source}"
    return Derivation(
        Method.VALUE, Outcome.AGREES, shown, f"{given.text} is {value.text}.", uses=uses
    )
