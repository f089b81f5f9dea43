"""Overlap in letters, which survives typing errors and word endings."""

from __future__ import annotations

import numpy as np

from pairlens.alignment.phrases import Columns
from pairlens.features import either_way
from pairlens.ragged import Array, Ragged, ratio
from pairlens.text.words import Words


def letter_features(words: Words, a: Array, b: Array) -> Columns:
    """The share of each side's letter trigrams that the other side has."""
    numbers: dict[str, int] = {}
    padded = (f"#{form.normal}#" if form.content else "" for form in words.forms)
    of_form = Ragged.of(
        [
            [numbers.setdefault(w[n : n + 3], len(numbers)) for n in range(len(w) - 2)]
            for w in padded
        ]
    )
    present = of_form.take(words.form).merge(words.of_text).matrix(len(numbers) + 1).astype(bool)
    present.sum_duplicates()
    sizes, shared = np.diff(present.indptr), np.diff(present[a].multiply(present[b]).tocsr().indptr)
    return either_way(*({"trigrams": ratio(shared, sizes[side])} for side in (a, b)))
