"""Word links by maximum-weight matching (Kuhn 1955; Maharjan et al. 2017, 3.2.1)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pairlens.ragged import Array, Ragged
from pairlens.similarity.alignment.grid import Cells, WordGrid

THRESHOLD = 0.33
# The multilingual encoder's vectors are centred, so related words have lower cosines.
_THRESHOLD_IF_CENTRED = 0.22


@dataclass(frozen=True)
class Links:
    """Links between items of A and of B, ordered by pair and then by A's item."""

    pair: Array
    a: Array
    b: Array
    weight: Array


def match(cells: Cells, weights: Array) -> Links:
    """The best one-to-one links of each pair. Cells of weight 0 are never linked."""
    from scipy.optimize import linear_sum_assignment  # Slow to import.

    found = [linear_sum_assignment(matrix, maximize=True) for matrix in cells.matrices(weights)]
    pair = np.repeat(np.arange(len(found)), np.minimum(cells.a.lengths, cells.b.lengths))
    a, b = (
        np.concatenate([links[n] for links in found] or [pair]) + side.first[pair]
        for n, side in enumerate((cells.a, cells.b))
    )
    weight = weights[cells.at(pair, a, b)]
    kept = weight > 0
    return Links(pair[kept], a[kept], b[kept], weight[kept])


def align_words(grid: WordGrid) -> Links:
    """Links all but punctuation. Ties go to the word at the nearest relative position."""
    words, blend = grid.words, grid.similarity["blend"]
    pair, a, b = grid.cells.items()
    x, y = grid.cells.positions(pair, a, b)
    apart = np.abs(x / grid.cells.a.lengths[pair] - y / grid.cells.b.lengths[pair])
    least = np.where(words.each(lambda f: f.language.has_grammar), THRESHOLD, _THRESHOLD_IF_CENTRED)
    allowed = (blend >= least[a].astype(np.float32)) & ~words.mark[a] & ~words.mark[b]
    # Squaring keeps one exact match from being traded for two loose ones.
    links = match(grid.cells, allowed * (blend**2 + 0.03 - 0.03 * apart))
    return Links(links.pair, links.a, links.b, blend[grid.cells.at(links.pair, links.a, links.b)])


@dataclass(frozen=True)
class Partners:
    """For each word on one side of each pair: the word that it is linked to, or -1."""

    words: Ragged
    word: Array
    weight: Array

    def at(self, pair: Array, word: Array) -> Array:
        return np.asarray(self.words.offsets[pair] + word - self.words.first[pair])


def partners(cells: Cells, links: Links) -> tuple[Partners, Partners]:
    def of(words: Ragged, own: Array, other: Array) -> Partners:
        found = Partners(words, np.full(len(words.values), -1), np.zeros(len(words.values)))
        at = found.at(links.pair, own)
        found.word[at], found.weight[at] = other, links.weight
        return found

    return of(cells.a, links.a, links.b), of(cells.b, links.b, links.a)
