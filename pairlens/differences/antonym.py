"""A word that the other side replaces with its opposite."""

from __future__ import annotations

from collections.abc import Iterator

from pairlens.differences.difference import Difference, Kind, word
from pairlens.differences.sides import Side
from pairlens.text.tagger import Tag
from pairlens.text.wordnet import Relation

_NOUNS = (Tag.NOUN, Tag.NAME, Tag.PRONOUN)


def _is_negated(one: str, plain: str, prefixes: tuple[str, ...]) -> bool:
    if one.endswith("less") and plain.removesuffix("ful") == one[:-4]:
        return True
    return len(plain) > 2 and one.endswith(plain) and one[: -len(plain)].rstrip("-") in prefixes


def _by_prefix(a: str, b: str, prefixes: tuple[str, ...]) -> bool:
    return _is_negated(a, b, prefixes) or _is_negated(b, a, prefixes)


def _switching(side: Side, at: int) -> range:
    """The word, or all of a phrase such as "turn it off"."""
    if side.keys[at] in side.language.SWITCHING_VERBS:
        for end in range(at + 1, at + 5):
            if side.key(end) in ("on", "off"):
                return range(at, end + 1)
    return word(at)


def _opposed(side: Side, at: int, there: int, listed: set[str]) -> bool:
    """`listed` are the opposites that the language lists for our word."""
    a, b = side.forms[at], side.other.forms[there]
    if a.key in side.language.SWITCHING_VERBS or b.key in side.language.SWITCHING_VERBS:
        ends = (
            side.keys[_switching(side, at)[-1]],
            side.other.keys[_switching(side.other, there)[-1]],
        )
        if ends != (a.key, b.key):
            return ends[1] in side.language.opposites().get(ends[0], ())
    relation = side.relation.item(at, there)
    if a.key == b.key or relation & Relation.SYNONYM:
        return False
    if relation & Relation.ANTONYM or (listed and not listed.isdisjoint(b.lemmas)):
        return True
    # Opposites by an affix share their start or their end.
    if a.normal[:2] != b.normal[:2] and a.normal[-2:] != b.normal[-2:] and a.key[-3:] != b.key[-3:]:
        return False
    return _by_prefix(a.normal, b.normal, side.language.NEGATING_PREFIXES[:2]) or any(
        x.startswith(p) and len(x) > len(p) + 2 and y == q + x[len(p) :]
        for x, y in ((a.key, b.key), (b.key, a.key))
        for p, q in side.language.OPPOSED_PREFIXES
    )


def antonyms(side: Side) -> Iterator[Difference]:
    used: set[int] = set()
    ours, never_opposed = range(0), side.language.NEGATORS - {"no"}
    opposites = side.language.opposites()
    for at in side.changed:
        if side.keys[at] in never_opposed or side.forms[at].number or at in ours:
            continue
        listed = {own for lemma in side.forms[at].lemmas for own in opposites.get(lemma, ())}
        for there in side.counterparts(at):
            if there not in used and _opposed(side, at, there, listed):
                ours, theirs = _switching(side, at), _switching(side.other, there)
                used.update(theirs)
                yield Difference(Kind.ANTONYM, ours, theirs)
                break


def is_prefixed(side: Side, found: Difference) -> bool:
    """Whether the opposite is the same word negated: "unavailable", "harmless"."""
    a, b = side.forms[found.a.start], side.other.forms[found.b.start]
    return _by_prefix(a.normal, b.normal, side.language.NEGATING_PREFIXES)


def is_converse(side: Side, found: Difference) -> bool:
    """Whether the parties change places too: "A is above B" says "B is below A"."""
    at, there = found.a.start, found.b.start
    if (side.tags[at] == Tag.PARTICIPLE) != (side.other.tags[there] == Tag.PARTICIPLE):
        return False
    relating = side.forms[at].function or {side.key(at + 1), side.key(at + 2)} & {"than", "of"}
    if not relating and side.language.CONVERSE_VERBS.isdisjoint(side.forms[at].lemmas):
        return False
    crossed = {
        n < at
        for n in side.sentences[at]
        if side.tags[n] in _NOUNS and side.restated(n) and (n < at) != (side.partner[n] < there)
    }
    return len(crossed) == 2
