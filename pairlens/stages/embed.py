"""Stage: each distinct text through the encoder. Only the sentence vectors are stored."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pyarrow as pa

from pairlens.embedding import encoder
from pairlens.embedding.checkpoint import Checkpoint
from pairlens.embedding.encoder import Encoder, Vectors
from pairlens.embedding.word_tokens import WordTokenizer
from pairlens.models.folder import Model, in_both_routes
from pairlens.ragged import Array
from pairlens.stages.canonical import canonical_pairs
from pairlens.stages.pairs import is_raw
from pairlens.stages.stage import INDEX, Shard, Stage, table_of
from pairlens.text import english_lexicon
from pairlens.text.generic_lexicon import GenericLexicon
from pairlens.text.lexicon import Lexicon
from pairlens.text.words import Words, read_words

SCHEMA = pa.schema({"text": INDEX, "words": INDEX, "vector": pa.list_(pa.float16())})


def lexicon_of(model: Model) -> Lexicon:
    """For `Model.load`. In a script without spaces, the encoder's tokens are taken for words."""
    if model.is_multilingual:
        return GenericLexicon(WordTokenizer(Checkpoint.read(model / encoder.PIN)).cut)
    return model.load(english_lexicon.EnglishLexicon)


def words(shard: Shard) -> Words:
    texts = shard.get(canonical_pairs).texts
    return read_words(texts, shard.model.load(lexicon_of), is_raw(shard.pairs))


def vectors(shard: Shard) -> Vectors:
    return shard.model.load(Encoder).encode(shard.get(words))


def embed(shard: Shard) -> pa.Table:
    """Encodes each distinct text once, and keeps its sentence vector."""
    return _table(shard, shard.get(vectors))


def _whole_encoder(model: Model) -> Encoder:
    checkpoint = Checkpoint.read(model / encoder.PIN)
    if checkpoint.student:
        return Encoder(model, replace(checkpoint, student=""))
    return model.load(Encoder)


def embed_for_search(shard: Shard) -> pa.Table:
    """Encodes each distinct text with all layers, since a student finds fewer duplicates."""
    return _table(shard, shard.model.load(_whole_encoder).encode(shard.get(words)))


def _table(shard: Shard, found: Vectors) -> pa.Table:
    sentence = found.sentence.astype(np.float16)
    offsets = np.arange(len(sentence) + 1) * sentence.shape[1]
    columns = {
        "text": np.arange(len(sentence)),
        "words": shard.get(words).of_text.lengths,
        "vector": pa.ListArray.from_arrays(offsets, sentence.ravel()),
    }
    return table_of(columns, SCHEMA)


def sentence_vectors(shard: Shard) -> Array:
    """The stored vector of each pair's A, or zeros if the pair is not ok."""
    (shard, _), *mixed = shard.by_route()
    assert not mixed, "Each route has a vector space of its own."
    stored, text = shard.table("embed")["vector"].combine_chunks(), shard.pairs["a_text"]
    width = len(stored[0]) if len(stored) else shard.model.load(Encoder).width
    flat = stored.flatten().to_numpy().reshape(len(stored), width).astype(np.float32)
    return np.asarray(
        np.vstack([flat, np.zeros((1, width), np.float32)])[text.fill_null(-1).to_numpy()]
    )


_PARTS = (*in_both_routes(*encoder.PARTS), *english_lexicon.PARTS)
PARTS = (*_PARTS, *encoder.STUDENT_PARTS)
STAGE = Stage("embed", 9, embed, parts=PARTS, schema=SCHEMA)
FOR_SEARCH = replace(STAGE, run=embed_for_search, parts=_PARTS)
