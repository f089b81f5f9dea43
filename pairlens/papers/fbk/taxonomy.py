"""What FBK needs of WordNet beyond the shared table: parts and wholes, and synset similarity."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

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
    def __init__(self, folder: Path) -> None:
        self._table = pq.ParquetFile(folder / PART).read(use_threads=False)
        self._rows = {word: row for row, word in enumerate(self._table["word"].to_pylist())}
        self.noun = lru_cache(maxsize=50_000)(self._noun)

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
