"""Which of the rules' proposals are flags. Boosted trees decide, from three kinds of feature:
whether the two phrases fill the same place in their sentences, whether either also stands
elsewhere on the other side, and how the two relate.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import JaroWinkler
from safetensors.numpy import load_file

from pairlens.differences.difference import Difference, Kind, words_of
from pairlens.differences.sides import AKIN, Side
from pairlens.models import migration
from pairlens.models.gmm import stacked
from pairlens.ragged import Array, project
from pairlens.records import FLAGS, Folder
from pairlens.similarity.alignment.grid import WordGrid
from pairlens.text.tagger import VERBS, Tag
from pairlens.text.wordnet import Relation, WordNet
from pairlens.trees import Trees

TREES, PROBE = "flags.txt", "flags.safetensors"
PARTS = (TREES, PROBE)
# A sentence with so many further words of its own is wordy: a phrase may meet one by chance.
_WORDY = 2

_OF_EACH_SIDE = (
    "coverage coverage_unproposed clause_coverage new_words sentence_words span_words tag penn "
    "known name weight elsewhere strength negated listed bounded later_new later_proposed "
    "span_elsewhere"
).split()
_OF_BOTH = (
    "kind proposals linked before after content_before content_after same_sentence same_digits "
    "number_ratio letters shared_kinds kind_overlap sign same_side_of_verb same_order"
).split()
_OF_VECTORS = ["table", "middle", "top", "cosine", "antonyms", "siblings", "narrower", "probe"]
FEATURES = [*(f"{s}_{n}" for s in ("near", "far") for n in _OF_EACH_SIDE), *_OF_BOTH, *_OF_VECTORS]


@dataclass(frozen=True)
class Proposal:
    """`heads` are the positions of the two phrases' main words, each within its text."""

    pair: int
    difference: Difference
    heads: tuple[int, int]
    features: list[float]


class Decision(NamedTuple):
    """Only a flag that is `sure` caps the score."""

    chance: float
    raised: bool
    sure: bool


def _head(side: Side, span: range) -> int:
    changed = [at for at in span if at in side.changed_set] or list(span)
    return max(changed, key=lambda at: (side.forms[at].number, side.weights[at], at))


def _of_side(side: Side, difference: Difference, head: int, proposed: set[int]) -> list[float]:
    flag, span, theirs = difference
    swap = flag == Kind.SWAP
    sentence, clause, form = side.sentences[head], side.clauses[head], side.forms[head]
    own = set() if swap else set(span)
    new = [n for n in sentence if n in side.changed_set and side.forms[n].content and n not in own]
    later = range(span.stop, clause.stop)
    around = {side.key(span.start - 1), side.key(span.stop)}
    before = side.keys[max(span.start - 2, 0) : span.start]
    return [
        side.coverage(sentence, own),
        side.coverage(sentence, set() if swap else proposed),
        side.coverage(clause, own),
        sum(not side.restated(at) for at in new),
        len(sentence),
        len(span),
        side.tags[head],
        form.penn,
        bool(form.bases),
        form.name,
        side.weights[head],
        bool((side.relation[head] & AKIN).any()),
        side.strength[head],
        any(clause.start <= at < span.start for at in side.negation),
        not side.language.LIST_SEPARATORS.isdisjoint(around - {"."}),
        not side.language.BOUNDS.isdisjoint(before),
        # "Not by Ann" does not deny "by Bo": what follows a negator must be said on both sides.
        sum(at in later for at in new if not side.restated(at)),
        sum(at in proposed for at in later),
        # "Ann Lee" is not replaced by a text that says "Lee" in another place.
        sum(side.restated(at) and side.partner[at] not in theirs for at in own) / len(span),
    ]


def _neighbour(side: Side, span: range, step: int, content: bool) -> int:
    """The nearest word before or after the phrase, within its sentence; else -1."""
    at, sentence = span[0 if step < 0 else -1] + step, side.sentences[span.start]
    while at in sentence:
        form = side.forms[at]
        if form.content or not (content or form.mark or side.tags[at] == Tag.DETERMINER):
            return at
        at += step
    return -1


def _anchored(side: Side, difference: Difference, step: int, content: bool) -> float:
    """1 if the phrases' neighbours are linked, and 0.5 if neither has one."""
    here = _neighbour(side, difference.a, step, content)
    there = _neighbour(side.other, difference.b, step, content)
    if min(here, there) < 0:
        return 0.5 if here == there else 0.25
    return float(side.partner[here] == there or side.related(here, there, AKIN))


def _follows_verb(side: Side, at: int) -> bool:
    return not VERBS.isdisjoint(side.tags[side.sentences[at].start : at])


def _same_order(side: Side, here: int, there: int) -> float:
    """The share of the shared words that stand before both of these words, or after both."""
    shared = [n for n in side.sentences[here] if side.forms[n].content and side.restated(n)]
    kept = sum((n < here) == (side.partner[n] < there) for n in shared)
    return kept / len(shared) if shared else 1


def _number_ratio(a: str, b: str) -> float:
    try:
        return abs(math.log((abs(float(a)) + 1e-9) / (abs(float(b)) + 1e-9)))
    except ValueError:
        return -1


def describe(
    pair: int, a: Side, differences: Sequence[Difference], wordnet: WordNet
) -> list[Proposal]:
    b, found = a.other, []
    proposed = words_of(differences)
    for difference in differences:
        here, there = _head(a, difference.a), _head(b, difference.b)
        # The better covered sentence comes first: a claim, where the other is its evidence.
        near, far = sorted(
            (
                _of_side(a, difference, here, proposed[0]),
                _of_side(b, difference.mirrored(), there, proposed[1]),
            ),
            reverse=True,
        )
        ours, theirs = a.forms[here], b.forms[there]
        linked = [a.partner[n] for n in a.sentences[here] if a.partner[n] >= 0]
        kinds = wordnet.kinds(ours.bases), wordnet.kinds(theirs.bases)
        shared = len(kinds[0] & kinds[1])
        both = [
            FLAGS.index(difference.kind),
            len(differences),
            a.partner[here] in difference.b,
            *(_anchored(a, difference, step, far) for far in (False, True) for step in (-1, 1)),
            sum(n in b.sentences[there] for n in linked) / len(linked) if linked else 1,
            ours.number and theirs.number and len(ours.key) == len(theirs.key),
            _number_ratio(ours.key, theirs.key) if ours.number and theirs.number else -1,
            JaroWinkler.similarity(ours.normal, theirs.normal),
            shared,
            shared / max(len(kinds[0] | kinds[1]), 1),
            difference.kind == Kind.CONFLICT
            and not (ours.key[0].isalnum() and theirs.key[0].isalnum()),
            _follows_verb(a, here) == _follows_verb(b, there),
            _same_order(a, here, there),
        ]
        found.append(Proposal(pair, difference, (here, there), [*near, *far, *both]))
    return found


def feature_rows(grid: WordGrid, proposals: Sequence[Proposal]) -> tuple[Array, Array]:
    """All features but the probe's, and the vectors that the probe reads."""
    pair = np.array([proposal.pair for proposal in proposals], int)
    a, b = np.array([proposal.heads for proposal in proposals], int).reshape(-1, 2).T
    a, b = a + grid.cells.a.first[pair], b + grid.cells.b.first[pair]
    cell = grid.cells.at(pair, a, b)
    bits = Relation.ANTONYM, Relation.SIBLING, Relation.NARROWER | Relation.BROADER
    columns = [
        *(grid.similarity[depth][cell] for depth in ("table", "middle", "top")),
        grid.cosine[pair],
        *(grid.relation[cell] & own > 0 for own in bits),
    ]
    described = np.array([proposal.features for proposal in proposals], float)
    described = described.reshape(len(pair), len(FEATURES) - len(_OF_VECTORS))
    vectors = [
        part
        for depth in (grid.vectors.table, grid.vectors.middle)
        for part in (np.abs(depth[a] - depth[b]), depth[a] + depth[b], 10 * depth[a] * depth[b])
    ]
    return np.column_stack([described, *columns]), np.hstack(vectors)


class FlagModel:
    """The probe is linear in two words' vectors, and estimates whether they exclude each other."""

    def __init__(self, folder: Folder) -> None:
        self._trees, self._stored = Trees(folder / TREES), load_file(folder / PROBE)

    def decide(self, grid: WordGrid, proposals: Sequence[Proposal]) -> list[Decision]:
        rows, vectors = feature_rows(grid, proposals)
        rows = np.hstack([rows, project(vectors, self._stored["weights"])])
        columns = dict(zip(FEATURES, rows.T, strict=True))
        chances = self._trees.predict(stacked(columns, self._trees.features))
        stored = self._stored.get("thresholds")
        raised, sure = migration.flag_thresholds(columns) if stored is None else stored
        if "wordy_threshold" in self._stored:
            raised = np.where(
                columns["far_new_words"] >= _WORDY, self._stored["wordy_threshold"], raised
            )
        decided = chances.tolist(), (chances >= raised).tolist(), (chances >= sure).tolist()
        return list(map(Decision, *decided))
