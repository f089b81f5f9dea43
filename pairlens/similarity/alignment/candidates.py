"""Candidate chunk pairs for the link classifier, and their features in context."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pairlens.embedding.encoder import DEPTHS
from pairlens.ragged import Array, Ragged, unit
from pairlens.similarity.alignment.grid import Cells
from pairlens.similarity.alignment.phrases import AlignedWords, Columns, phrase_features

# A chunk is a candidate with this many of its most similar chunks on the other side.
_CLOSEST = 2


@dataclass(frozen=True)
class Candidates:
    cells: Cells
    cell: Array
    pair: Array
    a: Array
    b: Array
    features: Columns


def _rank(lines: Ragged, values: Array) -> Array:
    """Each cell's rank within its row or column, from 0."""
    ranks = np.empty(len(values), np.int64)
    ranks[lines.values[np.lexsort((-values[lines.values], lines.owner))]] = lines.position
    return ranks


def _margin(lines: Ragged, values: Array, at: Array) -> Array:
    """How far a cell stands above the best other cell of its row or column."""
    ordered = values[lines.values]
    top = lines.argmax(ordered)
    runner_up = ordered[top][lines.owner]
    ordered[top] = -1
    runner_up[top] = lines.max(ordered)
    runners_up = np.empty_like(values)
    runners_up[lines.values] = runner_up
    return np.asarray(values[at] - runners_up[at])


def find_candidates(aligned: AlignedWords) -> Candidates:
    grid, chunks, words = aligned.grid, aligned.chunks, aligned.grid.words
    owner = chunks.words.owner
    ends = ((owner[side.first], owner[side.last]) for side in (grid.cells.a, grid.cells.b))
    cells = Cells(*(Ragged.ranges(first, last + 1 - first) for first, last in ends))
    pair, a, b = cells.items()
    cosines = {
        depth: cells.products(
            unit(chunks.words.pool(getattr(grid.vectors, depth), grid.vectors.weight))[0]
        )
        for depth in DEPTHS
    }
    has_words = chunks.words.sum(~words.mark) > 0
    allowed = has_words[a] & has_words[b]
    cosines["mean"] = np.where(allowed, sum(cosines.values()) / np.float32(3), np.float32(-1))

    links = aligned.links
    linked = cells.at(links.pair, owner[links.a], owner[links.b])
    mass = np.bincount(linked, links.weight * grid.vectors.weight[links.a], len(pair))
    lines = [
        Ragged.groups(side.offsets[pair] + item - side.first[pair], len(side.values))
        for side, item in ((cells.a, a), (cells.b, b))
    ]
    ranks = [_rank(line, cosines["mean"]) for line in lines]
    at = np.flatnonzero(allowed & ((np.minimum(*ranks) < _CLOSEST) | (mass > 0)))
    pair, a, b = pair[at], a[at], b[at]

    features = phrase_features(aligned, pair, chunks.words.take(a), chunks.words.take(b))
    features |= {f"cosine_{name}": values[at] for name, values in cosines.items()}
    positions, counts = cells.positions(pair, a, b), (cells.a.lengths[pair], cells.b.lengths[pair])
    for side, item, line, rank, position, count in zip(
        "ab", (a, b), lines, ranks, positions, counts, strict=True
    ):
        features |= {f"{side}_lead_{name}": _margin(line, v, at) for name, v in cosines.items()}
        features[f"{side}_lead_mass"] = _margin(line, mass, at)
        features[f"{side}_rank"] = rank[at]
        features[f"{side}_place"] = position
        features[f"{side}_after"] = count - position
        features[f"{side}_kind"] = chunks.kind[item]
        features[f"{side}_kind_before"] = np.where(position > 0, chunks.kind[item - 1], -1)
        following = chunks.kind[(item + 1) % len(chunks.kind)]
        features[f"{side}_kind_after"] = np.where(position + 1 < count, following, -1)
    features["shift"] = np.abs((positions[0] + 0.5) / counts[0] - (positions[1] + 0.5) / counts[1])
    for down, right in ((-1, -1), (1, 1), (-1, 0), (1, 0), (0, -1), (0, 1), (-1, 1), (1, -1)):
        inside = np.ones(len(at), bool)
        for position, count, step in zip(positions, counts, (down, right), strict=True):
            inside &= (position + step >= 0) & (position + step < count)
        near = cells.at(pair, a + down * inside, b + right * inside)
        features[f"near_{down + 1}{right + 1}"] = np.where(inside, cosines["mean"][near], -2)
    return Candidates(cells, at, pair, a, b, features)
