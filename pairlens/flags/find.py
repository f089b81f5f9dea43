"""Runs the flag rules over the pairs that otherwise match."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from pairlens.alignment.phrases import AlignedWords
from pairlens.flags import antonym, negation
from pairlens.flags.entity import entities
from pairlens.flags.number import numbers
from pairlens.flags.respelling import respellings
from pairlens.flags.rewording import is_reworded
from pairlens.flags.sides import AGREED, REWORDED, Finding, Side, word
from pairlens.flags.signs import changed_signs
from pairlens.flags.swap import swaps
from pairlens.records import FLAGS

# Shares of the sentence around a finding that the other side must also say: on the side that
# is better covered, and on the other.
_BETTER_COVERAGE, _WORSE_COVERAGE = 0.6, 0.25
_UNRELATED_COSINE = 0.2
# The cosine says little about texts of a word or two.
_SHORT = 9
# "Not very happy" agrees with "unhappy" if the negator is at most this many words ahead.
_NEGATION_WINDOW = 2


def _findings(a: Side) -> list[Finding]:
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
            found.append(opposite._replace(flag=AGREED))
        elif (negated[0] < here) == (negated[1] < there):
            found.append(opposite)
            found += [opposite._replace(flag="negation")] * antonym.is_prefixed(a, opposite)
        elif here - negated[0] <= _NEGATION_WINDOW and there - negated[1] <= _NEGATION_WINDOW:
            spans = range(min(negated[0], here), here + 1), range(min(negated[1], there), there + 1)
            found.append(Finding(AGREED, *spans))
    found += [*numbers(a), *entities(a), *(() if has_converse else swaps(a))]
    respelt = respellings(a)
    found = [*(f for f in found if not any(_inside(f, same) for same in respelt)), *respelt]
    found += changed_signs(a)
    agreed = [finding for finding in found if finding.flag == AGREED]
    flagged = _in_matching_sentences(a, [finding for finding in found if finding.flag != AGREED])
    if not flagged and is_reworded(a, agreed, has_converse):
        agreed.append(Finding(REWORDED, word(0), word(0)))
    return flagged + agreed


def _inside(finding: Finding, same: Finding) -> bool:
    """Whether a finding is about words that are only spelt differently."""
    at = 0 if finding.flag == "negation" else -1
    return finding.a[at] in same.a or finding.b[at] in same.b


def _in_matching_sentences(a: Side, found: list[Finding]) -> list[Finding]:
    """The findings whose sentences otherwise match, in the order of `FLAGS`."""
    flagged = {n for f in found for n in f.a}, {n for f in found for n in f.b}

    def matters(finding: Finding) -> bool:
        shares = [
            side.coverage(side.sentences[words.start], set() if finding.flag == "swap" else skipped)
            for side, words, skipped in (
                (a, finding.a, flagged[0]),
                (a.other, finding.b, flagged[1]),
            )
        ]
        return max(shares) >= _BETTER_COVERAGE and min(shares) >= _WORSE_COVERAGE

    kept = [finding for finding in found if matters(finding)]
    if sum(finding.flag == "swap" for finding in kept) == 1:
        kept = [finding for finding in kept if finding.flag != "swap"]
    return sorted(kept, key=lambda finding: FLAGS.index(finding.flag))


def find_flags(aligned: AlignedWords) -> Iterator[tuple[int, Finding]]:
    """Each finding, with its pair."""
    grid, words = aligned.grid, aligned.grid.words
    tags, weights = aligned.chunks.tags.tolist(), grid.vectors.weight.tolist()
    cells, sides = grid.cells, []
    for linked, other in zip(aligned.partners, (cells.b, cells.a), strict=True):
        partner = np.maximum(linked.word - other.first[linked.words.owner], -1).tolist()
        bounds = linked.words.offsets.tolist()
        sides.append((linked.words.first.tolist(), bounds, partner, linked.weight.tolist()))
    for pair, relation in enumerate(cells.matrices(grid.relation)):
        if grid.cosine[pair] < _UNRELATED_COSINE and relation.size > _SHORT:
            continue
        both = []
        for (first, bounds, partner, strength), rows in zip(
            sides, (relation, relation.T), strict=True
        ):
            own, at = slice(first[pair], first[pair] + len(rows)), slice(*bounds[pair : pair + 2])
            both.append(
                Side(words.listed[own], tags[own], weights[own], partner[at], strength[at], rows)
            )
        a, b = both
        if a.keys == b.keys:
            yield pair, Finding(REWORDED, word(0), word(0))
        else:
            a.other, b.other = b, a
            yield from ((pair, finding) for finding in _findings(a))
            del a.other, b.other
