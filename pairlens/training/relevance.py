"""Fits relevance: an answer with its own question, against the answer to the most similar one."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from pairlens.checking import relevance
from pairlens.checking.encoded import Encodings
from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import Judged
from pairlens.linear import logistic
from pairlens.models.folder import Model
from pairlens.stages.evidence import encodings
from pairlens.text.outline import parse
from pairlens.training.judge import written_answers

# Little shows that a terse answer is off topic, so such a one gets the benefit of the doubt.
_TERSE_OFF_TOPIC = 0.4


def with_other_answers(
    rows: Sequence[Judged], encoder: Encodings
) -> Iterator[tuple[str, str, bool]]:
    """Each question with its answer (True), and with that of the most similar other question."""
    asked = [row.question or "" for row in rows]
    encoded = encoder.of(asked)
    vectors = np.array([encoded[question].sentence for question in asked])
    cosines = np.where(np.equal.outer(asked, asked), -2, vectors @ vectors.T)
    for question, row, own in zip(asked, rows, cosines, strict=True):
        yield question, row.answer, True
        if own.max() > -2:
            yield question, rows[own.argmax()].answer, False


def fit_relevance(folder: Path, model: Model, data: Path) -> None:
    encoder = model.load(encodings)
    written = (row for row in written_answers() if row.question)
    groups = [
        [row for row in datasets.grounded(data, "ragtruth/train") if row.question][::2],
        [row for row in datasets.evouna(data, "train") if row.passed][::11],
        *(list(rows) for _, rows in groupby(written, lambda row: row.against)),
    ]
    features, gold = [], []
    for question, answer, is_own in (
        x for rows in groups for x in with_other_answers(rows, encoder)
    ):
        if said := [statement.words for statement in parse(answer)]:
            encoded = encoder.of([question, *said])
            statements = [encoded[words] for words in said]
            features.append(relevance.relevance_features(encoded[question], statements))
            gold.append(is_own)
    shares = [
        _TERSE_OFF_TOPIC if f["terse"] and not g else 1 for f, g in zip(features, gold, strict=True)
    ]
    rows = np.array([[*own.values()] for own in features], float)
    fitted = logistic(rows, np.array(gold), 1 / 6, row_weights=np.array(shares))
    named = {name: round(weight, 4) for name, weight in fitted.named(features[0]).items()}
    (folder / relevance.PART).write_text(json.dumps(named, indent=1) + "\n", encoding="utf-8")
