"""A value that the other side gives another amount, unit or date, and not just another form."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from pairlens.differences.difference import Difference, Kind
from pairlens.differences.sides import Side
from pairlens.text.values.parser import singular
from pairlens.text.values.value import Value, ValueKind, agree, meets, states

# Two values stand in the same place if words this near to them are linked.
_REACH = 2
_MOST_COMPARED = 50


class _Placed(NamedTuple):
    words: range
    value: Value


def _may_have_values(side: Side) -> bool:
    """A quick test, since most sentences have none."""
    return any(f.number or f.key == "1" or f.key in side.language.VALUE_WORDS for f in side.forms)


def _placed(side: Side) -> list[_Placed]:
    """With each article as a loose 1, since "a dog" is not "two dogs".

    English months and weekdays are compared as names.
    """
    found = [
        _Placed(
            range(
                words.start - (side.key(words.start - 1) in side.language.VERSION_NAMES), words.stop
            ),
            value,
        )
        for words, value in side.values.items()
        if not side.language.has_grammar
        or value.kind in (ValueKind.AMOUNT, ValueKind.RATE)
        or any(side.forms[at].number for at in words)
    ]
    taken = {at for own in found for at in own.words}
    for at, form in enumerate(side.forms[:-1]):
        is_article = form.function and form.normal in side.language.INDEFINITE_ARTICLES
        if is_article and taken.isdisjoint((at, at + 1)):
            noun = singular(side.forms[at + 1].normal)
            found.append(
                _Placed(range(at, at + 1), Value(0, 0, "", amount=1, nouns=(noun,), loose=True))
            )
    return sorted(found, key=lambda own: own.words.start)[:_MOST_COMPARED]


def _are_equal(a: Value, b: Value) -> bool:
    """4.2 is not 4 here, though 8,420,000 is "8.4 million"."""
    if a.loose and b.loose and a.nouns[:1] != b.nouns[:1] and not (a.text and b.text):
        return bool(a.units & b.units)
    if a.units & b.units or not (a.units and b.units):
        a, b = (
            replace(v, precision=0) if v.precision <= 1 and not v.approximate else v for v in (a, b)
        )
    return agree(a, b)


def _is_linked(side: Side, a: _Placed, b: _Placed) -> bool:
    return any(side.partner[at] in b.words for at in a.words)


def _respelt(side: Side, a: _Placed, b: _Placed) -> Iterator[Difference]:
    """Equal values in other words, and the "to" and the dash of equal ranges."""
    ours, theirs = (
        one.keys[own.words.start : own.words.stop] for one, own in ((side, a), (side.other, b))
    )
    is_whole = a.value.kind is ValueKind.AMOUNT or states(a.value, b.value) == states(
        b.value, a.value
    )
    adds_unit = bool(a.value.units) != bool(b.value.units) and a.value.amount == b.value.amount
    if ours != theirs and is_whole and not adds_unit:
        yield Difference(Kind.AGREED, a.words, b.words)
    here, there = a.words.start - 1, b.words.start - 1
    are_ends = all(v.in_range and not v.phrase.startswith(v.text) for v in (a.value, b.value))
    if (
        are_ends
        and side.key(here) != side.other.key(there)
        and side.key(here - 1) == side.other.key(there - 1)
    ):
        yield Difference(Kind.AGREED, range(here, here + 1), range(there, there + 1))


def _fit(side: Side, a: _Placed, b: _Placed, are_alone: bool) -> float:
    """Above 0 if the two stand in the same place."""
    x, y = a.value, b.value
    if ValueKind.RATE in (x.kind, y.kind):
        return x.kind is y.kind
    same_measure = bool(x.measures & y.measures)
    after = a.words.stop
    same_noun = bool(x.nouns) and x.nouns[:1] == y.nouns[:1]
    if not side.language.has_grammar and after < len(side.keys):
        same_noun |= side.partner[after] == b.words.stop and x.loose != y.loose
    is_article = [
        own.loose and not any(side.forms[at].number for at in words)
        for side, (words, own) in ((side, a), (side.other, b))
    ]
    if any(is_article):
        return 0.5 * ((same_measure or same_noun) and not (x.is_year or y.is_year))
    around = range(max(a.words.start - _REACH, 0), min(after + _REACH, len(side.keys)))
    beside = range(max(b.words.start - _REACH, 0), b.words.stop + _REACH)
    near = sum(side.partner[at] in beside for at in around)
    is_date = [own.kind is ValueKind.DATE or own.is_year for own in (x, y)]
    if ValueKind.DATE in (x.kind, y.kind) and not all(is_date):
        return 0
    return near + 2 * (same_measure + same_noun + _is_linked(side, a, b)) + are_alone


def _is_within_bound(side: Side, a: _Placed, b: _Placed) -> bool:
    """ "More than 50" does not deny "72". Two bounds are two rules, and so they differ."""
    for one, rule, case in ((side, a, b), (side.other, b, a)):
        start = rule.words.start
        is_denied = not one.language.NEGATORS.isdisjoint(one.keys[one.clauses[start].start : start])
        if not (case.value.bound or rule.value.in_range or is_denied) and meets(
            case.value, rule.value
        ):
            return True
    return False


def numbers(side: Side) -> Iterator[Difference]:
    bare = [one for one in (side, side.other) if not _may_have_values(one)]
    if len(bare) == 2 or not all(map(_placed, bare)):
        return
    ours, theirs = _placed(side), _placed(side.other)
    # Linked equal values go first. If a value is repeated, the changed one then remains.
    for linked in (True, False):
        for a in ours[:]:
            offered = (b for b in theirs if not linked or _is_linked(side, a, b))
            if same := next((b for b in offered if _are_equal(a.value, b.value)), None):
                ours.remove(a)
                theirs.remove(same)
                yield from _respelt(side, a, same)
    are_alone = all(sum(not own.value.loose for own in left) == 1 for left in (ours, theirs))
    fits = [(_fit(side, a, b, are_alone), a, b) for a in ours for b in theirs]
    for fit, a, b in sorted(fits, key=lambda own: -own[0]):
        if fit and a in ours and b in theirs:
            ours.remove(a)
            theirs.remove(b)
            if not _is_within_bound(side, a, b):
                yield Difference(Kind.NUMBER, a.words, b.words)
                if side.language.has_grammar and a.value.kind is b.value.kind is ValueKind.DATE:
                    yield Difference(Kind.ENTITY, a.words, b.words)
