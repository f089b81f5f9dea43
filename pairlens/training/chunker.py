"""Fits the tagger on CoNLL-2000, and the chunker on the chunks of the iSTS training pairs."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import lightgbm
import numpy as np

from pairlens.embedding.encoder import Encoder
from pairlens.evaluation.datasets import Aligned
from pairlens.ists import ists_shard
from pairlens.linear import multinomial, out_of_fold
from pairlens.models.folder import open_model
from pairlens.ragged import Array
from pairlens.stages import chunk, embed
from pairlens.stages.ists import given_openings, line_of
from pairlens.text import chunker, tagger
from pairlens.text.english import English
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.text.tagger import TAG_OF_PENN, Tag, Tagger
from pairlens.text.words import Words, read_words
from pairlens.training.fitting import boost, fit_probe, save_trees, save_weights

_SENTENCES = 6000

Token = tuple[str, str, str]


def _tag(word: str, penn: str, chunk: str) -> Tag:
    if penn.startswith("VB") and (word.lower() in English.AUXILIARIES or word[0] == "'"):
        return Tag.AUXILIARY
    return (
        Tag.CONJUNCTION if chunk == "B-SBAR" and penn == "IN" else TAG_OF_PENN.get(penn, Tag.MARK)
    )


def _opens(before: Token, token: Token) -> bool:
    """CoNLL's chunks, joined as the iSTS task joins them."""
    word, _, chunk = token
    joined = (
        (chunk == "B-NP" and before[2].endswith("-PP"))
        or token[1] == "POS"
        or ((chunk == "B-PRT" or word in ("not", "n't")) and before[2].endswith("-VP"))
    )
    return not (chunk.startswith("I-") or joined)


def fit_tagger(folder: Path) -> None:
    from nltk.corpus import conll2000

    sentences = [list(s) for s in conll2000.iob_sents()[:_SENTENCES]]
    # Some sentences lose their capitals, as typed text does.
    texts = [" ".join(token[0] for token in sentence) for sentence in sentences]
    words = read_words(
        [t if n % 4 else t.lower() for n, t in enumerate(texts)], EnglishLexicon(folder)
    )
    vectors = Encoder(folder).encode(words).middle
    tags, opens = [], []
    for sentence, own in zip(sentences, words.of_text.lists(), strict=True):
        starts = list(accumulate((len(token[0]) + 1 for token in sentence), initial=0))
        for word in own:
            at = int(np.searchsorted(starts, words.start[word], "right")) - 1
            tags.append(_tag(*sentence[at]))
            opens.append(words.start[word] == starts[at] and _opens(sentence[at - 1], sentence[at]))
    clues = tagger.clues(words).matrix(tagger.CLUES).toarray()
    # Clues are damped, or the probe would trust the lexicon wherever news text lets it.
    rows = np.hstack([4 * vectors, 0.4 * clues])
    fit = multinomial(rows, np.array(tags), 1, intercept=False, steps=120, tolerance=1e-3)
    weights = np.ascontiguousarray(fit.weights, np.float32)
    tagged = fit.predict(rows).argmax(axis=1)
    opening = fit_opening(opening_rows(words, vectors, tagged), np.array(opens))
    probe = {"vector": 4 * weights[: -tagger.CLUES], "clues": 0.4 * weights[-tagger.CLUES :]}
    save_weights(probe | opening, folder / tagger.PART)


def opening_rows(words: Words, vectors: Array, tags: Array) -> Array:
    """What `chunker.probe_opening` reads, as a matrix."""
    steps = np.eye(len(Tag) ** 2, dtype=np.float32)[
        words.shifted(tags, -1, Tag.MARK) * len(Tag) + tags
    ]
    return np.hstack([vectors, words.shifted(vectors, -1, 0), steps])


def fit_opening(rows: Array, opens: Array) -> dict[str, Array]:
    weights = fit_probe(rows, opens.astype(np.float32), 1.0)
    return {
        "opening": np.ascontiguousarray(weights[: -(len(Tag) ** 2)].reshape(2, -1).T),
        "opening_tags": weights[-(len(Tag) ** 2) :].reshape(len(Tag), len(Tag)),
    }


def fit_chunker(folder: Path, pairs: Sequence[Aligned]) -> None:
    model = open_model(folder)
    a, b = ([line_of(pair.chunks[side]) for pair in pairs] for side in (0, 1))
    shard = ists_shard(model, a, b, chunked=True)
    words, vectors = shard.get(embed.words), shard.get(embed.vectors).middle
    tags, opens = shard.get(chunk.chunks).tags, given_openings(shard)
    rows, inside = opening_rows(words, vectors, tags), words.of_text.position > 0

    def probed(fitted: Array, held: Array) -> Array:
        weights = fit_opening(rows[fitted & inside], opens[fitted & inside])
        return np.asarray(chunker.probe_opening(words, vectors, tags, weights)[held])

    general = chunker.probe_opening(words, vectors, tags, model.load(Tagger).weights)
    # Neighbouring texts are a pair, and so alike that they must share a fold.
    probes = [general, out_of_fold(words.of_text.owner // 8, probed)]
    features = chunker.opening_features(words, vectors, tags, probes)
    data = lightgbm.Dataset(
        features[inside], opens[inside], categorical_feature=chunker.CATEGORICAL
    )
    trees = boost(
        data, 100, objective="binary", num_leaves=24, learning_rate=0.09, min_data_per_group=20
    )
    save_trees(trees, folder / chunker.TREES)
    save_weights(fit_opening(rows[inside], opens[inside]), folder / chunker.PROBE)
