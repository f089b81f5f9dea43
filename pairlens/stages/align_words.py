"""Stage: one-to-one links between the words of each pair."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from pairlens.ragged import Array
from pairlens.similarity.alignment import words as method
from pairlens.similarity.alignment.grid import WordGrid, word_grid
from pairlens.similarity.alignment.phrases import AlignedWords
from pairlens.similarity.alignment.windows import match_windows
from pairlens.stages.canonical import as_computed, as_stored, canonical_pairs
from pairlens.stages.chunk import chunks
from pairlens.stages.embed import lexicon_of, vectors, words
from pairlens.stages.stage import INDEX, PAIRS, Shard, Stage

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
    pairs, wordnet = shard.get(canonical_pairs), shard.model.load(lexicon_of).wordnet
    read, encoded = shard.get(words), shard.get(vectors)
    windows = match_windows(read, encoded, shard.get(chunks).words.first, pairs.a, pairs.b)
    return word_grid(read, encoded, wordnet, windows)


def word_numbers(shard: Shard, side: str, pair: Array, position: Array) -> Array:
    """The shard's numbers for the words at these positions of each pair's side "a" or "b"."""
    texts = getattr(shard.get(canonical_pairs), side)
    return np.asarray(shard.get(words).of_text.first[texts[pair]] + position)


def align_words(shard: Shard) -> pa.Table:
    """Matches the words of each pair by the Hungarian method."""
    links, read = method.align_words(shard.get(grid)), shard.get(words)
    pair = shard.get(grid).windows.pair[links.pair]
    columns = {"pair": pair, "similarity": links.weight.astype(np.float32)}
    for side, at in (("a", links.a), ("b", links.b)):
        columns[f"{side}_word"] = read.of_text.position[at]
        columns[f"{side}_start"], columns[f"{side}_end"] = read.start[at], read.end[at]
    return as_stored(shard, columns, SCHEMA)


def aligned_words(shard: Shard) -> AlignedWords:
    """The stage's table and the chunks, as arrays beside the word grid."""
    table = as_computed(shard, STAGE.name)
    pair, weight = table["pair"].to_numpy(), table["similarity"].to_numpy()
    a, b = (word_numbers(shard, side, pair, table[f"{side}_word"].to_numpy()) for side in "ab")
    links = method.Links(shard.get(grid).windows.holding("a", pair, a), a, b, weight)
    return AlignedWords(shard.get(grid), shard.get(chunks), links)


STAGE = Stage("align_words", 2, align_words, (PAIRS, "embed", "chunk"), schema=SCHEMA)
