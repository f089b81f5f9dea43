"""The pairs from which `fast` learns more than the six layers know. All are model-labelled."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pairlens.embedding.cross_encoder import CrossEncoder
from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import Rated
from pairlens.models.folder import Model
from pairlens.ragged import Array
from pairlens.training import student_texts
from pairlens.training.fitting import SEED, similarities, teacher_vectors
from pairlens.training.word_edits import word_edits

_MINED, _EDITED, _NEIGHBOURS, _MOST_WORDS = 14_000, 6000, 6, 25
_RATED_OF_A_KIND = 3000
# The share of a wanted cosine that comes from the rating, and what a contradiction takes off it.
_RATING_SHARE, _CONTRADICTION = 0.8, 0.12


def _cosines(teacher: Model, pairs: Sequence[Rated]) -> Array:
    a, b = (teacher_vectors(teacher, [pair[:2][side] for pair in pairs]) for side in (0, 1))
    return np.asarray((a * b).sum(axis=1))


def mined(teacher: Model, data: Path) -> list[Rated]:
    """Sentences with one of their nearest neighbours, rated by the teacher's cross-encoder.

    The pairs of STS Benchmark are left out, since the regressor is fitted on them afterwards.
    """
    random, rated = np.random.default_rng(SEED), datasets.stsb(data, "train")
    texts = [text for text in student_texts.sentences(data) if len(text.split()) <= _MOST_WORDS]
    # Two thirds of the pairs are about the kinds of text that people rated.
    usual = np.isin(texts, [text for pair in rated for text in pair[:2]])
    kept = usual | (random.random(len(texts)) < 2 * usual.sum() / (~usual).sum())
    texts, chances = [texts[at] for at in np.flatnonzero(kept)], np.where(usual[kept], 4.0, 1.0)
    vectors, pairs = teacher_vectors(teacher, texts), set()
    for at in random.choice(len(texts), _MINED, p=chances / chances.sum()):
        nearest = np.argsort(-(vectors @ vectors[at]))[1 + int(_NEIGHBOURS * random.random() ** 2)]
        pairs.add(Rated(texts[min(at, nearest)], texts[max(at, nearest)], 0))
    found = datasets.without(sorted(pairs), rated)
    ratings, cosines = (
        teacher.load(CrossEncoder).rate([p[:2] for p in found]),
        _cosines(teacher, found),
    )
    as_cosines = cosines.mean() + cosines.std() * (ratings - ratings.mean()) / ratings.std()
    wanted = np.minimum(cosines + _RATING_SHARE * (as_cosines - cosines), 1)
    return [pair._replace(gold=own) for pair, own in zip(found, wanted.tolist(), strict=True)]


def edited(teacher: Model, data: Path) -> list[Rated]:
    """Sentences with one word replaced. They move apart if that is a contradiction, else closer."""
    found = word_edits(data)["edits"][:_EDITED]
    chances = np.array([pair.gold for pair in found])
    wanted = np.minimum(
        _cosines(teacher, found) - _CONTRADICTION * (chances - chances.mean()), 0.99
    )
    return [pair._replace(gold=own) for pair, own in zip(found, wanted.tolist(), strict=True)]


def _neighbours(teacher: Model, texts: Sequence[str], count: int) -> list[Rated]:
    """Up to `count` of the texts, each with its nearest."""
    vectors = teacher_vectors(teacher, texts)
    chosen = np.random.default_rng(SEED).permutation(len(texts))[:count]
    return [Rated(texts[at], texts[np.argsort(-(vectors @ vectors[at]))[1]], 0) for at in chosen]


def rated_elsewhere(teacher: Model, data: Path) -> list[Rated]:
    """For the regressor: other kinds of pair than STS Benchmark's, as the teacher scores them."""
    random = np.random.default_rng(SEED)
    answers = {(row.answer, row.reference) for row in datasets.semeval2013_train(data)}
    claims = {(a, b) for a, b, _ in datasets.nli_train(data) if len(a.split()) <= _MOST_WORDS}
    pairs = [
        Rated(own[at][0], own[at][1], 0)
        for own in (sorted(answers), sorted(claims))
        for at in random.choice(len(own), _RATED_OF_A_KIND, replace=False)
    ]
    pairs += _neighbours(teacher, sorted({answer for answer, _ in answers}), _RATED_OF_A_KIND)
    questions = {row.question for row in datasets.evouna(data, "train") if row.question}
    pairs += _neighbours(teacher, sorted(questions), _RATED_OF_A_KIND // 4)
    harmless = [pair for pair in word_edits(data)["edits"][-_RATED_OF_A_KIND:] if pair.gold < 0.5]
    pairs += harmless[: _RATED_OF_A_KIND // 2]
    scored = similarities(teacher, [pair._replace(gold=at) for at, pair in enumerate(pairs)])
    return [
        pairs[at]._replace(gold=rating)
        for at, rating in zip(scored["gold"].tolist(), scored["similarity"].tolist(), strict=True)
    ]
