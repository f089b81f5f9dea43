"""Whether an answer addresses its question, right or wrong."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence

import numpy as np
from safetensors.numpy import load_file

from pairlens.checking.encoded import Encodings
from pairlens.checking.topics import Source, Text, shared_features, source_features, texts_of, unit
from pairlens.models.regressor import logistic
from pairlens.ragged import Array
from pairlens.records import Folder
from pairlens.text.statement import Statement

WEIGHTS, MAPS = PARTS = "relevance.json", "relevance-maps.safetensors"
# Before the name of each weight that is added where a source bears on the answer.
SOURCED = "sourced_"
_OFF_TOPIC = 0.5
# Of a long source, so many statements are read for the question, and as many for the answer.
_NEAREST = 20


def is_off_topic(relevance: float | None, refused: bool | None) -> bool:
    """Never so for a refusal, or for a row without a relevance."""
    return relevance is not None and relevance < _OFF_TOPIC and not refused


def mapped_cosines(questions: Array, answers: Array, maps: Mapping[str, Array]) -> Array:
    """Of outlines, in a space that was learnt to put an answer close to its question."""
    asked, given = (
        unit((outlines - maps[f"{side}.mean"]) @ maps[f"{side}.matrix"])
        for side, outlines in (("question", questions), ("answer", answers))
    )
    return np.asarray((asked * given).sum(axis=-1))


class Relevance:
    """A logistic regression, fitted to tell a question's answer from that of a similar one."""

    def __init__(self, folder: Folder) -> None:
        self._weights: dict[str, float] = json.loads((folder / WEIGHTS).read_bytes())
        self._maps = {
            name: own.astype(np.float32) for name, own in load_file(folder / MAPS).items()
        }

    def of(
        self,
        question: str,
        answer: Sequence[Statement],
        sources: Sequence[Statement],
        encodings: Encodings,
    ) -> float:
        """From 0 to 1. `sources` has the statements of all the row's sources, if it has any."""
        if not answer:
            return 0.0
        encoded = encodings.of([question, *(own.words for own in answer), *texts_of(sources)])
        asked, given = Text([encoded[question]]), Text([encoded[own.words] for own in answer])
        features = shared_features(asked, given) | {"1": 1.0}
        features["mapped_cosine"] = float(mapped_cosines(asked.outline, given.outline, self._maps))
        if sources:
            vectors = np.array([encoded[own.words].sentence for own in sources])
            order = np.argsort(-np.array([asked.whole, given.whole]) @ vectors.T, kind="stable")
            source = Source([sources[at] for at in np.unique(order[:, :_NEAREST])], encoded)
            if source.bears_on(given):
                sourced = features | source_features(asked, given, source)
                features |= {SOURCED + name: value for name, value in sourced.items()}
        odds = sum(self._weights.get(name, 0) * float(value) for name, value in features.items())
        return round(float(logistic(np.array(odds))), 3)
