"""Typos: the English word that was meant. A word that English has is never corrected."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

_SOUNDS = [("ph", "f"), ("ck|c(?![eiyh])|q", "k"), ("c(?=[eiy])|z", "s"), ("(?<=.)[aeiouyh]", "")]
# From these lengths on, a word may have any one slip, and two slips that keep its sound.
_ANY_SLIP, _TWO_SLIPS = 5, 7


@lru_cache(maxsize=4096)
def _sound(word: str) -> str:
    """A word's first letter and its consonants, however they are spelt."""
    for spelling, sound in _SOUNDS:
        word = re.sub(spelling, sound, word)
    return re.sub(r"(.)\1+", r"\1", word)


def is_usual_slip(typed: str, meant: str) -> bool:
    """Two letters are exchanged, or the word sounds the same."""
    return sorted(typed) == sorted(meant) or _sound(typed) == _sound(meant)


def is_typo(typed: str, meant: str, strict: bool = False) -> bool:
    """Whether one word may be a slip for the other. With `strict`, only a usual slip counts."""
    slips, size = OSA.distance(typed, meant, score_cutoff=2), max(len(typed), len(meant))
    if slips == 1 and size >= _ANY_SLIP and not strict:
        return True
    if slips == 2:
        return size >= _TWO_SLIPS and _sound(typed) == _sound(meant)
    exchanged = sorted(typed) == sorted(meant)
    return slips == 1 and size > (2 if exchanged else 3) and is_usual_slip(typed, meant)


class Speller:
    """`frequency` ranks the `words` that a typo may stand for."""

    def __init__(self, words: Iterable[str], frequency: Callable[[str], float]) -> None:
        self._frequency = frequency
        self._words: dict[tuple[str, int], list[str]] = defaultdict(list)
        for word in words:
            self._words[word[0], len(word)].append(word)

    def meant(self, typed: str, strict: bool = False) -> str | None:
        """People seldom slip on a word's first letter, so that is taken as it stands."""
        sizes = range(len(typed) - 2, len(typed) + 3)
        near = [
            (not is_usual_slip(typed, word), slips, -self._frequency(word), word)
            for size in sizes
            for word, slips, _ in process.extract(
                typed,
                self._words.get((typed[0], size), ()),
                scorer=OSA.distance,
                score_cutoff=1 + (len(typed) >= _TWO_SLIPS - 1),
                limit=None,
            )
            if is_typo(typed, word, strict)
        ]
        # A word that is rare, or takes two slips, is a worse guess than an unusual slip.
        return min(near, key=lambda n: (n[1], n[2] == 0, *n))[-1] if near else None
