"""The `number` flag in any language: a quantity that the other side gives another value or unit."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pairlens.alignment.phrases import AlignedWords
from pairlens.flags.sides import AGREED, Finding
from pairlens.text.lexicon import Form
from pairlens.text.numerals import Unit, numerals_of

# Longer texts with less of both a cosine and linked words are about different things.
_RELATED, _LINKED, _SHORT = 0.45, 0.45, 5
# Two numbers stand in the same place if words this near to them are linked.
_REACH = 2
_MOST_COMPARED = 50
_AFTERNOON = re.compile(r"pm\b|p \. m\b")


class Quantity(NamedTuple):
    """`loose` marks a word for one, which may be an article."""

    at: int
    words: range
    value: float
    unit: Unit | None
    loose: bool
    in_afternoon: bool


def _quantities(forms: Sequence[Form]) -> list[Quantity]:
    found = []
    for at, form in enumerate(forms):
        if form.number or form.key == "1":
            known, words = numerals_of(form.language.code), range(at, at + 1)
            unit = known.unit(forms[at + 1].text) if at + 1 < len(forms) else None
            if at and forms[at - 1].text in "$€£":
                words, unit = range(at - 1, at + 1), known.unit(forms[at - 1].text)
            elif unit:
                words = range(at, at + 2)
            is_late = _AFTERNOON.search(" ".join(own.normal for own in forms[at + 1 : at + 6]))
            value = float(form.key) if re.fullmatch(r"[-+.\de]+", form.key) else hash(form.key)
            found.append(Quantity(at, words, value, unit, not form.number, bool(is_late)))
    return found


def _equal(a: Quantity, b: Quantity) -> bool:
    if a.unit and b.unit:
        tolerance = 1e-12 if a.unit == b.unit else 0.02
        is_equal = math.isclose(a.value * a.unit[1], b.value * b.unit[1], rel_tol=tolerance)
        return is_equal and a.unit[0] == b.unit[0]
    return a.value == b.value or a.value + 12 * a.in_afternoon == b.value + 12 * b.in_afternoon


def _digits(forms: Sequence[Form], own: Sequence[Quantity]) -> str:
    return re.sub(r"\D", "", "".join(forms[quantity.at].normal for quantity in own))


def differing_quantities(
    a: Sequence[Form], b: Sequence[Form], partner: dict[int, int]
) -> Iterator[Finding]:
    """`partner` has the place in `b` of each linked word of `a`."""
    ours, theirs = _quantities(a), _quantities(b)
    # Linked equal numbers go first. If a number is repeated, the changed one then remains.
    for linked in (True, False):
        for own in ours[:]:
            offered = (
                x
                for x in theirs
                if x.at == partner.get(own.at) or not (linked or (x.loose and own.loose))
            )
            if same := next((x for x in offered if _equal(own, x)), None):
                ours.remove(own)
                theirs.remove(same)
                if own.value != same.value:
                    yield Finding(AGREED, own.words, same.words)
    written = [[quantity for quantity in side if not quantity.loose] for side in (ours, theirs)]
    # "15:30" is two numbers, and "15.30" one.
    if (
        len(written[0]) != len(written[1])
        and _digits(a, written[0]) == _digits(b, written[1]) != ""
    ):
        return

    def fit(own: Quantity, other: Quantity) -> float:
        """Above 0 if the two stand in the same place."""
        same_unit = bool(own.unit and other.unit and own.unit[0] == other.unit[0])
        if own.loose or other.loose:
            counts_same = same_unit or partner.get(own.at + 1) == other.at + 1
            is_year = max(own.value, other.value) > 1000
            return 0.5 * (counts_same and not is_year and (same_unit or own.loose != other.loose))
        around = range(own.at - _REACH, own.at + _REACH + 1)
        near = sum(abs(partner[at] - other.at) <= _REACH for at in around if at in partner)
        is_alone = len(written[0]) == len(written[1]) == 1
        return near + 2 * same_unit + 2 * (partner.get(own.at) == other.at) + is_alone

    fits = [(fit(x, y), x, y) for x in ours[:_MOST_COMPARED] for y in theirs[:_MOST_COMPARED]]
    for score, own, other in sorted(fits, key=lambda found: -found[0]):
        if score and own in ours and other in theirs:
            ours.remove(own)
            theirs.remove(other)
            yield Finding("number", own.words, other.words)


def compare_quantities(aligned: AlignedWords) -> Iterator[tuple[int, Finding]]:
    """Each finding with its pair."""
    grid, links = aligned.grid, aligned.links
    sides, counted = (
        (grid.cells.a, grid.cells.b),
        grid.words.each(lambda f: f.number or f.key == "1"),
    )
    has_both = (sides[0].sum(counted[sides[0].values]) > 0) & (
        sides[1].sum(counted[sides[1].values]) > 0
    )
    size = np.maximum(sides[0].lengths, sides[1].lengths)
    linked = np.bincount(links.pair, links.weight, len(size)) / size
    is_related = (size <= _SHORT) | (grid.cosine >= _RELATED) | (linked >= _LINKED)
    here, there = grid.cells.positions(links.pair, links.a, links.b)
    for pair in np.flatnonzero(has_both & is_related).tolist():
        own = slice(*np.searchsorted(links.pair, [pair, pair + 1]))
        partner = dict(zip(here[own].tolist(), there[own].tolist(), strict=True))
        a, b = (
            grid.words.listed[first : first + size]
            for first, size in (
                (side.values[side.offsets[pair]], side.lengths[pair]) for side in sides
            )
        )
        yield from ((pair, finding) for finding in differing_quantities(a, b, partner))
