"""Fits the chunk aligner on the iSTS training pairs, each taken both ways round."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import lightgbm
import numpy as np

from pairlens.evaluation.datasets import Aligned
from pairlens.linear import out_of_fold
from pairlens.models.folder import open_model
from pairlens.ragged import Array, Ragged
from pairlens.records import RELATIONS
from pairlens.similarity.alignment import chunks as aligner
from pairlens.similarity.alignment.candidates import find_candidates
from pairlens.similarity.alignment.phrases import as_rows
from pairlens.stages.align_words import aligned_words
from pairlens.stages.chunk import chunks
from pairlens.stages.embed import words
from pairlens.stages.stage import Shard
from pairlens.training.fitting import boost, fit_probe, save_trees, save_weights
from pairlens.training.gold_links import GoldLink, gold_links, shard_as_given, turned
from pairlens.training.made_links import made_links

_PROBE_RIDGE = 8.0


class Examples(NamedTuple):
    candidates: Array
    linked: Array
    groups: Array
    differences: Array
    relation: Array
    strength: Array
    source: Array


def _differs(shard: Shard, link: GoldLink) -> bool:
    """A made pair's untouched chunks teach nothing."""
    keys, inside = shard.get(words).key, shard.get(chunks).words
    a, b = (keys[inside.take(np.array(side)).values] for side in (link.a, link.b))
    return not np.array_equal(a, b)


def examples(folder: Path, pairs: Sequence[Aligned]) -> Examples:
    real = len(pairs)
    pairs = [*pairs, *made_links(open_model(folder), pairs)]
    both = [*pairs, *map(turned, pairs)]
    shard = shard_as_given(open_model(folder), both, chunked=True)
    known = shard.get(aligned_words)
    found = find_candidates(known)
    places = zip(found.pair.tolist(), found.a.tolist(), found.b.tolist(), strict=True)
    offered = {place: n for n, place in enumerate(places)}
    linked, kept, leads = np.zeros(len(offered), bool), [], []
    for link in gold_links(shard, both):
        own = [
            n for a in link.a for b in link.b if (n := offered.get((link.pair, a, b))) is not None
        ]
        linked[own] = True
        if own and (link.pair % len(pairs) < real or _differs(shard, link)):
            kept.append(link)
            leads.append(own[found.features["cosine_mean"][own].argmax()])
    pair, a, b, relation, strength = zip(*kept, strict=True)
    groups = aligner.Groups(np.array(pair), Ragged.of(a), Ragged.of(b), np.array(leads))
    return Examples(
        as_rows(found.features),
        linked,
        as_rows(aligner.group_features(known, found, groups)),
        aligner.difference(known, groups),
        np.array(relation),
        np.array(strength),
        groups.pair % len(pairs),
    )


def fit_aligner(folder: Path, pairs: Sequence[Aligned]) -> None:
    seen = examples(folder, pairs)
    data = lightgbm.Dataset(seen.candidates, seen.linked)
    link = boost(data, 150, objective="binary", num_leaves=24, learning_rate=0.08)
    save_trees(link, folder / aligner.LINK)

    kinds = len(RELATIONS) - 1
    targets = np.column_stack([np.eye(kinds)[seen.relation], seen.strength / 5]).astype(np.float32)
    targets -= targets.mean(axis=0)

    def probe(fitted: Array | slice) -> Array:
        return fit_probe(seen.differences[fitted], targets[fitted], _PROBE_RIDGE)

    probed = out_of_fold(seen.source, lambda fitted, held: seen.differences[held] @ probe(fitted))
    rows = np.hstack([seen.groups, probed])
    settings = {"num_leaves": 12, "min_data_in_leaf": 20, "feature_fraction": 0.2}
    data = lightgbm.Dataset(rows, seen.relation)
    relation = boost(data, 100, objective="multiclass", num_class=kinds, **settings)
    unequal = seen.relation != RELATIONS.index("EQUI")
    strength = boost(lightgbm.Dataset(rows[unequal], seen.strength[unequal]), 100, **settings)
    save_trees(relation, folder / aligner.RELATION)
    save_trees(strength, folder / aligner.STRENGTH)
    save_weights({"weights": probe(slice(None))}, folder / aligner.PROBE)
