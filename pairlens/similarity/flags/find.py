"""Flags: rules propose them, and a learnt model decides."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pairlens.differences import antonym, negation
from pairlens.differences.conflict import conflicts
from pairlens.differences.entity import entities
from pairlens.differences.number import numbers
from pairlens.differences.respelling import respellings
from pairlens.differences.rewording import is_reworded
from pairlens.differences.sides import AGREED, LIKELIEST, REWORDED, Finding, Side, word
from pairlens.differences.signs import changed_signs
from pairlens.differences.swap import swaps
from pairlens.ragged import Array
from pairlens.records import FLAGS
from pairlens.similarity.alignment.phrases import AlignedWords
from pairlens.similarity.flags.decision import Decision, FlagModel, Proposal, describe
from pairlens.text.doc import Doc
from pairlens.text.wordnet import WordNet

_UNRELATED_COSINE = 0.2
# The cosine says little about texts of a word or two.
_SHORT = 9
# Outside English, longer texts need this cosine or this share of linked words.
_FEW_WORDS, _RELATED = 5, 0.45
# "Not very happy" agrees with "unhappy" if the negator is at most this many words ahead.
_NEGATION_WINDOW = 2
# A proposal is skipped unless one of its two sentences has at least this coverage.
_LEAST_COVERAGE = 0.4


@dataclass(frozen=True)
class Reading:
    """What the rules make of a pair. `agreed` are words that differ and say the same."""

    pair: int
    proposals: list[Proposal]
    agreed: list[Finding]
    is_reworded: bool


def _polarity(a: Side) -> tuple[list[Finding], bool]:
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
            found.append(opposite._replace(flag=AGREED))
        elif (negated[0] < here) == (negated[1] < there):
            found.append(opposite)
            if antonym.is_prefixed(a, opposite):
                found.append(opposite._replace(flag="negation"))
        elif here - negated[0] <= _NEGATION_WINDOW and there - negated[1] <= _NEGATION_WINDOW:
            spans = range(min(negated[0], here), here + 1), range(min(negated[1], there), there + 1)
            found.append(Finding(AGREED, *spans))
    return found, has_converse


def _inside(a: Side, finding: Finding, same: Finding) -> bool:
    """Whether a finding is about words that are only spelt differently."""
    at = 0 if finding.flag == "negation" else -1
    changed = a.changed_set.intersection(finding.a), a.other.changed_set.intersection(finding.b)
    respelt_name = any(
        ours and ours <= {*span} for ours, span in zip(changed, same[1:], strict=True)
    )
    return finding.a[at] in same.a or finding.b[at] in same.b or respelt_name


def _covered(a: Side, found: list[Finding]) -> list[Finding]:
    """The findings of which one sentence is covered by the other side, the findings apart."""
    ours, theirs = {n for f in found for n in f.a}, {n for f in found for n in f.b}
    return [
        f
        for f in found
        if a.coverage(a.sentences[f.a.start], ours) >= _LEAST_COVERAGE
        or a.other.coverage(a.other.sentences[f.b.start], theirs) >= _LEAST_COVERAGE
    ]


def _read(pair: int, a: Side, wordnet: WordNet) -> Reading:
    found, has_converse = _polarity(a)
    found += [*numbers(a), *entities(a), *(() if has_converse else swaps(a))]
    respelt = respellings(a)
    found = [*(f for f in found if not any(_inside(a, f, same) for same in respelt)), *respelt]
    found = negation.without_denied_others(a, [*found, *conflicts(a, found)])
    agreed = [finding for finding in found if finding.flag == AGREED]
    proposed = _covered(a, [*(f for f in found if f.flag != AGREED), *changed_signs(a)])
    reworded = is_reworded(a, agreed, has_converse)
    return Reading(pair, describe(pair, a, proposed, wordnet), agreed, reworded)


def linked_pairs(aligned: AlignedWords, are_related: Array) -> Iterator[tuple[int, Side]]:
    """Side A of each pair that is related enough to have a flag. Its `other` is side B."""
    grid, words = aligned.grid, aligned.grid.words
    tags, weights = aligned.chunks.tags.tolist(), grid.vectors.weight.tolist()
    cells, sides = grid.cells, []
    for linked, other in zip(aligned.partners, (cells.b, cells.a), strict=True):
        partner = np.maximum(linked.word - other.first[linked.words.owner], -1).tolist()
        bounds = linked.words.offsets.tolist()
        sides.append((linked.words.first.tolist(), bounds, partner, linked.weight.tolist()))
    for pair, relation in enumerate(cells.matrices(grid.relation)):
        if not are_related[pair]:
            continue
        both = []
        for (first, bounds, partner, strength), rows in zip(
            sides, (relation, relation.T), strict=True
        ):
            own, at = slice(first[pair], first[pair] + len(rows)), slice(*bounds[pair : pair + 2])
            both.append(
                Side(
                    Doc.among(words, own, tags[own]), weights[own], partner[at], strength[at], rows
                )
            )
        a, b = both
        a.other, b.other = b, a
        yield pair, a
        del a.other, b.other


def read_pairs(aligned: AlignedWords, wordnet: WordNet) -> Iterator[Reading]:
    cells = aligned.grid.cells
    is_short = cells.a.lengths * cells.b.lengths <= _SHORT
    for pair, a in linked_pairs(aligned, is_short | (aligned.grid.cosine >= _UNRELATED_COSINE)):
        yield Reading(pair, [], [], True) if a.keys == a.other.keys else _read(pair, a, wordnet)


def differing_values(aligned: AlignedWords) -> Iterator[tuple[int, Finding]]:
    """Outside English no model decides, so more is asked of how alike the texts are."""
    grid, links = aligned.grid, aligned.links
    size = np.maximum(grid.cells.a.lengths, grid.cells.b.lengths)
    linked = np.bincount(links.pair, links.weight, len(size)) / size
    are_related = (size <= _FEW_WORDS) | (np.maximum(grid.cosine, linked) >= _RELATED)
    for pair, a in linked_pairs(aligned, are_related):
        yield from ((pair, finding) for finding in numbers(a))


def find_flags(
    aligned: AlignedWords, wordnet: WordNet, model: FlagModel
) -> Iterator[tuple[int, Finding, Decision | None]]:
    """Each finding with its pair: flags in the order of `FLAGS`, then agreements, and then the
    likeliest proposal."""
    readings = list(read_pairs(aligned, wordnet))
    decisions = iter(model.decide(aligned.grid, [p for own in readings for p in own.proposals]))
    for reading in readings:
        decided = {proposal.finding: next(decisions) for proposal in reading.proposals}
        if parties := [finding for finding in decided if finding.flag == "swap"]:
            together = max(decided[party] for party in parties)
            decided |= dict.fromkeys(
                parties, together._replace(raised=together.raised and len(parties) > 1)
            )
        raised = [finding for finding, decision in decided.items() if decision.raised]
        for finding in sorted(raised, key=lambda own: FLAGS.index(own.flag)):
            yield reading.pair, finding, decided[finding]
        yield from ((reading.pair, finding, None) for finding in dict.fromkeys(reading.agreed))
        if reading.is_reworded and not raised:
            yield reading.pair, Finding(REWORDED, word(0), word(0)), None
        if decided:
            likeliest = max(decided, key=lambda finding: decided[finding].chance)
            yield reading.pair, likeliest._replace(flag=LIKELIEST), decided[likeliest]
