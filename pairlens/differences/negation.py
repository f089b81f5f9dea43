"""A clause that one side denies and the other affirms."""

from __future__ import annotations

from collections.abc import Iterator

from pairlens.differences.difference import Difference, Kind, word
from pairlens.differences.sides import Side
from pairlens.text.negation import is_negative
from pairlens.text.tagger import VERBS, Tag
from pairlens.text.wordnet import Relation

_QUALIFYING = (Tag.NOUN, Tag.NAME, Tag.ADJECTIVE)


def negators(side: Side) -> dict[range, int]:
    """The negated clauses, each with its first negator. Two negators in a clause cancel."""
    found: dict[range, list[int]] = {}
    for at in side.negation:
        # "Instead of" and "unlike" deny a phrase, and leave its clause affirmed.
        if side.keys[at] not in side.language.CONTRAST_WORDS:
            found.setdefault(side.clauses[at], []).append(at)
    return {
        clause: next((at for at in ats if at in side.changed_set), ats[0])
        for clause, ats in found.items()
        if len(ats) % 2
    }


def denied(
    side: Side, own: dict[range, int], theirs: dict[range, int], opposed: set[int]
) -> Iterator[Difference]:
    """What this side negates and the other affirms. "Not open" is no denial of "closed"."""
    other = side.other
    for clause, at in own.items():
        scope = [n for n in side.negation[at] if side.forms[n].content]
        scope = scope or [n for n in reversed(clause) if n != at and side.partner[n] >= 0]
        matched = [n for n in scope[:2] if _has_match(side, n)]
        if not matched or opposed.intersection(scope[:3]):
            continue
        # "Not a rock album" does not deny "an album", nor "not changed in size" a size.
        other_thing = side.tags[scope[0]] in _QUALIFYING or side.partner[scope[0]] < 0
        if matched[0] != scope[0] and side.tags[matched[0]] not in VERBS and other_thing:
            continue
        there = side.partner[matched[0]]
        other_clause = other.clauses[there]
        if any(other.clauses[side.partner[n]] in theirs for n in matched):
            yield from _equivalent_negations(side, at, theirs.get(other_clause, there))
            continue
        leading = range(other_clause.start, min(there + 3, other_clause.stop))
        if implied := [
            n for n in leading if n in other.changed_set and is_negative(other.forms[n])
        ]:
            if other.keys[implied[0]] in side.language.SYNONYMS_OF_NOT:
                yield Difference(Kind.AGREED, word(at), word(implied[0]))
            continue
        start = at - 1 if side.forms[at].text.lower() in ("n't", "n’t", "nt") and at else at
        start -= side.key(at - 1) == "can" and start == at
        span = range(min(start, matched[0]), max(at, matched[0]) + 1)
        said = [side.partner[n] for n in span if side.partner[n] in range(there - 3, there + 1)]
        affirmed = range(min(n for n in said if n >= 0), there + 1)
        if side.language.NEGATORS.isdisjoint(other.keys[max(affirmed.start - 1, 0) : there]):
            yield Difference(Kind.NEGATION, span, affirmed)


def _equivalent_negations(side: Side, at: int, there: int) -> Iterator[Difference]:
    """Both sides deny: "cannot" is "unable to", and "did not" is "failed to"."""
    if (
        side.keys[at] == "not"
        and side.other.keys[there] in side.language.SYNONYMS_OF_NOT
        and there in side.other.negation
    ):
        modal = side.key(at - 1) in ("can", "could")
        yield Difference(Kind.AGREED, range(at - modal, at + 1), range(there, there + 2))
    elif (
        side.keys[at] < side.other.keys[there]
        and {side.keys[at], side.other.keys[there]} <= side.language.NEGATORS
    ):
        yield Difference(Kind.AGREED, word(at), word(there))


def _has_match(side: Side, at: int) -> bool:
    there = side.partner[at]
    close = side.related(at, there, Relation.NARROWER | Relation.BROADER)
    return side.restated(at) or close or side.strength[at] >= 0.66


def without_denied_others(a: Side, found: list[Difference]) -> list[Difference]:
    """ "Not from Lima" and "from Oslo" agree, so a negation and a replacement after it cancel."""
    replaced = [
        difference for difference in found if difference.kind in (Kind.ENTITY, Kind.CONFLICT)
    ]
    ours, theirs = (negators(a), negators(a.other)) if replaced else ({}, {})
    dropped: set[Difference] = set()
    for difference in replaced if ours or theirs else ():
        here, there = difference.a.start, difference.b.start
        clauses = a.clauses[here], a.other.clauses[there]
        if (ours.get(clauses[0], here) < here) == (theirs.get(clauses[1], there) < there):
            continue
        dropped.add(difference)
        if a.partner[difference.a[-1]] in difference.b or (
            here and a.partner[here - 1] == there - 1
        ):
            denials = (f for f in found if f.kind == Kind.NEGATION and f.a.start in clauses[0])
            dropped.update(f for f in denials if f.a.stop <= here and f.b.stop <= there)
    return [difference for difference in found if difference not in dropped]
