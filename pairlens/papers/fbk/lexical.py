"""Section 2.2: token and lemma overlap, and the WordNet features, of chunk 1 towards chunk 2."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from pairlens.papers.fbk.taxonomy import Noun, Taxonomy, is_part, lin
from pairlens.ragged import Array, Ragged
from pairlens.text.wordnet import Relation, WordNet
from pairlens.text.words import Words

_BITS = {
    "synonym": Relation.SYNONYM,
    "antonym": Relation.ANTONYM,
    "hyponym": Relation.NARROWER,
    "hypernym": Relation.BROADER,
}
OVERLAPS = ("token_overlap", "lemma_overlap")
WORDNET = (*_BITS, "meronym", "holonym", "synset_similarity")


class Towards:
    """Each word of chunk `a[i]` beside each word of chunk `b[i]`: words `left` and `right`."""

    def __init__(self, a: Ragged, b: Ragged) -> None:
        self._a, self._across = a, b.take(a.owner)
        self.left, self.right = a.values[self._across.owner], self._across.values

    def mean_best(self, alike: Array, counted: Array) -> Array:
        """The mean, over the first chunk's `counted` words, of the best match in the second."""
        best = self._across.max(np.asarray(alike, np.float32))
        return self._a.mean(best, counted[self._a.values])

    def any(self, related: Array) -> Array:
        return self._a.max(self._across.max(np.asarray(related, np.float32)))


def tokens_of(words: Words) -> Array:
    """A number that words spelt alike, but for case, share."""
    return np.unique(words.each(lambda form: form.normal), return_inverse=True)[1]


def overlaps(grid: Towards, words: Words) -> list[Array]:
    """The share of the first chunk's tokens, and of its lemmas, that the second has too."""
    return [
        grid.mean_best(same[grid.left] == same[grid.right], ~words.mark)
        for same in (tokens_of(words), words.key)
    ]


def wordnet_features(
    grid: Towards, words: Words, wordnet: WordNet, taxonomy: Taxonomy
) -> list[Array]:
    left, right = words.form[grid.left], words.form[grid.right]
    bits = wordnet.relations([form.bases for form in words.forms], left, right)
    nouns = [taxonomy.noun(form.base_words) for form in words.forms]
    found = np.array([noun is not None for noun in nouns], bool)[words.form]
    return [
        *(grid.any(bits & bit > 0) for bit in _BITS.values()),
        grid.any(_between(is_part, nouns, left, right)),
        grid.any(_between(is_part, nouns, right, left)),
        grid.mean_best(_between(lin, nouns, left, right), found),
    ]


def _between(
    measure: Callable[[Noun, Noun], float], nouns: Sequence[Noun | None], left: Array, right: Array
) -> Array:
    """The measure, taken once for each two spellings. It is 0 unless both are nouns."""
    distinct, back = np.unique(left * len(nouns) + right, return_inverse=True)
    couples = ((nouns[n // len(nouns)], nouns[n % len(nouns)]) for n in distinct.tolist())
    return np.array([measure(a, b) if a and b else 0 for a, b in couples], np.float32)[back]
