"""Stage: tags, lemmas and chunks of each distinct text."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pairlens.stages.embed import vectors, words
from pairlens.stages.stage import INDEX, PAIRS, STRINGS, Shard, Stage, table_of
from pairlens.text import chunker
from pairlens.text.chunker import KINDS, Chunks
from pairlens.text.tagger import TAG_NAMES

SCHEMA = pa.schema(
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


def chunk_table(shard: Shard, found: Chunks) -> pa.Table:
    read, offsets = shard.get(words), found.words.offsets
    lemmas = pa.array([form.key for form in read.forms], pa.string()).take(read.form)
    columns = {
        "text": found.of_text.owner,
        "chunk": found.of_text.position,
        "start": read.start[found.words.first],
        "end": read.end[found.words.last],
        "kind": pa.array(KINDS).take(found.kind),
        "tags": pa.ListArray.from_arrays(offsets, pa.array(TAG_NAMES).take(found.tags)),
        "lemmas": pa.ListArray.from_arrays(offsets, lemmas),
    }
    return table_of(columns, SCHEMA)


def chunk(shard: Shard) -> pa.Table:
    """Cuts each text into phrases, with tags and lemmas."""
    if shard.model.is_multilingual:  # There is no tagger, so there is nothing to show.
        return SCHEMA.empty_table()
    model = shard.model.load(chunker.Chunker)
    return chunk_table(shard, model.chunk(shard.get(words), shard.get(vectors).middle))


def chunks(shard: Shard) -> Chunks:
    """The stage's table, as arrays."""
    if shard.model.is_multilingual:
        return Chunks.of_single_words(shard.get(words))
    listed = shard.table(STAGE.name)["tags"]
    tags = pc.index_in(pc.list_flatten(listed), pa.array(TAG_NAMES)).to_numpy()
    sizes = pc.list_value_length(listed).to_numpy()
    opens = np.zeros(len(tags), bool)
    opens[np.cumsum(sizes) - sizes] = True
    return Chunks.starting_at(opens, tags, shard.get(words))


STAGE = Stage("chunk", 3, chunk, (PAIRS, "embed"), chunker.PARTS, schema=SCHEMA)
