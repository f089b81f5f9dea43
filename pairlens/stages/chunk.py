"""Stage: tags, lemmas and chunks of each distinct text."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pairlens.stages import schemas
from pairlens.stages.embed import vectors, words
from pairlens.stages.shard import Shard
from pairlens.stages.stage import PAIRS, Stage
from pairlens.text import chunker
from pairlens.text.chunker import KINDS, Chunks
from pairlens.text.tagger import TAG_NAMES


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
    return pa.table(columns, schema=schemas.CHUNK)


def chunk(shard: Shard) -> pa.Table:
    model = shard.model.load(chunker.Chunker)
    return chunk_table(shard, model.chunk(shard.get(words), shard.get(vectors).middle))


def chunks(shard: Shard) -> Chunks:
    """The stage's table, as arrays."""
    listed = shard.table(STAGE.name)["tags"]
    tags = pc.index_in(pc.list_flatten(listed), pa.array(TAG_NAMES)).to_numpy()
    sizes = pc.list_value_length(listed).to_numpy()
    opens = np.zeros(len(tags), bool)
    opens[np.cumsum(sizes) - sizes] = True
    return Chunks.starting_at(opens, tags, shard.get(words))


STAGE = Stage("chunk", 1, chunk, (PAIRS, "embed"), chunker.PARTS)
