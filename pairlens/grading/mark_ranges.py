"""The least and the greatest mark that a teacher gave for each question.

A question is known by its text and its reference, or else by either. Only their hashes are kept.
"""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from pairlens.ragged import Array

# Fewer marks do not tell what a question is worth.
LEAST_MARKS = 3


def _keys(answers: Mapping[str, Array]) -> Iterator[list[str]]:
    """For each answer, the names of its question, the most exact first."""
    for question, reference in zip(answers["question"], answers["reference"], strict=True):
        names = dict.fromkeys([(question, reference), (question, ""), ("", reference)])
        yield [hashlib.sha256("\n".join(n).encode()).hexdigest()[:16] for n in names if any(n)]


def seen_ranges(answers: Mapping[str, Array], gold: Array, worst: float) -> dict[str, list[float]]:
    """Where all of a question's marks are the same, its range reaches to the `worst` label."""
    marks = defaultdict(list)
    for keys, mark in zip(_keys(answers), gold.tolist(), strict=True):
        for key in keys:
            marks[key].append(mark)
    return {
        key: [min(own), max(own)] if len(set(own)) > 1 else sorted([worst, own[0]])
        for key, own in marks.items()
        if len(own) >= LEAST_MARKS
    }


def ranges_of(
    answers: Mapping[str, Array], seen: Mapping[str, list[float]], scale: list[float]
) -> tuple[Array, Array]:
    """Each answer's least and greatest mark. A new question has the whole `scale`."""
    found = [next((seen[key] for key in keys if key in seen), scale) for keys in _keys(answers)]
    least, greatest = np.array(found, float).reshape(-1, 2).T
    return least, greatest
