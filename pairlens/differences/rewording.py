"""A paraphrase with the same content words: a passive, a reordered list, `5` for `five`."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence

from pairlens.differences.difference import Difference
from pairlens.differences.roles import roles
from pairlens.differences.sides import Side
from pairlens.differences.swap import shared_terms
from pairlens.text.tagger import Tag


def _emphasis_words(side: Side) -> set[int]:
    """The words that "not only this but also that" adds to "this and that"."""
    for at, key in enumerate(side.keys):
        if key == "not" and side.key(at + 1) in ("only", "just") and "but" in side.keys[at:]:
            return {at, at + 1, *(n for n, later in enumerate(side.keys) if later == "also")}
    return set()


def _compared_words(side: Side, names: list[str], agreed: set[int]) -> list[str]:
    # "No seats" is "not any seats".
    fillers = side.language.FILLERS | {"any"} if "not" in side.keys else side.language.FILLERS
    plain = {"no": "not", "but": "and"} if _emphasis_words(side) else {"no": "not"}
    return [
        plain.get(name, name)
        for at, (form, name) in enumerate(zip(side.forms, names, strict=True))
        if not (form.mark or form.key in fillers or at in agreed)
    ]


def _without_emoji(names: list[str]) -> list[str]:
    return [name for name in names if unicodedata.category(name[0]) != "So"]


def _is_same_verb(side: Side, at: int) -> bool:
    """Whether it is linked to another form of one verb, which its key may hide: "bit", "bitten"."""
    there, other = side.partner[at], side.other
    if there < 0 or Tag.PARTICIPLE not in (side.tags[at], other.tags[there]):
        return False
    return not {*side.forms[at].bases}.isdisjoint(other.forms[there].bases)


def is_reworded(side: Side, agreed: Sequence[Difference], has_converse: bool) -> bool:
    """Whether the same words stand in the same order or the same roles, or around a converse."""
    other = side.other
    ignored = (
        {n for f in agreed for n in f.a} | _emphasis_words(side),
        {n for f in agreed for n in f.b} | _emphasis_words(other),
    )
    for one, own in zip((side, other), ignored, strict=True):
        changed = (n for n in one.changed_set - own if not _is_same_verb(one, n))
        if any(one.forms[n].content and one.keys[n].isalnum() for n in changed):
            return False
    names = shared_terms(side)
    a, b = _compared_words(side, names[0], ignored[0]), _compared_words(other, names[1], ignored[1])
    if _without_emoji(a) == a or _without_emoji(b) == b:
        a, b = _without_emoji(a), _without_emoji(b)
    if a == b:
        return bool(a or agreed)
    markers = side.language.ROLE_MARKERS | {"from"} if has_converse else side.language.ROLE_MARKERS
    if sorted(n for n in a if n not in markers) != sorted(n for n in b if n not in markers):
        return False
    if has_converse:
        return True
    word_roles = [
        {(own[at], role) for at, role in roles(one, own) if at not in skipped}
        for one, own, skipped in zip((side, other), names, ignored, strict=True)
    ]
    return word_roles[0] == word_roles[1]
