"""Pairs that differ in nothing that matters."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from pairlens.alignment.phrases import Columns
from pairlens.ragged import Array
from pairlens.text.words import Words


def wording_features(words: Words, a: Array, b: Array) -> Columns:
    """`same_text`: equal but for letter case, spacing, accents and contractions."""
    normal = [form.normal for form in words.listed]
    bounds = words.of_text.offsets.tolist()
    texts = [normal[start:end] for start, end in pairwise(bounds)]
    return {"same_text": np.array([texts[x] == texts[y] for x, y in zip(a, b, strict=True)])}
