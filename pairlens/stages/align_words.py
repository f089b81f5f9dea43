"""Stage: one-to-one links between the words of each pair."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from pairlens.alignment import words as method
from pairlens.alignment.grid import WordGrid, word_grid
from pairlens.alignment.phrases import AlignedWords
from pairlens.stages.canonical import as_computed, as_stored, canonical_pairs
from pairlens.stages.chunk import chunks
from pairlens.stages.embed import vectors, words
from pairlens.stages.stage import INDEX, PAIRS, Shard, Stage
from pairlens.text.lexicon import Lexicon

# `a_word` and `b_word` count from 0 within the text.
SCHEMA = pa.schema(
    {
        "pair": INDEX,
        "a_word": INDEX,
        "b_word": INDEX,
        "a_start": INDEX,
        "a_end": INDEX,
        "b_start": INDEX,
        "b_end": INDEX,
        "similarity": pa.float32(),
    }
)


def grid(shard: Shard) -> WordGrid:
    pairs, wordnet = shard.get(canonical_pairs), shard.model.load(Lexicon).wordnet
    return word_grid(shard.get(words), shard.get(vectors), wordnet, pairs.a, pairs.b)


def align_words(shard: Shard) -> pa.Table:
    """Matches the words of each pair by the Hungarian method."""
    links, read = method.align_words(shard.get(grid)), shard.get(words)
    columns = {"pair": links.pair, "similarity": links.weight.astype(np.float32)}
    for side, at in (("a", links.a), ("b", links.b)):
        columns[f"{side}_word"] = read.of_text.position[at]
        columns[f"{side}_start"], columns[f"{side}_end"] = read.start[at], read.end[at]
    return as_stored(shard, columns, SCHEMA)


def aligned_words(shard: Shard) -> AlignedWords:
    """The stage's table and the chunks, as arrays beside the word grid."""
    table, cells = as_computed(shard, STAGE.name), shard.get(grid).cells
    pair, a, b, weight = (table[n].to_numpy() for n in ("pair", "a_word", "b_word", "similarity"))
    links = method.Links(pair, a + cells.a.first[pair], b + cells.b.first[pair], weight)
    return AlignedWords(shard.get(grid), shard.get(chunks), links)


STAGE = Stage("align_words", 1, align_words, (PAIRS, "embed"), schema=SCHEMA)
