"""The one comparison of two annotated texts. What a difference costs is for each caller to say."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np

from pairlens.differences import antonym, detail, negation
from pairlens.differences.compound import compounds
from pairlens.differences.conflict import conflicts
from pairlens.differences.difference import Difference, Kind, word
from pairlens.differences.entity import entities
from pairlens.differences.number import numbers
from pairlens.differences.respelling import respellings
from pairlens.differences.rewording import is_reworded
from pairlens.differences.scope import scopes
from pairlens.differences.sides import Side
from pairlens.differences.signs import changed_signs
from pairlens.differences.swap import swaps
from pairlens.differences.swap_unspaced import unspaced_swaps
from pairlens.differences.tense import tenses
from pairlens.differences.wording import wordings
from pairlens.text.doc import Doc
from pairlens.text.wordnet import Relation

# "Not very happy" agrees with "unhappy" if the negator is at most this many words ahead.
_NEGATION_WINDOW = 2


def linked_by_keys(a: Doc, b: Doc) -> Side:
    """Side A, for a caller without word links. Equal words are linked, in their order."""
    is_same = np.equal.outer(np.array(a.keys, object), np.array(b.keys, object))
    relation, sides = is_same * np.uint8(Relation.SAME), []
    for doc, other, rows in ((a, b, relation), (b, a, relation.T)):
        free: dict[str, list[int]] = {}
        for at in reversed(range(len(other.keys))):
            free.setdefault(other.keys[at], []).append(at)
        partner = [free[key].pop() if free.get(key) else -1 for key in doc.keys]
        weights = [float(form.content) for form in doc.forms]
        sides.append(Side(doc, weights, partner, [float(at >= 0) for at in partner], rows))
    sides[0].other, sides[1].other = sides[1], sides[0]
    return sides[0]


def compare(
    a: Side, kinds: Collection[Kind], settled: Sequence[Difference] = ()
) -> list[Difference]:
    """The differences between side A and its `other`. Only these `kinds` are worked out.

    Kinds that are asked for together explain each other: a converse is no swap, and a respelt name
    no other name. The words of `settled` differences are no `DETAIL`, `ORDER` or `WORDING`.
    """
    found = _in_english(a, kinds) if a.language.has_grammar else _in_any_language(a, kinds)
    if Kind.DETAIL in kinds:
        found += detail.unshared(a, settled)
    if Kind.ORDER in kinds:
        found += detail.reordered(a, settled)
    if Kind.WORDING in kinds:
        found += wordings(a, settled)
    return [own for own in found if own.kind in kinds]


def _in_any_language(a: Side, kinds: Collection[Kind]) -> list[Difference]:
    found = list(numbers(a)) if Kind.NUMBER in kinds else []
    # "3月5日" against "5月3日" is told as two other numbers, and not as a swap too.
    if Kind.SWAP in kinds and all(own.kind is Kind.AGREED for own in found):
        found += unspaced_swaps(a, a.other)
    return found


def _in_english(a: Side, kinds: Collection[Kind]) -> list[Difference]:
    """These kinds need a tagger or a dictionary."""
    has_polarity = Kind.NEGATION in kinds or Kind.ANTONYM in kinds
    found, has_converse = _polarity(a) if has_polarity else ([], False)
    if Kind.NUMBER in kinds:
        found += numbers(a)
    if Kind.ENTITY in kinds:
        found += entities(a)
    if Kind.SWAP in kinds and not has_converse:
        found += swaps(a)
    if Kind.AGREED in kinds:
        respelt = respellings(a)
        found = [own for own in found if not any(_is_respelt(a, own, same) for same in respelt)]
        found += respelt
    if Kind.CONFLICT in kinds:
        found += list(conflicts(a, found))
    found = negation.without_denied_others(a, found)
    if Kind.CONFLICT in kinds:
        found += changed_signs(a)
    if Kind.TENSE in kinds:
        found += tenses(a)
    if Kind.COMPOUND in kinds:
        found += compounds(a)
    if Kind.SCOPE in kinds:
        found += scopes(a)
    agreed = [own for own in found if own.kind is Kind.AGREED]
    if Kind.REWORDED in kinds and is_reworded(a, agreed, has_converse):
        found.append(Difference(Kind.REWORDED, word(0), word(0)))
    return found


def _polarity(a: Side) -> tuple[list[Difference], bool]:
    """Negations and opposites, which may cancel; and whether there is a converse."""
    b = a.other
    opposites = list(antonym.antonyms(a))
    ours, theirs = negation.negators(a), negation.negators(b)
    found = list(negation.denied(a, ours, theirs, {f.a.start for f in opposites}))
    found += [
        f.mirrored() for f in negation.denied(b, theirs, ours, {f.b.start for f in opposites})
    ]
    has_converse = False
    for opposite in opposites:
        here, there = opposite.a.start, opposite.b.start
        negated = ours.get(a.clauses[here], here), theirs.get(b.clauses[there], there)
        if antonym.is_converse(a, opposite):
            has_converse = True
            found.append(opposite._replace(kind=Kind.AGREED))
        elif (negated[0] < here) == (negated[1] < there):
            found.append(opposite)
            if antonym.is_prefixed(a, opposite):
                found.append(opposite._replace(kind=Kind.NEGATION))
        elif here - negated[0] <= _NEGATION_WINDOW and there - negated[1] <= _NEGATION_WINDOW:
            spans = range(min(negated[0], here), here + 1), range(min(negated[1], there), there + 1)
            found.append(Difference(Kind.AGREED, *spans))
    return found, has_converse


def _is_respelt(a: Side, difference: Difference, same: Difference) -> bool:
    """Whether a difference is about words that are only spelt differently."""
    at = 0 if difference.kind == Kind.NEGATION else -1
    changed = (
        a.changed_set.intersection(difference.a),
        a.other.changed_set.intersection(difference.b),
    )
    respelt_name = any(
        ours and ours <= {*span} for ours, span in zip(changed, same[1:], strict=True)
    )
    return difference.a[at] in same.a or difference.b[at] in same.b or respelt_name
