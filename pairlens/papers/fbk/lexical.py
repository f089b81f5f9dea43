"""Section 2.2: token and lemma overlap and the WordNet features, with the table that they need."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pairlens.caching import weak_lru_cache
from pairlens.ragged import Array, Ragged
from pairlens.records import Folder
from pairlens.text.wordnet import Relation, WordNet
from pairlens.text.words import Words

PART = "taxonomy.parquet"


class Noun(NamedTuple):
    """`lineage` has the information content of the first sense and of every synset above it."""

    senses: frozenset[int]
    wholes: frozenset[int]
    lineage: dict[int, float]


def lin(a: Noun, b: Noun) -> float:
    """Lin (1998), which is pattern.en's synset similarity."""
    shared = max((a.lineage[synset] for synset in a.lineage.keys() & b.lineage), default=0.0)
    return 2 * shared / (max(a.lineage.values()) + max(b.lineage.values())) if shared else 0.0


def is_part(a: Noun, b: Noun) -> bool:
    """Whether `a` is a meronym of `b`: its part, member or substance."""
    return not a.wholes.isdisjoint(b.senses)


class Taxonomy:
    def __init__(self, folder: Folder) -> None:
        self._table = pq.ParquetFile(folder / PART).read(use_threads=False)
        self._rows = {word: row for row, word in enumerate(self._table["word"].to_pylist())}
        self._nouns = weak_lru_cache(self._noun, 50_000)

    def noun(self, lemmas: tuple[str, ...]) -> Noun | None:
        return self._nouns(lemmas)

    def _noun(self, lemmas: tuple[str, ...]) -> Noun | None:
        """The first of a word's lemmas that is a noun."""
        at = next((self._rows[lemma] for lemma in lemmas if lemma in self._rows), None)
        if at is None:
            return None
        row = self._table.slice(at, 1).to_pylist()[0]
        lineage = dict(zip(row["lineage"], row["information"], strict=True))
        return Noun(frozenset(row["senses"]), frozenset(row["wholes"]), lineage)


def compile_taxonomy(folder: Path, counts: Mapping[str, int], nouns: Iterable[str] = ()) -> None:
    """For these nouns, or else all. A word's count, plus one, is shared among its senses."""
    from nltk.corpus import wordnet

    @cache
    def lineage(synset: Any) -> frozenset[int]:
        above = synset.hypernyms() + synset.instance_hypernyms()
        return frozenset([synset.offset()]).union(*map(lineage, above))

    by_lemma: Counter[str] = Counter()
    for word, count in counts.items():
        by_lemma[wordnet.morphy(word, "n")] += count
    words = sorted(word for word in nouns or wordnet.all_lemma_names("n") if "_" not in word)
    senses = [wordnet.synsets(word, "n") for word in words]
    mass: dict[int, float] = {}
    for word, synsets in zip(words, senses, strict=True):
        for above in (above for synset in synsets for above in lineage(synset)):
            mass[above] = mass.get(above, 0) + (by_lemma[word] + 1) / len(synsets)
    total, rows = max(mass.values()), []
    for word, synsets in zip(words, senses, strict=True):
        line = sorted(lineage(synsets[0]))
        wholes = {
            whole.offset()
            for one in synsets
            for whole in one.part_holonyms() + one.member_holonyms() + one.substance_holonyms()
        }
        rows.append(
            {
                "word": word,
                "senses": [synset.offset() for synset in synsets],
                "wholes": sorted(wholes),
                "lineage": line,
                "information": [math.log(total / mass[above]) for above in line],
            }
        )
    pq.write_table(pa.Table.from_pylist(rows), folder / PART, compression="zstd")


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
