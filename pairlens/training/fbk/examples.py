"""Labelled chunk pairs, and the mini-batches of section 2.3."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from pairlens.evaluation.datasets import Aligned
from pairlens.models.folder import Model
from pairlens.papers.fbk.lines import chunk_pairs, pair_table
from pairlens.papers.fbk.links import alignable
from pairlens.papers.fbk.recipe import features
from pairlens.ragged import Array
from pairlens.recipes import shard_of
from pairlens.records import RELATIONS
from pairlens.training.gold_links import gold_links, lines


class Examples(NamedTuple):
    """The features of chunk pairs, and their class for each classifier."""

    features: Array
    alignment: Array
    relation: Array
    strength: Array


def examples_of(model: Model, pairs: Sequence[Aligned]) -> Examples:
    """From the given chunks of pairs of one domain. A link of several chunks links each to each."""
    shard = shard_of(model, pair_table(*lines(pairs, True), True, pairs[0].domain))
    gold = {
        cell: (1, link.relation, round(link.strength))
        for link in gold_links(shard, pairs)
        for cell in product([link.pair], link.a, link.b)
    }
    unlinked = (0, RELATIONS.index("NOALI"), 0)
    labels = [gold.get(cell, unlinked) for cell in zip(*shard.get(chunk_pairs), strict=True)]
    kept = shard.get(alignable)
    return Examples(shard.get(features)[kept], *np.array(labels)[kept].T)


def joined(parts: Sequence[Examples]) -> Examples:
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def epoch(aligned: Array, size: int, share: float, random: np.random.Generator) -> Iterator[Array]:
    """Random batches with a fixed share of aligned pairs, until each of those has been used."""
    each = round(size * share)
    steps = -(-np.count_nonzero(aligned) // each)
    drawn = [
        np.resize(random.permutation(np.flatnonzero(kind)), (steps, count))
        for kind, count in ((aligned == 1, each), (aligned == 0, size - each))
    ]
    yield from np.hstack(drawn)
