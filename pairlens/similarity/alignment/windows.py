"""Long pairs cut into matching windows, so that aligning their words takes linear time.

Sentences are matched one to one by their vectors. Matches that follow each other on both sides
form one window, and a sentence without a match joins a neighbour's. A short pair is one window.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from zlib import crc32

import numpy as np

from pairlens.embedding.encoder import Vectors
from pairlens.ragged import Array, Ragged, unit
from pairlens.text.sentences import WIDE_STOPS
from pairlens.text.words import Words

# A pair is cut up if its grid exceeds `_MOST_CELLS` and each side exceeds `_LEAST_WORDS`.
_MOST_CELLS, _LEAST_WORDS = 40_000, 80
_SHORTEST_SENTENCE, _LONGEST_SENTENCE, WINDOW_WORDS = 5, 48, 50
_PAIR_STRIDE = 2**32


@dataclass(frozen=True)
class Windows:
    """Each has its `pair`, a run of words on each side, and their `cosine`. They follow A's order.

    Every word of a pair lies in just one of its windows.
    """

    pair: Array
    a: Ragged
    b: Ragged
    cosine: Array

    @classmethod
    def whole(cls, words: Words, vectors: Vectors, a: Array, b: Array) -> Windows:
        cosine = np.einsum("ij,ij->i", vectors.sentence[a], vectors.sentence[b])
        return cls(np.arange(len(a)), words.of_text.take(a), words.of_text.take(b), cosine)

    def holding(self, side: str, pair: Array, word: Array) -> Array:
        """The window of each pair that holds this word of side "a" or "b"."""
        starts = self.pair * _PAIR_STRIDE + getattr(self, side).first
        order = np.argsort(starts)
        wanted = pair.astype(np.int64) * _PAIR_STRIDE + word
        return np.asarray(order[np.searchsorted(starts[order], wanted, "right") - 1])

    def mean(self, values: Array, sides: str = "ab") -> Array:
        """For each pair, the mean over its windows, weighed by their words on these sides."""
        each = Ragged.groups(self.pair, 0)
        if len(each) == len(self.pair):
            return values
        return each.mean(values, np.sum([getattr(self, side).lengths for side in sides], axis=0))


def _sentences(words: Words, text: int, chunk_starts: Array) -> Array:
    """The words at which a text's sentences open, and then its end. No chunk is cut."""
    start, end = words.of_text.offsets[text : text + 2]
    low, high = np.searchsorted(chunk_starts, [start + 1, end])
    cuts, passed = [int(start)], list[int]()
    for at in chunk_starts[low:high].tolist():
        after_stop = (
            at - cuts[-1] >= _SHORTEST_SENTENCE
            and words.listed[at - 1].normal in ".!?;" + WIDE_STOPS
        )
        if after_stop or words.opens_paragraph[at]:
            cuts, passed = [*cuts, at], []
        elif at - cuts[-1] >= _LONGEST_SENTENCE // 3:
            passed.append(at)
        if at - cuts[-1] >= _LONGEST_SENTENCE:
            # The words choose the place, so two texts without full stops are cut alike.
            cuts.append(min(passed, key=lambda n: crc32(words.listed[n].key.encode())))
            passed = [n for n in passed if n - cuts[-1] >= _LONGEST_SENTENCE // 3]
    return np.array([*cuts, end])


def _spread(matched: Array, partners: Array, alike: Array) -> Array:
    """Each sentence's match. An unmatched run joins the match before or after it, by likeness."""
    found = np.searchsorted(matched, np.arange(len(alike)), "right") - 1
    found[: matched[0]] = 0
    for n, (before, after) in enumerate(pairwise(matched.tolist())):
        gains = alike[before + 1 : after, partners[n]] - alike[before + 1 : after, partners[n + 1]]
        found[before + 1 + np.argmax(np.append(0, gains.cumsum())) : after] = n + 1
    return found


def _cut(vectors: Vectors, a: Array, b: Array) -> list[list[int]]:
    """The start and end on A, and on B, of each window of two texts with these sentences."""
    from scipy.optimize import linear_sum_assignment

    x, y = (
        unit(own.pool(vectors.table, weights) + own.pool(vectors.top, weights))[0]
        for own in (Ragged.ranges(cuts[:-1], np.diff(cuts)) for cuts in (a, b))
        for weights in [vectors.weight[own.values]]
    )
    alike = x @ y.T
    # Of equal sentences, the one at the nearest relative position wins.
    apart = np.abs(np.linspace(0, 1, len(x))[:, None] - np.linspace(0, 1, len(y)))
    ours, theirs = linear_sum_assignment(np.maximum(alike, 0) ** 2 - 0.01 * apart**2, maximize=True)
    by_b = np.argsort(theirs)
    of_a, of_b = _spread(ours, theirs, alike), _spread(theirs[by_b], ours[by_b], alike.T)
    numbers, ranks = np.arange(len(ours)), np.argsort(by_b)
    spans = np.column_stack(
        [
            cuts[np.searchsorted(owner, own, side)]
            for cuts, owner, own in ((a, of_a, numbers), (b, of_b, ranks))
            for side in ("left", "right")
        ]
    )
    windows: list[list[int]] = []
    for span in spans.tolist():
        last = windows[-1] if windows else [0, 0, 0, -1]
        if last[3] == span[2] and max(span[1] - last[0], span[3] - last[2]) <= WINDOW_WORDS:
            last[1], last[3] = span[1], span[3]
        else:
            windows.append(span)
    return windows


def match_windows(
    words: Words, vectors: Vectors, chunk_starts: Array, a: Array, b: Array
) -> Windows:
    """The windows of the pairs of texts `a[i]` and `b[i]`."""
    whole = Windows.whole(words, vectors, a, b)
    sizes = whole.a.lengths, whole.b.lengths
    is_long = (sizes[0] * sizes[1] > _MOST_CELLS) & (np.minimum(*sizes) > _LEAST_WORDS)
    if not is_long.any():
        return whole
    spans = np.column_stack([whole.a.first, whole.a.last + 1, whole.b.first, whole.b.last + 1])
    parts = [
        _cut(vectors, *(_sentences(words, text[n], chunk_starts) for text in (a, b)))
        if is_long[n]
        else spans[n : n + 1]
        for n in whole.pair
    ]
    pair, spans = np.repeat(whole.pair, list(map(len, parts))), np.concatenate(parts)
    sides = [Ragged.ranges(spans[:, n], spans[:, n + 1] - spans[:, n]) for n in (0, 2)]
    x, y = (unit(side.pool(vectors.top))[0] for side in sides)
    cosine = np.where(is_long[pair], np.einsum("ij,ij->i", x, y), whole.cosine[pair])
    return Windows(pair, sides[0], sides[1], cosine)
