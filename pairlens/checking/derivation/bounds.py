"""The user's case against a rule's bound: 41 days are not "within 30 days"."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import permutations

from pairlens.checking.derivation.given import Claim, Derivation, Method, Outcome, Sources
from pairlens.text.values.parser import find_values
from pairlens.text.values.units import DURATION
from pairlens.text.values.value import Bound, Value, ValueKind, meets, on_one_scale, states

_STATEMENTS, _MOST_COMPARED = 3, 3
# The statements are written in English, for the judge.
_BOUNDS = {
    Bound.BELOW: "under",
    Bound.AT_MOST: "within",
    Bound.AT_LEAST: "at least",
    Bound.ABOVE: "over",
}
_PLAIN_BOUNDS = (
    "within",
    "under",
    "over",
    "up to",
    "at ",
    "more",
    "less",
    "above",
    "below",
    "before",
    "after",
)
_WORDS = {
    ValueKind.AMOUNT: {"<": "less than", "=": "exactly", ">": "more than"},
    ValueKind.DATE: {"<": "before", "=": "on", ">": "after"},
    ValueKind.TIME: {"<": "before", "=": "at", ">": "after"},
}


def _cases(claim: Claim, calculated: Sequence[Value]) -> Iterator[Value]:
    """The user's values, what the answer has worked out, and the days between two dates."""
    yield from (own for own in (*claim.asked, *calculated) if not own.loose or own.units)
    dates = [own for own in claim.asked if own.kind is ValueKind.DATE and own.readings[0][2]]
    for first, last in permutations(dates[:3], 2):
        year = first.readings[0][0] or last.readings[0][0] or 2024
        try:
            start, end = (
                date(y or year, m or 1, d or 1) for y, m, d in (first.readings[0], last.readings[0])
            )
        except ValueError:
            continue
        if start < end:
            yield from find_values(f"{(end - start).days} days", claim.language)


def _is_comparable(case: Value, rule: Value) -> bool:
    if case.kind not in _WORDS or on_one_scale(case, rule) is None:
        return False
    if case.kind is not ValueKind.AMOUNT or (case.units and rule.units):
        return True
    if case.units or rule.units:
        # An age is given with and without its years. A cell may lack its unit.
        is_age = any(unit.name == "year" for unit in case.units | rule.units)
        return (
            is_age and not (case.nouns and not case.units) and max(case.amount, rule.amount) < 120
        )
    if case.is_year or rule.is_year:
        return case.is_year and rule.is_year
    return bool({*case.nouns} & {*rule.nouns}) or not (case.nouns and rule.nouns)


def _comparison(case: Value, rule: Value, beside: Sequence[Value], statement: int) -> Derivation:
    ours, theirs = on_one_scale(case, rule) or (0, 0)
    sign = "=" if abs(ours - theirs) <= 1e-9 * abs(theirs) else "<" if ours < theirs else ">"
    said = f"{case.text} is {_WORDS[case.kind][sign]} {rule.text}"
    if rule.in_range:
        ends = [own for own in beside if own.in_range and own.phrase == rule.phrase]
        is_inside = all(meets(case, end) for end in ends)
        shown = f"{case.text} is {'within' if is_inside else 'outside'} {rule.phrase}"
        return Derivation(Method.BOUND, Outcome.INFORMS, shown, f"{shown}.", uses=(statement,))
    if rule.bound:
        # "A 14-day window" and "a minimum of 25" are no phrases that a value can be.
        phrase = rule.phrase[0].lower() + rule.phrase[1:]
        if not phrase.startswith(_PLAIN_BOUNDS):
            phrase = f"{_BOUNDS[rule.bound]} {rule.text}"
        is_met = meets(case, rule)
        if not (is_met and sign == rule.bound):
            said += f", so it is {'' if is_met else 'not '}{phrase}"
    shown = f"{case.text} {sign} {rule.text}"
    return Derivation(Method.BOUND, Outcome.INFORMS, shown, f"{said}.", uses=(statement,))


def _nearness(case: Value, rule: Value) -> float:
    """Users ask about cases near the limit, and mostly in its unit."""
    ours, theirs = on_one_scale(case, rule) or (0, 0)
    distance = abs(math.log((abs(ours) + 0.1) / (abs(theirs) + 0.1)))
    return (1 if case.units & rule.units or case.units == rule.units else 0.6) / (1 + distance**2)


def compared_with_bounds(
    claim: Claim, sources: Sources, calculated: Sequence[Value]
) -> list[Derivation]:
    """Against the rules that are closest to the claim and its question, the closest first."""
    cases = list(_cases(claim, calculated))
    if not cases:
        return []
    overlaps = sources.overlaps(f"{claim.question} {claim.lead_in} {claim.words} {claim.after}")
    asked, cited = (
        sources.overlaps(claim.question),
        (*claim.values, *find_values(claim.after, claim.language)),
    )
    found: list[tuple[float, Derivation]] = []
    for rule, at in sources.stated:
        is_cited, is_evidence = any(states(rule, own) for own in cited), at in claim.evidence
        may_be_limit = (
            rule.bound
            or is_evidence
            or rule.kind is not ValueKind.AMOUNT
            or DURATION in rule.measures
        )
        for case in cases if is_cited or (may_be_limit and overlaps[at]) else ():
            if _is_comparable(case, rule) and (rule.bound or not states(rule, case)):
                weight = (1 + overlaps[at] + asked[at]) * (
                    1 + bool(rule.bound) + 2 * is_cited + is_evidence
                )
                compared = _comparison(case, rule, sources.values[at], at)
                # The judge reads them all, but only one with a likely limit is worth showing.
                is_limit = rule.bound or (is_cited and case.units and case not in calculated)
                if case.loose or rule.loose or not is_limit:
                    compared = compared._replace(shown="")
                found.append((weight * _nearness(case, rule), compared))
    found.sort(key=lambda own: -own[0])
    best = dict.fromkeys(own for weight, own in found if weight >= found[0][0] / 2.5)
    return list(best)[:_MOST_COMPARED]
