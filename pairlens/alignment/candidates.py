"""Candidate chunk pairs for the link classifier, and their features in context."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pairlens.alignment.grid import Cells
from pairlens.alignment.phrases import AlignedWords, Columns, phrase_features
from pairlens.embedding.encoder import DEPTHS
from pairlens.ragged import Array, Ragged, unit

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
    sides = (words.of_text.owner[side.first] for side in (grid.cells.a, grid.cells.b))
    cells = Cells(*(chunks.of_text.take(texts) for texts in sides))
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

    links, owner = aligned.links, chunks.words.owner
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
    position, count = chunks.of_text.position, chunks.of_text.lengths[chunks.of_text.owner]
    for side, item, line, rank in zip("ab", (a, b), lines, ranks, strict=True):
        features |= {f"{side}_lead_{name}": _margin(line, v, at) for name, v in cosines.items()}
        features[f"{side}_lead_mass"] = _margin(line, mass, at)
        features[f"{side}_rank"] = rank[at]
        features[f"{side}_place"] = position[item]
        features[f"{side}_after"] = count[item] - position[item]
        features[f"{side}_kind"] = chunks.kind[item]
        features[f"{side}_kind_before"] = np.where(position[item] > 0, chunks.kind[item - 1], -1)
        following = chunks.kind[(item + 1) % len(position)]
        features[f"{side}_kind_after"] = np.where(position[item] + 1 < count[item], following, -1)
    features["shift"] = np.abs((position[a] + 0.5) / count[a] - (position[b] + 0.5) / count[b])
    for down, right in ((-1, -1), (1, 1), (-1, 0), (1, 0), (0, -1), (0, 1), (-1, 1), (1, -1)):
        inside = np.ones(len(at), bool)
        for item, step in ((a, down), (b, right)):
            inside &= (position[item] + step >= 0) & (position[item] + step < count[item])
        near = cells.at(pair, a + down * inside, b + right * inside)
        features[f"near_{down + 1}{right + 1}"] = np.where(inside, cosines["mean"][near], -2)
    return Candidates(cells, at, pair, a, b, features)
