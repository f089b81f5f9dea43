"""Which earlier messages a reply is checked against, where a conversation is long.

Their number is bounded, so the time of a conversation grows with its length and not its square.
"""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict, deque

# A reply is read with so many of the first messages, of the latest, and of those between.
_FIRST, _LATEST, _RETRIEVED = 2, 12, 10
# Each word remembers so many of the latest messages that have it.
_POSTINGS = 20
_TERM = re.compile(r"[a-z]+|\d+|[^\W\d_]{1,3}")
_STEM_LETTERS = 5


def _terms(text: str) -> list[str]:
    words = _TERM.findall(text.casefold())
    return [*dict.fromkeys(own if own.isdigit() else own[:_STEM_LETTERS] for own in words)]


class History:
    """An inverted index of the messages so far, which are numbered from 0."""

    def __init__(self) -> None:
        self._count, self._frequency = 0, Counter[str]()
        self._having: dict[str, deque[int]] = defaultdict(lambda: deque(maxlen=_POSTINGS))

    def __len__(self) -> int:
        return self._count

    def add(self, text: str) -> None:
        for term in _terms(text):
            self._having[term].append(self._count)
            self._frequency[term] += 1
        self._count += 1

    def bearing_on(self, reply: str) -> list[int]:
        """The first and the latest messages, and those that share the rarest words with a reply."""
        numbers = range(self._count)
        kept = {*numbers[:_FIRST], *numbers[-_LATEST:]}
        weights = {
            t: math.log(1 + self._count / n) for t in _terms(reply) if (n := self._frequency[t])
        }
        for _ in range(_RETRIEVED):
            scores: dict[int, float] = defaultdict(float)
            for term, weight in weights.items():
                for number in {*self._having[term]} - kept:
                    scores[number] += weight
            if not scores:
                break
            kept.add(best := max(scores, key=lambda number: (scores[number], number)))
            # The next message should bear on another part of the reply.
            weights = {t: w / (2 if best in self._having[t] else 1) for t, w in weights.items()}
        return sorted(kept)
