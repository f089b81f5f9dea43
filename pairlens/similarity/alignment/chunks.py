"""Typed chunk alignment: which chunks correspond, in what relation, and how strongly."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from safetensors.numpy import load_file

from pairlens.ragged import Array, Ragged, project, ratio
from pairlens.records import RELATIONS, Folder
from pairlens.similarity.alignment.candidates import Candidates, find_candidates
from pairlens.similarity.alignment.phrases import AlignedWords, Columns, as_rows, phrase_features
from pairlens.similarity.alignment.words import match
from pairlens.text.wordnet import Relation
from pairlens.trees import Trees

LINK, RELATION, STRENGTH = "link.txt", "relation.txt", "strength.txt"
PROBE = "relation.safetensors"
PARTS = (LINK, RELATION, STRENGTH, PROBE)
MATCHED_ABOVE = 0.45
ADDED_ABOVE = 0.42
_UNRELATED = 0.25
# Of a word link's weight.
_CLOSE, _TRANSLATED, _VERY_CLOSE = 0.35, 0.5, 0.55


@dataclass(frozen=True)
class Groups:
    """Sets of chunks that are aligned. `lead` is the candidate that each group started from."""

    pair: Array
    a: Ragged
    b: Ragged
    lead: Array


def choose_links(candidates: Candidates, probability: Array) -> Groups:
    """The best one-to-one links; a likely further link brings a free chunk into one of them."""
    cells = candidates.cells
    weights = np.zeros(cells.offsets[-1])
    weights[candidates.cell] = np.where(probability > MATCHED_ABOVE, probability, 0)
    links = match(cells, weights)
    lead = np.searchsorted(candidates.cell, cells.at(links.pair, links.a, links.b))
    pairs, ends = candidates.pair.tolist(), (candidates.a.tolist(), candidates.b.tolist())
    members = [[[side[n]] for n in lead.tolist()] for side in ends]
    taken = [{(pairs[n], side[n]): g for g, n in enumerate(lead.tolist())} for side in ends]
    likely = probability > ADDED_ABOVE
    likely[lead] = False
    for n in np.flatnonzero(likely)[np.argsort(-probability[likely], kind="stable")].tolist():
        found = [taken[side].get((pairs[n], ends[side][n])) for side in (0, 1)]
        for side in (0, 1):
            if found[side] is None and (group := found[1 - side]) is not None:
                taken[side][pairs[n], ends[side][n]] = group
                members[side][group] = sorted([*members[side][group], ends[side][n]])
    return Groups(links.pair, Ragged.of(members[0]), Ragged.of(members[1]), lead)


def group_features(aligned: AlignedWords, candidates: Candidates, groups: Groups) -> Columns:
    a, b = aligned.chunks.words.merge(groups.a), aligned.chunks.words.merge(groups.b)
    context = {name: values[groups.lead] for name, values in candidates.features.items()}
    sizes = {"a_chunks": groups.a.lengths, "b_chunks": groups.b.lengths}
    return context | phrase_features(aligned, groups.pair, a, b) | sizes


def difference(aligned: AlignedWords, groups: Groups) -> Array:
    """The vectors that the relation probe reads: how the two sides differ, and what they share."""
    vectors = aligned.grid.vectors
    sides = []
    for chunks in (groups.a, groups.b):
        words = aligned.chunks.words.merge(chunks)
        weight = vectors.weight[words.values]
        sides.append(words.pool(vectors.middle, ratio(weight, words.sum(weight)[words.owner])))
    a, b = sides
    return np.hstack([a - b, np.abs(a - b), a + b])


class ChunkAligner:
    def __init__(self, folder: Folder) -> None:
        self._link = Trees(folder / LINK, early_stop=True)
        self._relation, self._strength = Trees(folder / RELATION), Trees(folder / STRENGTH)
        self._probe = load_file(folder / PROBE)["weights"]

    def align(self, aligned: AlignedWords) -> tuple[Groups, Array, Array]:
        """The groups, the probability of each relation for each, and their strengths."""
        candidates = find_candidates(aligned)
        groups = choose_links(candidates, self._link.predict(as_rows(candidates.features)))
        probed = project(difference(aligned, groups), self._probe)
        rows = np.hstack([as_rows(group_features(aligned, candidates, groups)), probed])
        relations = self._relation.predict(rows)
        relations[_trades_unrelated_words(aligned, groups), RELATIONS.index("EQUI")] = 0
        return groups, relations, self._strength.predict(rows)


def _trades_unrelated_words(aligned: AlignedWords, groups: Groups) -> Array:
    """Context makes "makes" and "melts" look alike. Each side has just one such word."""
    words = (aligned.chunks.words.merge(chunks) for chunks in (groups.a, groups.b))
    a, b = (
        side.own.min(np.where(side.content, side.best("lexical"), 1))
        + (side.own.sum(side.content) != 1)
        for side in aligned.facing(groups.pair, *words)
    )
    return np.asarray(np.maximum(a, b) < _UNRELATED)


def from_word_links(aligned: AlignedWords) -> tuple[Groups, list[str], list[float]]:
    """Groups, relations and strengths, where each word is a chunk. A run of shared words is one.

    Nothing here tells a synonym from an opposite, so only a translation is ever `EQUI` to another
    word.
    """
    grid, links = aligned.grid, aligned.links
    same = grid.relation[grid.cells.at(links.pair, links.a, links.b)] == Relation.SAME
    follows = (np.diff(links.a, prepend=-2) == 1) & (np.diff(links.b, prepend=-2) == 1)
    goes_on = same & np.roll(same, 1) & follows & (np.diff(links.pair, prepend=-1) == 0)
    starts = np.flatnonzero(~goes_on)
    a, b = (Ragged(side, np.append(starts, len(side))) for side in (links.a, links.b))
    is_translated = grid.is_mixed[links.pair] & (links.weight >= _TRANSLATED)
    is_equivalent, is_close = (same | is_translated)[starts], links.weight[starts] >= _CLOSE
    relations = np.select([is_equivalent, is_close], ["EQUI", "SIMI"], "REL")
    strengths = np.select(
        [is_equivalent, links.weight[starts] >= _VERY_CLOSE, is_close], [5.0, 4.0, 3.0], 2.0
    )
    return Groups(links.pair[starts], a, b, starts), relations.tolist(), strengths.tolist()
