"""The calculation behind a value that nobody states.

A search over all numbers explains almost any wrong one. So boosted trees give each calculation a
probability of being the one that the question asks for, and of the claim's value only its rough
size counts. The probabilities sum to 1, and so only a few results can be likely.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from pairlens.checking.derivation import arithmetic
from pairlens.checking.derivation.arithmetic import COUNT, DATE, TIME, WEEKDAY, YEAR, Step, Term
from pairlens.checking.derivation.given import Claim
from pairlens.checking.derivation.operands import Operand
from pairlens.ragged import Array
from pairlens.records import Folder
from pairlens.text.tokens import plain_words
from pairlens.text.values.dates import month_name, weekday_name
from pairlens.text.values.units import DURATION, MONEY, PERCENT, TEMPERATURE
from pairlens.text.values.value import Value, ValueKind, rounds_to, states
from pairlens.trees import Trees

PART = "calculations.txt"
_MOST_OPERANDS = 8
# A language has so many kinds of cue. The first few are also looked for near each operand.
_CUES, _OPERAND_CUES = 10, 5
# The prior of a value that no calculation gives.
_NO_CALCULATION = 0.03
_COMMON_YEAR = 2025
_MEASURES = (COUNT, MONEY, PERCENT, DURATION, YEAR, DATE, TIME, WEEKDAY)


class Calculation(NamedTuple):
    """`result` is written as the claim writes its value. `chance` is that of this result."""

    result: str
    expression: str
    chance: float
    uses: tuple[int, ...]

    @property
    def shown(self) -> str:
        return f"{self.result} = {self.expression}"


def _cues(text: str, claim: Claim) -> list[bool]:
    words, kinds = {*plain_words(text.lower())}, claim.language.CALCULATION_CUES
    return [bool(kinds) and not words.isdisjoint(kinds[at]) for at in range(_CUES)]


class Candidates:
    """The calculations whose result measures what the `target` does."""

    def __init__(
        self, target: Value, claim: Claim, operands: Sequence[Operand], steps: int
    ) -> None:
        self._target, self._claim, self.steps = target, claim, steps
        values = [target, *(own.value for own in operands)]
        measures = {m for own in values if len(own.measures) == 1 for m in own.measures}
        dated = (own.readings[0][0] for own in values if own.kind is ValueKind.DATE)
        year = next(filter(None, dated), _COMMON_YEAR)
        self._wanted = arithmetic.term_of(target, measures, year) or Term(0, "")
        terms = ((own, arithmetic.term_of(own.value, measures, year)) for own in operands)
        usable = [(own, term) for own, term in terms if term and self._may_help(term)]
        alone = {TIME, DATE} - {
            m for m, n in Counter(t.measure for _, t in usable).items() if n > 1
        }
        priced = [
            (own, term._replace(cost=own.cost + self._misfit(own, term)))
            for own, term in usable
            if term.measure not in alone
            or self._wanted.measure in (term.measure, DURATION, YEAR, COUNT)
        ]
        priced = sorted(priced, key=lambda own: own[1].cost)[:_MOST_OPERANDS]
        self._operands = [own for own, _ in priced]
        self._starts = [term._replace(used=1 << n) for n, (_, term) in enumerate(priced)]
        self._with_units = sum(bool(own.unit) << n for n, own in enumerate(self._starts))
        found = (
            (term, self._result(term))
            for term in arithmetic.calculations(self._starts, steps, self._wanted)
        )
        fitting = [(term, result) for term, result in found if result is not None]
        self.terms = [term for term, _ in fitting]
        self.results = np.array([result for _, result in fitting], float)

    def _misfit(self, operand: Operand, term: Term) -> float:
        """A further cost for a source's value that is unlike the target."""
        wanted = self._wanted
        if operand.is_asked or operand.is_implied or term.measure in (wanted.measure, PERCENT):
            return 0
        is_alike = (
            operand.in_cell and not term.unit and 0.15 < term.amount / (wanted.amount or 1) < 12
        )
        return 0 if is_alike else 0.5 if term.measure in (TIME, DATE, YEAR) else 0.25

    def _may_help(self, term: Term) -> bool:
        wanted = self._wanted.measure
        if term.measure == TEMPERATURE != wanted:
            return False
        if wanted in (DATE, TIME, WEEKDAY):
            return term.measure in (wanted, DURATION, COUNT)
        return bool(wanted) and (
            term.measure not in (WEEKDAY, YEAR, DATE) or wanted in (DURATION, YEAR, COUNT)
        )

    def _result(self, term: Term) -> float | None:
        """In the target's unit, if it measures the same."""
        wanted = self._wanted
        if term.measure == wanted.measure:
            return term.amount_in(wanted.unit)
        if {term.measure, wanted.measure} & {PERCENT, DATE, TIME, WEEKDAY}:
            return None
        # A table's cells may have no unit, and an answer may leave it out.
        is_bare = term.measure == COUNT and not term.used & self._with_units
        is_left_out = wanted.measure in (COUNT, YEAR) and not (
            term.measure == MONEY and self._target.nouns
        )
        return term.amount if is_bare or is_left_out else None

    def give_target(self) -> Array:
        """Whether each calculation gives the claim's value."""
        target, amount = self._target, abs(self._wanted.amount)
        if target.kind is ValueKind.TIME:
            return np.isin(self.results, [60 * (h or 0) + (m or 0) for h, m in target.readings])
        if target.kind is ValueKind.DATE:
            days = (date.fromordinal(int(own)).timetuple()[:3] for own in self.results)
            return np.array(
                [states(replace(target, readings=(day,)), target) for day in days], bool
            )
        found = np.isclose(self.results, amount, rtol=1e-9)
        if target.kind is ValueKind.AMOUNT and not target.is_year:
            # Nobody rounds 143 to 140, or $77.50 to $78, without saying so.
            positive = replace(target, amount=amount)
            is_rounded = (
                target.approximate or target.precision > 1 or self._wanted.measure == PERCENT
            )
            is_endless = ~np.isclose(self.results, self.results.round(2), rtol=1e-9)
            is_near = np.abs(self.results - amount) <= 0.3 * amount
            for at in np.flatnonzero(is_near & (is_endless | is_rounded)):
                found[at] |= rounds_to(self.results[at], positive)
        return found

    def nearness(self) -> Array:
        """From 0 to 1. Even a wrong value is mostly of about the right size."""
        if self._wanted.measure in (DATE, TIME, WEEKDAY, YEAR):
            return np.ones(len(self.results))
        ratio = np.log((np.abs(self.results) + 1e-9) / (abs(self._wanted.amount) + 1e-9))
        return np.asarray(1 / (1 + (ratio / 0.5) ** 4))

    def features(self) -> Array:
        """A row for each calculation. Of the claim's value they know only what it measures."""
        claim, target, terms = self._claim, self._target, self.terms
        bits = 1 << np.arange(len(self._operands))
        used, subtracted, divisors, multiplied = (
            (np.array([getattr(term, name) for term in terms])[:, None] & bits > 0).astype(float)
            for name in ("used", "subtracted", "divisors", "multiplied")
        )
        traits = np.array(
            [
                [
                    own.is_asked,
                    own.in_claim,
                    own.in_answer,
                    own.is_implied,
                    own.statement is not None and not (own.is_asked or own.in_answer),
                    own.in_answer and own.statement is None and not own.is_asked,
                    bool(own.value.bound),
                    bool(term.per),
                    term.measure == self._wanted.measure,
                    term.measure == COUNT,
                    term.measure == PERCENT,
                    own.relevance * bool(own.shared),
                    own.is_asked and bool(term.unit),
                    own.is_asked
                    and not own.in_name
                    and term.measure in (COUNT, self._wanted.measure),
                    own.in_answer and term.measure == self._wanted.measure,
                    own.in_name,
                    own.value.loose,
                    *_cues(own.near, claim)[:_OPERAND_CUES],
                ]
                for own, term in zip(self._operands, self._starts, strict=True)
            ],
            float,
        )
        costs = np.array([own.cost for own in self._starts])
        places = np.array(
            [-1 if own.statement is None else own.statement for own in self._operands]
        )
        together = (places[:, None] == places) & (places >= 0) & ~np.eye(len(bits), dtype=bool)
        order = np.array(
            [
                own.value.start + 1000 * max(place, 0)
                for own, place in zip(self._operands, places, strict=True)
            ]
        )
        steps = np.zeros((len(terms), len(Step) + 1))
        for at, term in enumerate(terms):
            for step in term.steps:
                steps[at, step] += 1
        results, count = np.abs(self.results) + 1e-9, used.sum(axis=1)
        alike = [
            term.amount_in(self._wanted.unit) or 0 if term.measure == self._wanted.measure else 0
            for term in self._starts
        ]
        largest = (used * np.abs(alike)).max(axis=1)
        own = [
            count,
            [term.cost for term in terms],
            [term.steps[-1] for term in terms],
            [term.steps[0] for term in terms],
            [term.measure == self._wanted.measure for term in terms],
            [len(term.per) - len(target.per) for term in terms],
            [term.per == self._wanted.per for term in terms],
            (used * costs).max(axis=1),
            (used * costs).sum(axis=1) / count,
            (used * [own.shared for own in self._operands]).sum(axis=1) / count,
            ((used @ together) * used).sum(axis=1) / count,
            ((used @ together > 0) * (1 - used)).sum(axis=1),
            np.sign((divisors * order).max(axis=1) - ((used - divisors) * order).max(axis=1))
            * divisors.any(axis=1),
            sum(np.isclose(results, results.round(digits), rtol=1e-9) for digits in (-1, 0, 1, 2)),
            np.log(results / np.where(largest > 0, largest, results)),
            np.log(results) * (self._wanted.measure in (PERCENT, COUNT, DURATION)),
        ]
        whole = [
            _MEASURES.index(self._wanted.measure) if self._wanted.measure in _MEASURES else -1,
            target.approximate,
            *_cues(f"{claim.question} {claim.words}", claim),
            *_cues(claim.words[max(target.start - 25, 0) : target.end + 20], claim),
        ]
        added = used - subtracted - divisors * (1 - subtracted)
        by_role = [used @ traits, (1 - used) @ traits, subtracted @ traits, multiplied @ traits]
        by_role += [added @ traits[:, -_OPERAND_CUES:], divisors @ traits[:, -_OPERAND_CUES:]]
        return np.column_stack([*own, steps[:, 1:], *by_role, np.tile(whole, (len(terms), 1))])

    def calculation(self, at: int, chance: float, is_target: bool) -> Calculation:
        term = self.terms[at]
        used = (own.statement for n, own in enumerate(self._operands) if term.used >> n & 1)
        result = self._target.text if is_target else _written(self.results[at], self._target)
        return Calculation(result, term.expression, chance, tuple(n for n in used if n is not None))


class Calculator:
    def __init__(self, folder: Folder) -> None:
        self._trees = Trees(folder / PART)

    def explain(self, candidates: Candidates) -> tuple[Calculation | None, Calculation | None]:
        """The likeliest calculation of the claim's value, and that of any likelier result."""
        if not candidates.terms:
            return None, None
        prior = softmax(self._trees.predict(candidates.features())) * candidates.nearness()
        chances, ours = prior / (prior.sum() + _NO_CALCULATION), candidates.give_target()
        _, result = np.unique(candidates.results.round(6), return_inverse=True)
        totals = np.bincount(result, chances * ~ours)
        found = likelier = None
        if ours.any():
            found = candidates.calculation(
                int(np.argmax(chances * ours)), float(chances @ ours), True
            )
        if totals.max() > chances @ ours:
            at = int(np.argmax(chances * (result == totals.argmax())))
            likelier = candidates.calculation(at, float(totals.max()), False)
        return found, likelier


def _written(amount: float, target: Value) -> str:
    if target.kind is ValueKind.TIME:
        return f"{amount // 60:02.0f}:{amount % 60:02.0f}"
    if target.kind is ValueKind.WEEKDAY:
        return weekday_name(int(amount))
    if target.kind is ValueKind.DATE:
        day = date.fromordinal(int(amount))
        year = f" {day.year}" if target.readings[0][0] else ""
        return f"{day.day} {month_name(day.month)}{year}"
    return written_like(amount, target)


def written_like(amount: float, example: Value) -> str:
    """An amount in the example's unit and scale, as "$8.4 million" for "$7 million"."""
    digits = list(re.finditer(r"\d+(?:,\d{3})*(?:\.\d+)?", example.text))
    if len(digits) != 1 or not (count := float(digits[0][0].replace(",", ""))):
        return f"{amount:,.6g} {min(example.units).name if example.units else ''}".strip()
    scaled = amount * count / abs(example.amount)
    written = f"{scaled:.2f}" if example.is_year else f"{scaled:,.2f}"
    is_price = MONEY in example.measures and count == abs(example.amount)
    written = written.removesuffix(".00") if is_price else written.rstrip("0").rstrip(".")
    return example.text[: digits[0].start()] + written + example.text[digits[0].end() :]
