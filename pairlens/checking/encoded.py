"""Short texts with their words and vectors. Each is encoded once, however many rows share it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from threading import Lock

import numpy as np
from cachetools import LRUCache

from pairlens.embedding.encoder import Encoder
from pairlens.ragged import Array
from pairlens.text.doc import Doc
from pairlens.text.lexicon import Form, Lexicon
from pairlens.text.words import read_words

# Room for the longest source that a row may have, at 2 KB a word.
_MOST_WORDS = 80_000
# Callers that ask for few words at a time, as a service's short requests do, need little room.
_LEAST_WORDS = 4_000


@dataclass(frozen=True)
class Encoded:
    """`table` and `top` are each word's vectors without and with its context."""

    doc: Doc
    weight: Array
    table: Array
    top: Array
    sentence: Array

    @property
    def forms(self) -> Sequence[Form]:
        return self.doc.forms


class Encodings:
    """Keeps the most recently used texts, so that a source outlives the shard that first had it."""

    def __init__(self, lexicon: Lexicon, encoder: Encoder) -> None:
        self.lexicon, self._encoder = lexicon, encoder
        self._kept: LRUCache[str, Encoded] = LRUCache(_MOST_WORDS, lambda own: len(own.forms))
        self._room = _LEAST_WORDS
        self._lock = Lock()

    def of(self, texts: Iterable[str]) -> dict[str, Encoded]:
        wanted = dict.fromkeys(texts)
        with self._lock:
            found = {text: self._kept[text] for text in wanted if text in self._kept}
        # Outside the lock, so that no thread waits for another's texts.
        if new := [text for text in wanted if text not in found]:
            found |= zip(new, self._encode(new), strict=True)
            self._keep(found)
        return found

    def _keep(self, found: dict[str, Encoded]) -> None:
        """The cache grows to twice the most words that were asked for at once."""
        words = sum(len(own.forms) for own in found.values())
        with self._lock:
            self._room = max(self._room, 2 * words)
            self._kept.update(found)
            while self._kept.currsize > self._room:
                self._kept.popitem()

    def _encode(self, texts: list[str]) -> Iterable[Encoded]:
        words = read_words([text or "?" for text in texts], self.lexicon)
        vectors = self._encoder.encode(words)
        # The encoder gives one vector to all words outside its vocabulary.
        known = ~vectors.unknown[:, None]
        for number, (start, end) in enumerate(pairwise(words.of_text.offsets.tolist())):
            own = slice(start, end)
            yield Encoded(
                Doc.among(words, own),
                vectors.weight[own].copy(),
                (vectors.table[own] * known[own]).astype(np.float16),
                (vectors.top[own] * known[own]).astype(np.float16),
                vectors.sentence[number].copy(),
            )
