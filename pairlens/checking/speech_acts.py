"""A piece of an answer is a speech act: it claims, chats, says what the sources lack, or declines.

A logistic regression tells these apart, by the piece's vectors and its words.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from enum import StrEnum
from itertools import pairwise
from zlib import crc32

import numpy as np
from safetensors.numpy import load_file

from pairlens.checking.encoded import Encoded
from pairlens.ragged import Array, project
from pairlens.records import Folder

WEIGHTS, FRAMING = "roles.safetensors", "framing.json"
PARTS = (WEIGHTS, FRAMING)
_BUCKETS = 4096


class SpeechAct(StrEnum):
    CLAIM = "claim"
    CHATTER = "chatter"  # Small talk, a generic heading, or "according to the passage".
    ABSENCE = "absence"  # "The passages do not mention refunds."
    REFUSAL = "refusal"


def act_features(piece: Encoded) -> Array:
    """Its sentence vector, the mean and the extremes of its word vectors, and hashed n-grams."""
    keys = ["^", *("0" if form.number else form.key for form in piece.forms), "$"]
    grams = np.zeros(_BUCKETS, np.float32)
    is_english = piece.forms[0].language.has_grammar  # The examples are English.
    for gram in {*keys, *map(" ".join, pairwise(keys))} if is_english else ():
        grams[crc32(gram.encode()) % _BUCKETS] = len(keys) ** -0.25 / 2
    table = (piece.table if is_english else piece.top).astype(np.float32)
    content = sum(form.content for form in piece.forms)
    counts = [np.log1p(content) / 2, any(form.name for form in piece.forms) / 2]
    parts = [piece.sentence, 2 * table.mean(axis=0), 2 * np.abs(table).max(axis=0), counts, grams]
    return np.concatenate(parts, dtype=np.float32)


class ActClassifier:
    """`framing` has the words that talk of the sources is made of, as opposed to its topic."""

    def __init__(self, folder: Folder) -> None:
        weights = load_file(folder / WEIGHTS)
        self._weights, self._bias = weights["weights"], weights["bias"]
        self.framing = frozenset(json.loads((folder / FRAMING).read_bytes()))

    def chances(self, pieces: Sequence[Encoded]) -> list[dict[SpeechAct, float]]:
        if not pieces:
            return []
        odds = np.exp(project(np.array([*map(act_features, pieces)]), self._weights) + self._bias)
        chances = odds / odds.sum(axis=1, keepdims=True)
        return [dict(zip(SpeechAct, own, strict=True)) for own in chances.tolist()]
