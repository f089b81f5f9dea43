"""Chunk links: the organisers' baseline (Agirre et al. 2016), and the network's (section 2.4)."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from pairlens.papers.fbk.lexical import tokens_of
from pairlens.papers.fbk.lines import chunk_pairs
from pairlens.papers.fbk.network import Odds
from pairlens.ragged import Array
from pairlens.similarity.alignment.links import Link, typed
from pairlens.stages.align_chunks import link_table
from pairlens.stages.canonical import canonical_pairs
from pairlens.stages.chunk import chunks
from pairlens.stages.embed import words
from pairlens.stages.stage import Shard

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


def network_links(shard: Shard, odds: Odds) -> pa.Table:
    """The first classifier alone says what is linked, so the others' `NOALI` and 0 are passed over.

    As the task demands, `EQUI` has strength 5 and any other relation 1 to 4.
    """
    linked = shard.get(alignable) & (odds.alignment[:, 1] > odds.alignment[:, 0])
    strengths = odds.strength[linked, 1:5].argmax(axis=1) + 1
    return _table(shard, linked, *typed(odds.relation[linked, :-1], strengths))


def baseline_links(shard: Shard) -> pa.Table:
    linked = shard.get(baseline)[:, 0]
    count = np.count_nonzero(linked)
    return _table(shard, linked, ["EQUI"] * count, [5] * count)


def _table(shard: Shard, linked: Array, relations: list[str], strengths: list[float]) -> pa.Table:
    position, (pair, a, b) = shard.get(chunks).of_text.position, shard.get(chunk_pairs)
    ours, theirs = (position[side[linked], None].tolist() for side in (a, b))
    links: list[list[Link]] = [[] for _ in shard.get(canonical_pairs).pair]
    for at, link in zip(pair[linked], map(Link, ours, theirs, relations, strengths), strict=True):
        links[at].append(link)
    return link_table(shard, links)
