"""The stages' tables.

`row`, `pair` and `text` count from 0 within a shard. Sides are the user's A and B, and offsets
are `[start, end)` in code points of the text as the user gave it.
"""

import pyarrow as pa

INDEX = pa.int32()
SPANS = pa.list_(pa.list_(INDEX))
STRINGS = pa.list_(pa.string())

# An input row gives one pair, or one for each of its references. `a_text` and `b_text` number
# the shard's distinct texts, and are null unless the status is ok. `swapped` pairs are computed
# with B first.
PAIRS = pa.schema(
    {
        "pair": INDEX,
        "row": INDEX,
        "reference_index": INDEX,
        "a": pa.string(),
        "b": pa.string(),
        "status": pa.string(),
        "a_text": INDEX,
        "b_text": INDEX,
        "swapped": pa.bool_(),
    }
)

EMBED = pa.schema({"text": INDEX, "words": INDEX, "vector": pa.list_(pa.float16())})

CHUNK = pa.schema(
    {
        "text": INDEX,
        "chunk": INDEX,
        "start": INDEX,
        "end": INDEX,
        "kind": pa.string(),
        "tags": STRINGS,
        "lemmas": STRINGS,
    }
)

# `a_word` and `b_word` count from 0 within the text.
ALIGN_WORDS = pa.schema(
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

# A swap takes two rows, one for each party. `flag` may also be "agreed" or "reworded".
FLAGS = pa.schema(
    {
        "pair": INDEX,
        "flag": pa.string(),
        "a": pa.string(),
        "b": pa.string(),
        "a_words": pa.list_(INDEX),
        "b_words": pa.list_(INDEX),
    }
)

# A chunk that the other side does not answer has a row too: `NOALI`, with one side empty.
ALIGN_CHUNKS = pa.schema(
    {
        "pair": INDEX,
        "a_chunks": pa.list_(INDEX),
        "b_chunks": pa.list_(INDEX),
        "a_spans": SPANS,
        "b_spans": SPANS,
        "a": pa.string(),
        "b": pa.string(),
        "relation": pa.string(),
        "strength": pa.float64(),
        "flags": STRINGS,
    }
)

ALIGNMENT = pa.struct(
    {
        "a": pa.string(),
        "b": pa.string(),
        "a_spans": SPANS,
        "b_spans": SPANS,
        "relation": pa.string(),
        "strength": pa.float64(),
    }
)

# One row for each input row. `pair` is the pair whose result it is: the best reference's.
SCORE = pa.schema(
    {
        "row": INDEX,
        "pair": INDEX,
        "similarity": pa.float64(),
        "coverage_a": pa.float64(),
        "coverage_b": pa.float64(),
        "status": pa.string(),
        "flags": STRINGS,
        "explanation": pa.string(),
        "alignments": pa.list_(ALIGNMENT),
        "reference_index": INDEX,
    }
)
