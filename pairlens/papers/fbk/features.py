"""Table 1: the 245 features of a chunk pair."""

from __future__ import annotations

import numpy as np

from pairlens.evaluation.datasets import DOMAINS
from pairlens.papers.fbk import baseline, lexical, spaces
from pairlens.papers.fbk.chunk_tags import TAGS, chunk_tags
from pairlens.papers.fbk.lines import chunk_pairs, domain_of, is_chunked
from pairlens.papers.fbk.taxonomy import Taxonomy
from pairlens.ragged import Array, unit
from pairlens.stages.chunk import chunks
from pairlens.stages.embed import vectors, words
from pairlens.stages.shard import Shard
from pairlens.text.chunker import Chunker
from pairlens.text.lexicon import Lexicon


def _sided(*names: str) -> list[str]:
    return [f"{side}_{name}" for side in "ab" for name in names]


GROUPS = {
    "chunk tags": _sided(*(f"tag_{tag.lower()}" for tag in TAGS)),
    "overlap": _sided(*lexical.OVERLAPS),
    "WordNet": _sided(*lexical.WORDNET),
    "embedding": _sided(*(f"vector_{n}" for n in range(spaces.SIZE))),
    "cosines": [f"cosine_{name}" for name in spaces.NAMES],
    "baseline": list(baseline.NAMES),
    "domain": [f"domain_{name.replace('-', '_')}" for name in DOMAINS],
}
NAMES = [name for names in GROUPS.values() for name in names]


def feature_matrix(shard: Shard) -> Array:
    """A row for each chunk pair, and a column for each of `NAMES`."""
    model, read, cut, encoded = shard.model, shard.get(words), shard.get(chunks), shard.get(vectors)
    _, a, b = shard.get(chunk_pairs)
    if not len(a):
        return np.zeros((0, len(NAMES)), np.float32)
    own = model.load(Chunker).chunk(read, encoded.middle) if is_chunked(shard) else cut
    tags = chunk_tags(cut, own, read)
    ways = [lexical.Towards(cut.words.take(x), cut.words.take(y)) for x, y in ((a, b), (b, a))]
    sources = model.load(Lexicon).wordnet, model.load(Taxonomy)
    in_spaces = model.load(spaces.Spaces).of(read, encoded.table)
    means = [spaces.chunk_means(cut.words, space) for space in in_spaces]
    columns = [
        tags[a],
        tags[b],
        *(column for way in ways for column in lexical.overlaps(way, read)),
        *(column for way in ways for column in lexical.wordnet_features(way, read, *sources)),
        means[0][a],
        means[0][b],
        *(np.einsum("ij,ij->i", space[a], space[b]) for space, _ in map(unit, means)),
        shard.get(baseline.baseline),
        np.tile(np.array(DOMAINS) == domain_of(shard), (len(a), 1)),
    ]
    return np.column_stack([column.astype(np.float32) for column in columns])
