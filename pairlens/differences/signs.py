"""A sign that the other side replaces with another: an operator, a plus or minus, an emoji."""

from __future__ import annotations

from collections.abc import Iterator

from pairlens.differences.difference import Difference, Kind, word
from pairlens.differences.sides import Side

# Marks that are signs where the other text has a sign in their place.
_MAYBE_SIGNS = {"-": "−", "--": "−−", "/": "÷", "x": "×", "#": "#", "%": "%", "&": "&"}
_SAME = {"==": "=", "→": ">"}


def _signs(side: Side) -> Iterator[tuple[int, str, bool]]:
    """Each sign's position, its usual spelling, and whether it is surely a sign."""
    maybe_signs = _MAYBE_SIGNS | {**side.language.SIGN_WORDS}
    for at, form in enumerate(side.forms):
        if form.normal in side.language.SIGN_WORDS and not side.key(at - 1)[:1].isalnum():
            continue
        sure = form.content and not form.key[0].isalnum()
        if sure or form.normal in maybe_signs:
            yield at, maybe_signs.get(form.normal) or _SAME.get(form.key, form.key), sure


def _place(side: Side, at: int) -> tuple[str, str]:
    """The nearest words on either side."""
    before, after = (
        next((side.keys[n] for n in near if side.key(n)[:1].isalnum()), "")
        for near in (range(at - 1, at - 4, -1), range(at + 1, at + 4))
    )
    return before, after


def changed_signs(side: Side) -> Iterator[Difference]:
    ours = list(_signs(side))
    theirs = list(_signs(side.other)) if ours else []
    placed = {(sign, *_place(side.other, at)) for at, sign, _ in theirs}
    ours_placed = {(sign, *_place(side, at)) for at, sign, _ in ours}
    free = [t for t in theirs if (t[1], *_place(side.other, t[0])) not in ours_placed][:50]
    for at, sign, sure in ours:
        before, after = _place(side, at)
        if (sign, before, after) in placed:
            continue
        # The same sign is tried first: of several in a row, each has the same neighbours.
        for there, other_sign, other_sure in sorted(free, key=lambda other: other[1] != sign):
            other_before, other_after = _place(side.other, there)
            mirrored = (before, after) == (other_after, other_before) and before != after
            both = (before, after) == (other_before, other_after)
            one = (before and before == other_before) or (after and after == other_after)
            arithmetic = before[-1:].isdigit() and after[:1].isdigit()
            fits = (both and (sure or other_sure or arithmetic)) or (one and sure and other_sure)
            if fits and not mirrored:
                free.remove((there, other_sign, other_sure))
                if sign != other_sign:
                    yield Difference(Kind.CONFLICT, word(at), word(there))
                break
