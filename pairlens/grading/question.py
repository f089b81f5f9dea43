"""How well an answer covers its reference once the question's own words earn nothing."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from pairlens.text.language import Language
from pairlens.text.lexicon import Form


@dataclass(frozen=True)
class LinkedText:
    """A text's words without punctuation. Each has its link's strength and partner, or 0 and -1."""

    forms: Sequence[Form]
    strength: Sequence[float]
    partner: Sequence[int]
    language: Language

    @cached_property
    def keys(self) -> list[str]:
        return [form.key for form in self.forms]

    @cached_property
    def content(self) -> list[int]:
        return [at for at, form in enumerate(self.forms) if form.content]


def _mean(values: Sequence[float], empty: float = 0) -> float:
    return sum(values) / len(values) if values else empty


def question_features(answer: LinkedText, reference: LinkedText, asked: set[str]) -> list[float]:
    """The values of `FEATURES`. `asked` has the keys of the question's words."""
    found = []
    for text, other in ((answer, reference), (reference, answer)):
        unasked = [at for at in text.content if text.keys[at] not in asked]
        counted = unasked or text.content * (text is reference)
        # A word that only echoes the question covers none but itself.
        strengths = [
            text.strength[at] * (other.keys[text.partner[at]] not in asked - {text.keys[at]})
            if text.partner[at] >= 0
            else 0
            for at in counted
        ]
        said = set(other.keys)
        found += [
            1 - len(unasked) / max(len(text.content), 1),
            math.log1p(len(unasked)),
            _mean(strengths),
            _mean([text.keys[at] in said for at in counted]),
            max(strengths, default=0),
            math.log1p(len(strengths) - sum(strengths)),
        ]
    return found


FEATURES = [
    f"{side}_{name}"
    for side in "ab"
    for name in ("echo", "unasked", "unasked_cover", "unasked_same", "unasked_best", "unasked_gap")
]
