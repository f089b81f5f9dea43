"""The stages of FBK's models. Their `pairs` table comes from `lines.pair_table`."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pyarrow as pa

from pairlens.papers.fbk import lexical, network, spaces
from pairlens.papers.fbk.features import NAMES, feature_matrix
from pairlens.papers.fbk.lines import chunk_pairs, domain_of, is_chunked
from pairlens.papers.fbk.links import network_links
from pairlens.ragged import Array
from pairlens.stages import align_chunks, chunk, embed
from pairlens.stages.canonical import canonical_pairs
from pairlens.stages.ists import given_chunks
from pairlens.stages.stage import INDEX, PAIRS, Shard, Stage


def _chunk(shard: Shard) -> pa.Table:
    return given_chunks(shard) if is_chunked(shard) else chunk.chunk(shard)


def _feature_table(shard: Shard) -> pa.Table:
    position, (pair, a, b) = shard.get(chunk.chunks).of_text.position, shard.get(chunk_pairs)
    numbers = shard.get(canonical_pairs).pair[pair], position[a], position[b]
    columns = {
        name: pa.array(column, INDEX)
        for name, column in zip(("pair", "a_chunk", "b_chunk"), numbers, strict=True)
    }
    return pa.table(columns | dict(zip(NAMES, feature_matrix(shard).T, strict=True)))


def features(shard: Shard) -> Array:
    """The features' table, as a matrix."""
    table = shard.table(FEATURES.name)
    return np.column_stack([table[name].to_numpy() for name in NAMES])


def links_by(networks: network.Networks, shard: Shard) -> pa.Table:
    weights = network.for_domain(networks, domain_of(shard))
    return network_links(shard, network.classify(weights, shard.get(features)))


def _align_chunks(shard: Shard) -> pa.Table:
    return links_by(shard.model.load(network.load_networks), shard)


BORROWED = (embed.STAGE, replace(chunk.STAGE, run=_chunk))
FEATURES = Stage(
    "chunk_pair_features",
    1,
    _feature_table,
    (PAIRS, "embed", "chunk"),
    (lexical.PART, *spaces.PARTS),
)
LINKS = replace(
    align_chunks.STAGE,
    version=1,
    run=_align_chunks,
    needs=(PAIRS, "chunk", FEATURES.name),
    parts=(network.PART,),
)
STAGES: tuple[Stage, ...] = (*BORROWED, FEATURES, LINKS)
