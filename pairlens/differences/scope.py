"""Both texts deny, but not as much: "not all arrived" and "all did not arrive"."""

from __future__ import annotations

from collections.abc import Iterator

from pairlens.differences.difference import Difference, Kind, spanning
from pairlens.differences.sides import Side


def _quantifiers(side: Side) -> tuple[dict[str, range], dict[str, range]]:
    """Those in a negator's scope, and those before a negator. Each span reaches that negator."""
    inside, before = {}, {}
    for at, form in enumerate(side.forms):
        is_idiom = side.key(at - 1) == "at" and form.normal == "all"
        if form.normal not in side.language.SCOPED_QUANTIFIERS or is_idiom:
            continue
        if side.negated[at]:
            inside[form.normal] = range(at - side.negated[at], at + 1)
        elif later := [n for n in side.negation if n > at and n in side.clauses[at]]:
            before[form.normal] = spanning([at, later[0]])
    return inside, before


def _narrowed(side: Side) -> Iterator[Difference]:
    """A quantifier before this side's negator, which the other side denies. "No" is "not some"."""
    other, language = side.other, side.language
    (inside, before), (their_inside, their_before) = _quantifiers(side), _quantifiers(other)
    total = [at for at in other.negation if other.keys[at] in language.TOTAL_NEGATORS]
    for quantifier, here in before.items():
        if quantifier in inside or quantifier in their_before:
            continue
        if quantifier in their_inside:
            yield Difference(Kind.SCOPE, here, their_inside[quantifier])
        elif quantifier in language.PARTIAL_QUANTIFIERS and total and not their_before:
            yield Difference(Kind.SCOPE, here, spanning(total[:1]))


def _of_infinitive(side: Side) -> Iterator[Difference]:
    """Here "asked you not to", and there "did not ask you to": the other side denies the verb."""
    other = side.other
    for at in side.negation:
        if side.keys[at] not in side.language.NEGATORS or "to" not in map(
            side.key, (at - 1, at + 1)
        ):
            continue
        affirmed = {
            lemma: n
            for n in range(side.sentences[at].start, at)
            if not side.negated[n] and (side.forms[n].content or side.key(n + 1) == "to")
            for lemma in side.forms[n].lemmas
        }
        for there, back in enumerate(other.negated):
            if back and (same := affirmed.keys() & other.forms[there].lemmas):
                here = spanning([affirmed[min(same)], at])
                yield Difference(Kind.SCOPE, here, range(there - back, there + 1))


def scopes(side: Side) -> Iterator[Difference]:
    for find in (_narrowed, _of_infinitive):
        yield from find(side)
        yield from (found.mirrored() for found in find(side.other))
