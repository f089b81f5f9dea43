"""The organisers' baseline (Agirre et al. 2016): chunks linked one to one by shared tokens."""

from __future__ import annotations

import numpy as np

from pairlens.papers.fbk.lexical import tokens_of
from pairlens.papers.fbk.lines import chunk_pairs
from pairlens.ragged import Array
from pairlens.stages.chunk import chunks
from pairlens.stages.embed import words
from pairlens.stages.shard import Shard

NAMES = ("baseline_aligned", "baseline_a_unaligned", "baseline_b_unaligned")


def alignable(shard: Shard) -> Array:
    """The chunk pairs in which neither chunk is punctuation alone."""
    spoken = shard.get(chunks).words.sum(~shard.get(words).mark) > 0
    _, a, b = shard.get(chunk_pairs)
    return np.asarray(spoken[a] & spoken[b])


def baseline(shard: Shard) -> Array:
    """For each chunk pair, the three `NAMES`. Most shared tokens go first, then earlier chunks."""
    read = shard.get(words)
    tokens = np.where(read.mark, -1, tokens_of(read)).tolist()
    held = [{tokens[n] for n in chunk} - {-1} for chunk in shard.get(chunks).words.lists()]
    cells = list(zip(*(column.tolist() for column in shard.get(chunk_pairs)), strict=True))
    shared = np.array([len(held[a] & held[b]) for _, a, b in cells], int)
    found = np.zeros((len(cells), len(NAMES)), bool)
    taken_a, taken_b = set(), set()
    for at in np.argsort(-shared, kind="stable")[: np.count_nonzero(shared)].tolist():
        pair, a, b = cells[at]
        if (pair, a) not in taken_a and (pair, b) not in taken_b:
            found[at, 0] = True
            taken_a.add((pair, a))
            taken_b.add((pair, b))
    found[:, 1] = [(pair, a) not in taken_a for pair, a, _ in cells]
    found[:, 2] = [(pair, b) not in taken_b for pair, _, b in cells]
    return found
