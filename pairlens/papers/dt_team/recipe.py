"""The stages of `dt-r1`, `dt-r2` and `dt-r3`. Only the last differs between the three."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pairlens.embedding import word_vectors
from pairlens.embedding.encoder import Encoder
from pairlens.embedding.word_vectors import WordVectors
from pairlens.models import gmm
from pairlens.papers.dt_team import formulas, lexical, networks, ppdb, runs
from pairlens.ragged import Array
from pairlens.records import Folder
from pairlens.stages.canonical import canonical_pairs, feature_columns, feature_table
from pairlens.stages.chunk import chunks
from pairlens.stages.embed import words
from pairlens.stages.score import score_stage, score_table
from pairlens.stages.stage import PAIRS, Shard, Stage
from pairlens.text.english_lexicon import EnglishLexicon

VECTORS = "word2vec"


def _word2vec(folder: Folder) -> WordVectors:
    return WordVectors.load(folder, VECTORS)


def _tagged(shard: Shard) -> lexical.TaggedPairs:
    pairs, wordnet = shard.get(canonical_pairs), shard.model.load(EnglishLexicon).wordnet
    return lexical.TaggedPairs(shard.get(words), shard.get(chunks).tags, wordnet, pairs.a, pairs.b)


def _composed(shard: Shard) -> dict[str, Array]:
    known = shard.model.load(networks.Networks.load)
    return {name: known.encode(name, shard.get(words)) for name in networks.NETWORKS}


def tuned_rows(shard: Shard) -> dict[str, Array]:
    """What each logistic model reads. The sentence encoder stands in for skip-thought."""
    stored, pairs = (
        pc.list_flatten(shard.table("embed")["vector"]).to_numpy(),
        shard.get(canonical_pairs),
    )
    width = shard.model.load(Encoder).width
    vectors = shard.get(_composed)["dssm"], stored.reshape(-1, width).astype(np.float32)
    return {
        name: formulas.pair_rows(own[pairs.a], own[pairs.b])
        for name, own in zip(formulas.TUNED, vectors, strict=True)
    }


def dt_counts(shard: Shard) -> pa.Table:
    return feature_table(shard, lexical.count_features(shard.get(_tagged)))


def dt_word2vec(shard: Shard) -> pa.Table:
    known = shard.model.load(_word2vec)
    return feature_table(shard, lexical.vector_features(shard.get(_tagged), known))


def dt_ppdb(shard: Shard) -> pa.Table:
    known = shard.model.load(ppdb.Paraphrases)
    return feature_table(shard, lexical.paraphrase_features(shard.get(_tagged), known))


def dt_networks(shard: Shard) -> pa.Table:
    pairs, composed = shard.get(canonical_pairs), shard.get(_composed)
    cosines = {name: np.einsum("ij,ij->i", v[pairs.a], v[pairs.b]) for name, v in composed.items()}
    return feature_table(shard, cosines)


def dt_tuned(shard: Shard) -> pa.Table:
    weights, rows = shard.model.load(formulas.load_tuned), tuned_rows(shard)
    return feature_table(shard, {n: formulas.expected_level(rows[n], weights[n]) for n in rows})


def dt_gmm(shard: Shard) -> pa.Table:
    mixture = shard.model.load(gmm.Mixture.load)
    return feature_table(shard, mixture.predict(feature_columns(shard, *_MIXED_FROM)))


def score(shard: Shard) -> pa.Table:
    columns = feature_columns(shard, "features", *_OWN)
    return score_table(shard, shard.model.load(runs.RunRegressor).predict(columns))


_TAGGED, _MIXED_FROM = (PAIRS, "chunk"), ("features", "dt_counts", "dt_word2vec")
UNSUPERVISED = (
    Stage("dt_counts", 1, dt_counts, _TAGGED, (), "features"),
    Stage("dt_word2vec", 1, dt_word2vec, _TAGGED, word_vectors.parts(VECTORS), "features"),
    Stage("dt_ppdb", 1, dt_ppdb, _TAGGED, (ppdb.PART,), "features"),
    Stage("dt_networks", 1, dt_networks, (PAIRS, "embed"), networks.PARTS, "features"),
)
_SUPERVISED = (
    Stage("dt_tuned", 1, dt_tuned, (PAIRS, "embed"), (*networks.PARTS, formulas.PART), "features"),
    Stage("dt_gmm", 1, dt_gmm, (PAIRS, *_MIXED_FROM), (gmm.PART,), "features"),
)
_OWN = tuple(stage.name for stage in UNSUPERVISED + _SUPERVISED)
# They follow the stages that explain a pair.
STAGES = (
    *UNSUPERVISED,
    *_SUPERVISED,
    score_stage(1, score, _OWN, (runs.PART,)),
)
