"""Fits relevance: an answer with its own question, against the answers to similar questions."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from pairlens.checking import relevance
from pairlens.checking.cases import plain_question
from pairlens.checking.encoded import Encodings
from pairlens.checking.topics import Source, Text, shared_features, source_features, texts_of
from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import Judged
from pairlens.linear import Linear, logistic, out_of_fold
from pairlens.models.folder import Model
from pairlens.ragged import Array
from pairlens.stages.evidence import encodings
from pairlens.text.outline import parse
from pairlens.training.fitting import SEED, save_weights
from pairlens.training.written import twins

# The share of the twins' own answers that may be called off topic, in cross-validation.
_FALSE_ALARMS = 0.02
# How much another's answer counts. Twins often touch on each other's questions, and little shows
# that a terse answer is off topic, so these get the benefit of the doubt.
_DOUBTFUL = 0.1
_OTHERS, _PENALTY = 3, 3
_MAP_SIZE, _MAP_RIDGE = 64, 2
# Where sources are not shared, so many of the most similar questions make a group.
_GROUP = 4


class Example(NamedTuple):
    """`sourced` has the features from the source, where one bears on the answer."""

    group: int
    is_twin: bool
    is_own: bool
    question: Array
    answer: Array
    shared: dict[str, float]
    sourced: dict[str, float]


def by_source(rows: Iterable[Judged]) -> list[list[Judged]]:
    return [list(own) for _, own in groupby(rows, lambda row: row.against)]


def by_likeness(rows: Iterable[Judged], encoder: Encodings) -> list[list[Judged]]:
    """One row for each question, in groups of similar questions."""
    distinct = {plain_question(row.question): row for row in rows if row.question}
    encoded, kept = encoder.of(distinct), [*distinct.values()]
    vectors = np.array([encoded[question].sentence for question in distinct])
    left, groups = np.arange(len(kept)), []
    while len(left):
        order = left[np.argsort(-vectors[left] @ vectors[left[0]], kind="stable")]
        groups.append([kept[at] for at in order[:_GROUP]])
        left = np.sort(order[_GROUP:])
    return groups


def with_other_answers(
    group: Sequence[Judged], draw: Random, others: int = _OTHERS
) -> Iterator[tuple[Judged, str, bool]]:
    """Each row with its answer (True), and with some answers to the group's other questions."""
    for row in group:
        yield row, row.answer, True
        rest = [own for own in group if own.question != row.question and own.answer != row.answer]
        yield from ((row, own.answer, False) for own in draw.sample(rest, min(others, len(rest))))


def _examples(
    number: int, group: Sequence[Judged], is_twin: bool, encoder: Encodings
) -> Iterator[Example]:
    asked = {row.question: plain_question(row.question or "") for row in group}
    said = {row.answer: [own.words for own in parse(row.answer)] for row in group}
    given = {
        texts: [own for text in texts for own in parse(text)]
        for texts in dict.fromkeys(tuple(row.against) for row in group)
    }
    pieces = [asked.values(), *said.values(), *map(texts_of, given.values())]
    encoded = encoder.of(text for texts in pieces for text in texts)
    questions = {key: Text([encoded[text]]) for key, text in asked.items()}
    answers = {key: Text([encoded[text] for text in own]) for key, own in said.items() if own}
    sources = {key: Source(own, encoded) for key, own in given.items() if own}
    for row, text, is_own in with_other_answers(group, Random(SEED + number)):
        if answer := answers.get(text):
            question, source = questions[row.question], sources.get(tuple(row.against))
            yield Example(
                number,
                is_twin,
                is_own,
                question.outline,
                answer.outline,
                shared_features(question, answer),
                source_features(question, answer, source)
                if source and source.bears_on(answer)
                else {},
            )


def _with_bare_answer(group: list[Judged]) -> list[Judged]:
    """Users also answer with just "Yes." or "No.", which the twins seldom do."""
    polar = [row for row in group if row.answer.startswith(("Yes,", "No,"))]
    return group + [row._replace(answer=row.answer.split(",")[0] + ".") for row in polar[:1]]


def _fit_maps(questions: Array, answers: Array, groups: Array) -> dict[str, Array]:
    """Canonical correlation analysis within groups, so that a shared subject counts for nothing."""
    centred, whitening = [], []
    for outlines in (questions, answers):
        own = outlines.astype(float)
        for group in np.unique(groups):
            own[groups == group] -= own[groups == group].mean(axis=0)
        variances, axes = np.linalg.eigh(own.T @ own / len(own))
        whitening.append(axes / np.sqrt(variances + _MAP_RIDGE * variances.mean()))
        centred.append(own @ whitening[-1])
    left, correlations, right = np.linalg.svd(centred[0].T @ centred[1] / len(groups))
    return {
        "question.mean": questions.mean(axis=0),
        "question.matrix": (whitening[0] @ left * correlations)[:, :_MAP_SIZE],
        "answer.mean": answers.mean(axis=0),
        "answer.matrix": (whitening[1] @ right.T * correlations)[:, :_MAP_SIZE],
    }


def _fit_weights(examples: Sequence[Example], features: list[dict[str, float]]) -> dict[str, float]:
    """The intercept is set so that a relevance of 0.5 gives the wanted share of false alarms."""
    rows = np.array([[*own.values()] for own in features], float)
    groups, is_twin, gold = map(np.array, zip(*(own[:3] for own in examples), strict=True))
    is_terse = np.array([own.shared["terse"] for own in examples], bool)
    counts = np.where(~gold & (is_twin | is_terse), _DOUBTFUL, 1)

    def fit(kept: Array) -> Linear:
        return logistic(
            rows[kept], gold[kept], _PENALTY, row_weights=counts[kept], least_spread=0.05
        )

    odds = out_of_fold(groups, lambda kept, held: fit(kept).predict(rows[held]))
    weights = fit(np.ones(len(gold), bool)).named(features[0])
    cut = float(np.quantile(odds[gold & is_twin], _FALSE_ALARMS))
    weights["1"] -= cut
    # Terse answers without a source, such as those to a quiz, may have no more false alarms.
    if (quiz := gold & is_terse & ~is_twin & [not own.sourced for own in examples]).any():
        weights["terse"] += max(cut - float(np.quantile(odds[quiz], _FALSE_ALARMS)), 0)
    return weights


def _learn_maps(examples: Sequence[Example], path: Path) -> list[dict[str, float]]:
    """Stores the maps. Each example's feature comes from maps that have not seen its group."""
    numbers, _, is_own, questions, answers = map(
        np.array, zip(*(own[:5] for own in examples), strict=True)
    )

    def maps(kept: Array) -> dict[str, Array]:
        return _fit_maps(questions[kept], answers[kept], numbers[kept])

    cosines = out_of_fold(
        numbers,
        lambda kept, held: relevance.mapped_cosines(
            questions[held], answers[held], maps(kept & is_own)
        ),
    )
    stored = {name: np.ascontiguousarray(own, np.float16) for name, own in maps(is_own).items()}
    save_weights(stored, path)
    return [{"mapped_cosine": cosine} for cosine in cosines.tolist()]


def fit_relevance(folder: Path, model: Model, data: Path) -> None:
    encoder = model.load(encodings)
    long = [row for row in datasets.grounded(data, "ragtruth/train") if row.question]
    terse = [row._replace(against=[]) for row in datasets.evouna(data, "train") if row.passed]
    written = by_source(own.faithful for own in twins("train"))
    groups = [
        *map(_with_bare_answer, written),
        *by_likeness(long[::5][:120], encoder),
        *by_likeness(terse[::11], encoder),
    ]
    examples = [
        example
        for number, group in enumerate(groups)
        for example in _examples(number, group, number < len(written), encoder)
    ]
    shared = [own.shared for own in examples]
    if not model.is_multilingual:  # The maps are of English ways to ask and to answer.
        mapped = _learn_maps(examples, folder / relevance.MAPS)
        shared = [own | more for own, more in zip(shared, mapped, strict=True)]
    plain = _fit_weights(examples, shared)
    sourced = _fit_weights(
        [own for own in examples if own.sourced],
        [first | own.sourced for first, own in zip(shared, examples, strict=True) if own.sourced],
    )
    added = {relevance.SOURCED + name: own - plain.get(name, 0) for name, own in sourced.items()}
    named = {name: round(weight, 4) for name, weight in (plain | added).items()}
    (folder / relevance.WEIGHTS).write_text(json.dumps(named, indent=1) + "\n", encoding="utf-8")
