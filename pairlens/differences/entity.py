"""A name, place or date that the other side replaces with another."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher

from pairlens.differences.difference import Difference, Kind
from pairlens.differences.sides import AKIN, Side
from pairlens.text.wordnet import Relation


def _abbreviates(side: Side, at: int, there: int) -> bool:
    short, other = side.forms[at].normal.replace(".", ""), side.other
    if not short.isalpha():
        return False
    initials = "".join(other.forms[n].normal[0] for n in other.names[there])
    if 1 < len(short) <= 5 and len(initials) > 1 and short.startswith(initials[: len(short)]):
        return True
    if len(short) == 1 and side.key(at + 1) == "." and side.key(at + 2):
        return other.forms[there].normal.startswith(short)
    if len(short) > 1 and side.forms[at].text.isupper() and short in initials:
        return True
    known = side.forms[at].name and bool(side.forms[at].bases) and len(short) > 4
    return len(short) > 2 and not known and other.forms[there].normal.startswith(short)


def _is_alias(side: Side, at: int, there: int) -> bool:
    a, b = side.forms[at], side.other.forms[there]
    if set(a.text + b.text) <= set("IVX"):
        return False
    if side.related(at, there, AKIN | Relation.NARROWER | Relation.BROADER):
        return not {a.key, b.key} <= side.language.DAYS_AND_SEASONS.union(side.language.MONTHS)
    if _abbreviates(side, at, there) or _abbreviates(side.other, there, at):
        return True
    spelt = a.key.isalpha() and b.key.isalpha() and not (a.bases and b.bases)
    return spelt and min(len(a.key), len(b.key)) > 4 and _alike(a.key, b.key)


def _alike(a: str, b: str) -> bool:
    return SequenceMatcher(None, a, b).ratio() >= 0.8


def _is_common(side: Side, at: int) -> bool:
    """An ordinary word, whose capital may only be that of a sentence's opening."""
    form = side.forms[at]
    return (
        bool(form.bases)
        and not form.name
        and at == side.sentences[at].start
        and form.key not in side.language.DAYS_AND_SEASONS
    )


def _kind(side: Side, at: int) -> str:
    """Only names of one kind conflict: "yesterday" may well be Wednesday, and is no place."""
    key = side.keys[at]
    if key in side.language.RELATIVE_DAYS:
        return "near day"
    return (
        "time" if key in side.language.DAYS_AND_SEASONS or key in side.language.MONTHS else "name"
    )


def _is_new_name(side: Side, at: int) -> bool:
    return at in side.names and not (
        side.restated(at) and side.keys[at] not in side.language.DAYS_AND_SEASONS
    )


def entities(side: Side) -> Iterator[Difference]:
    other, done, used = side.other, 0, set[int]()
    for at in side.changed:
        if at < done or not _is_new_name(side, at):
            continue
        for there in side.counterparts(at):
            if there in used or not _is_new_name(other, there):
                continue
            if _is_common(side, at) and _is_common(other, there):
                continue
            if _kind(side, at) != _kind(other, there):
                continue
            ours, theirs = side.names[at], other.names[there]
            changed = ((x, y) for x in ours for y in theirs if side.keys[x] != other.keys[y])
            if not any(_is_alias(side, x, y) for x, y in changed):
                yield Difference(Kind.ENTITY, ours, theirs)
            done = ours.stop
            used.update(theirs)
            break
