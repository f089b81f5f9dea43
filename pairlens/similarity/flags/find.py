"""The policy of flags: the comparison proposes them, and a learnt model decides."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pairlens.differences.compare import compare
from pairlens.differences.difference import Difference, Kind, word, words_of
from pairlens.differences.sides import Side
from pairlens.ragged import Array
from pairlens.records import FLAGS
from pairlens.similarity.alignment.phrases import AlignedWords
from pairlens.similarity.flags.decision import Decision, FlagModel, Proposal, describe
from pairlens.text.doc import Doc
from pairlens.text.wordnet import WordNet

_SAME = frozenset({Kind.AGREED, Kind.REWORDED})
_KINDS = _SAME | {Kind(flag) for flag in FLAGS}
_KINDS_BUT_SWAP = _KINDS - {Kind.SWAP}
_KINDS_OUTSIDE_ENGLISH = frozenset({Kind.NUMBER, Kind.SWAP, Kind.AGREED})

_UNRELATED_COSINE = 0.2
# The cosine says little about texts of a word or two.
_SHORT = 9
# Outside English, longer texts need this cosine or this share of linked words.
_FEW_WORDS, _RELATED = 5, 0.45
# A proposal is skipped unless one of its two sentences has at least this coverage.
_LEAST_COVERAGE = 0.4
# Roles are slow to read, and say little where neither text has this coverage.
_COVERAGE_FOR_ROLES = 0.6


@dataclass(frozen=True)
class Proposed:
    """A pair's possible flags. `agreed` are words that differ and say the same."""

    pair: int
    proposals: list[Proposal]
    agreed: list[Difference]
    is_reworded: bool


def _is_covered(a: Side, found: Difference, apart: tuple[set[int], set[int]]) -> bool:
    """Whether the other side says enough of one of its two sentences, some words apart."""
    return any(
        side.coverage(side.sentences[span.start], own) >= _LEAST_COVERAGE
        for side, span, own in zip((a, a.other), (found.a, found.b), apart, strict=True)
    )


def _proposed(pair: int, a: Side, wordnet: WordNet) -> Proposed:
    is_alike = any(
        side.coverage(range(len(side.keys)), set()) >= _COVERAGE_FOR_ROLES for side in (a, a.other)
    )
    found = compare(a, _KINDS if is_alike else _KINDS_BUT_SWAP)
    differing = [own for own in found if own.kind not in _SAME]
    apart = words_of(differing)
    covered = [own for own in differing if _is_covered(a, own, apart)]
    agreed = [own for own in found if own.kind is Kind.AGREED]
    is_reworded = any(own.kind is Kind.REWORDED for own in found)
    return Proposed(pair, describe(pair, a, covered, wordnet), agreed, is_reworded)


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


def propose(aligned: AlignedWords, wordnet: WordNet) -> Iterator[Proposed]:
    cells = aligned.grid.cells
    is_short = cells.a.lengths * cells.b.lengths <= _SHORT
    for pair, a in linked_pairs(aligned, is_short | (aligned.grid.cosine >= _UNRELATED_COSINE)):
        yield (
            Proposed(pair, [], [], True) if a.keys == a.other.keys else _proposed(pair, a, wordnet)
        )


def flags_outside_english(aligned: AlignedWords) -> Iterator[tuple[int, Difference]]:
    """Outside English no model decides, so more is asked of how alike the texts are."""
    grid, links = aligned.grid, aligned.links
    size = np.maximum(grid.cells.a.lengths, grid.cells.b.lengths)
    linked = np.bincount(links.pair, links.weight, len(size)) / size
    are_related = (size <= _FEW_WORDS) | (np.maximum(grid.cosine, linked) >= _RELATED)
    for pair, a in linked_pairs(aligned, are_related):
        yield from ((pair, difference) for difference in compare(a, _KINDS_OUTSIDE_ENGLISH))


def find_flags(
    aligned: AlignedWords, wordnet: WordNet, model: FlagModel
) -> Iterator[tuple[int, Difference, Decision | None]]:
    """Each difference with its pair: flags in the order of `FLAGS`, then agreements, and then the
    likeliest proposal."""
    pairs = list(propose(aligned, wordnet))
    decisions = iter(model.decide(aligned.grid, [p for own in pairs for p in own.proposals]))
    for proposed in pairs:
        decided = {proposal.difference: next(decisions) for proposal in proposed.proposals}
        if parties := [difference for difference in decided if difference.kind == Kind.SWAP]:
            together = max(decided[party] for party in parties)
            decided |= dict.fromkeys(
                parties, together._replace(raised=together.raised and len(parties) > 1)
            )
        raised = [difference for difference, decision in decided.items() if decision.raised]
        for difference in sorted(raised, key=lambda own: FLAGS.index(own.kind)):
            yield proposed.pair, difference, decided[difference]
        yield from (
            (proposed.pair, difference, None) for difference in dict.fromkeys(proposed.agreed)
        )
        if proposed.is_reworded and not raised:
            yield proposed.pair, Difference(Kind.REWORDED, word(0), word(0)), None
        if decided:
            likeliest = max(decided, key=lambda difference: decided[difference].chance)
            yield proposed.pair, likeliest._replace(kind=Kind.LIKELIEST), decided[likeliest]
