"""A word that the other side replaces with its opposite."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from pairlens.flags.sides import Finding, Side, word
from pairlens.text.tagger import Tag
from pairlens.text.word_classes import NEGATORS
from pairlens.text.wordnet import Relation

_NEGATING = ("un", "non", "in", "im", "il", "ir", "dis")
_PAIRED = [("over", "under"), ("up", "down"), ("pre", "post"), ("hyper", "hypo"), ("in", "out")]
_PAIRED += [("en", "de"), ("en", "dis"), ("endo", "exo"), ("pro", "anti"), ("max", "min")]
_CONVERSE_VERBS = frozenset(
    "buy sell lend borrow give take send receive win lose beat precede follow lead trail teach "
    "learn import export".split()
)
_NOUNS = (Tag.NOUN, Tag.NAME, Tag.PRONOUN)


@cache
def _listed() -> dict[str, set[str]]:
    opposed: dict[str, set[str]] = {}
    for line in Path(__file__).with_name("opposites.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            left, right = (half.split() for half in line.split("|"))
            for these, those in ((left, right), (right, left)):
                for one in these:
                    opposed.setdefault(one, set()).update(those)
    return opposed


def _is_negated(one: str, plain: str, prefixes: tuple[str, ...]) -> bool:
    if one.endswith("less") and plain.removesuffix("ful") == one[:-4]:
        return True
    return len(plain) > 2 and one.endswith(plain) and one[: -len(plain)].rstrip("-") in prefixes


def _by_prefix(a: str, b: str, prefixes: tuple[str, ...]) -> bool:
    return _is_negated(a, b, prefixes) or _is_negated(b, a, prefixes)


def _switching(side: Side, at: int) -> range:
    """The word, or all of a phrase such as "turn it off"."""
    if side.keys[at] in ("turn", "switch", "shut"):
        for end in range(at + 1, at + 5):
            if side.key(end) in ("on", "off"):
                return range(at, end + 1)
    return word(at)


def _opposed(side: Side, at: int, there: int) -> bool:
    a, b = side.forms[at], side.other.forms[there]
    ends = side.keys[_switching(side, at)[-1]], side.other.keys[_switching(side.other, there)[-1]]
    if ends != (a.key, b.key):
        return ends[1] in _listed().get(ends[0], ())
    if a.key == b.key or side.related(at, there, Relation.SYNONYM):
        return False
    if a.function or b.function:
        if "front" in (side.key(at + 1), side.other.key(there + 1)):
            return False
        # "in the box" and "out of the box" are opposed; a "for" and an "against" anywhere are not.
        other = side.other
        if not any(side.key(at + step) == other.key(there + step) for step in (-1, 1)):
            return False
    if not all(_listed().get(x, set()).isdisjoint(b.lemmas) for x in a.lemmas):
        return True
    return (
        side.related(at, there, Relation.ANTONYM)
        or _by_prefix(a.normal, b.normal, _NEGATING[:2])
        or any(
            x.startswith(p) and len(x) > len(p) + 2 and y == q + x[len(p) :]
            for x, y in ((a.key, b.key), (b.key, a.key))
            for p, q in _PAIRED
        )
    )


def antonyms(side: Side) -> Iterator[Finding]:
    used: set[int] = set()
    ours = range(0)
    for at in side.changed:
        if side.keys[at] in NEGATORS - {"no"} or side.forms[at].number or at in ours:
            continue
        for there in side.rivals(at):
            if there not in used and _opposed(side, at, there):
                ours, theirs = _switching(side, at), _switching(side.other, there)
                used.update(theirs)
                yield Finding("antonym", ours, theirs)
                break


def is_prefixed(side: Side, found: Finding) -> bool:
    """Whether the opposite is the same word negated: "unavailable", "harmless"."""
    a, b = side.forms[found.a.start], side.other.forms[found.b.start]
    return _by_prefix(a.normal, b.normal, _NEGATING)


def is_converse(side: Side, found: Finding) -> bool:
    """Whether the parties change places too: "A is above B" says "B is below A"."""
    at, there = found.a.start, found.b.start
    if (side.tags[at] == Tag.PARTICIPLE) != (side.other.tags[there] == Tag.PARTICIPLE):
        return False
    relating = side.forms[at].function or {side.key(at + 1), side.key(at + 2)} & {"than", "of"}
    if not relating and _CONVERSE_VERBS.isdisjoint(side.forms[at].lemmas):
        return False
    crossed = {
        n < at
        for n in side.sentences[at]
        if side.tags[n] in _NOUNS and side.restated(n) and (n < at) != (side.partner[n] < there)
    }
    return len(crossed) == 2
