"""Texts as TF-IDF vectors. Terms are hashed, so that a list can grow without a vocabulary."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np
import regex
from scipy import sparse

from pairlens.ragged import Array, Ragged
from pairlens.text.tokens import UNSPACED

SIZE = 2**20
# An identifier such as `fs.s3a.retry` or CVE-2021-44228 counts as a whole, and by its parts.
_TOKEN = regex.compile(r"\w+(?:[.-]\w+)*")
# In a script without spaces, any two letters in a row are a term.
_LETTER_PAIR = regex.compile(f"[{UNSPACED}]{{2}}")
_PART = regex.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_ENDING = regex.compile(r"(?<=[a-z]{3})(?:ing|ed|es|s|e)$")
_MOST_CHARACTERS = 20_000
# A word of the main text counts as this many in the rest of its item.
_TITLE_WEIGHT = 3
# The weight of a word that an item has only in a template.
_TEMPLATE_WEIGHT = 0.2


@lru_cache(maxsize=100_000)
def _terms(token: str) -> list[int]:
    pieces = regex.split(r"[.-]", token)
    names = {token, *pieces, *(part for piece in pieces for part in _PART.findall(piece))}
    names.update(_LETTER_PAIR.findall(token, overlapped=True))
    return sorted({crc32(_ENDING.sub("", name.casefold()).encode()) % SIZE for name in names})


def _terms_in(text: str) -> Iterator[int]:
    return (term for token in _TOKEN.findall(text[:_MOST_CHARACTERS]) for term in _terms(token))


def _weights(text: str, body: str, templates: str) -> dict[int, float]:
    counts = Counter([*_terms_in(text)] * (_TITLE_WEIGHT if body else 1) + [*_terms_in(body)])
    weights = dict.fromkeys(_terms_in(templates), _TEMPLATE_WEIGHT)
    return weights | {term: 1 + math.log(count) for term, count in counts.items()}


def term_counts(
    texts: Sequence[str], bodies: Sequence[str], templates: Sequence[str]
) -> sparse.csr_array:
    """A row for each item, with the logarithms of its terms' counts."""
    weights = list(map(_weights, texts, bodies, templates))
    values = np.fromiter((n for own in weights for n in own.values()), np.float32)
    found = Ragged.of([list(own) for own in weights]).matrix(SIZE, values)
    found.sort_indices()
    return found


def inverse_frequencies(*counts: sparse.csr_array) -> Array:
    holding = np.sum([np.bincount(own.indices, minlength=SIZE) for own in counts], axis=0)
    items = sum(own.shape[0] for own in counts)
    return np.asarray(np.log((items + 1) / (holding + 1)) + 1, np.float32)


def tf_idf(counts: sparse.csr_array, idf: Array) -> sparse.csr_array:
    """With rows of length 1."""
    rows, weights = Ragged(counts.indices, counts.indptr), counts.data * idf[counts.indices]
    return rows.matrix(SIZE, weights / np.sqrt(rows.sum(weights**2))[rows.owner])
