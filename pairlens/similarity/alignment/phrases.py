"""Features of two phrases, for many pairs of phrases at once. A phrase is any set of words."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

import numpy as np

from pairlens.ragged import Array, Ragged
from pairlens.similarity.alignment.grid import WordGrid
from pairlens.similarity.alignment.words import Links, partners
from pairlens.text.chunker import Chunks, heads
from pairlens.text.tagger import Tag
from pairlens.text.wordnet import Relation

Columns = dict[str, Array]

_AGREED = 0.9
WORD_CLASSES = {
    "noun": (Tag.NOUN,),
    "name": (Tag.NAME,),
    "verb": (Tag.VERB, Tag.PARTICIPLE),
    "adjective": (Tag.ADJECTIVE,),
    "adverb": (Tag.ADVERB,),
    "number": (Tag.NUMBER,),
    "pronoun": (Tag.PRONOUN,),
    "preposition": (Tag.PREPOSITION,),
}


class AlignedWords:
    """The word similarities, chunks and word links of a shard's pairs."""

    def __init__(self, grid: WordGrid, chunks: Chunks, links: Links) -> None:
        self.grid, self.chunks, self.links = grid, chunks, links
        self.partners = partners(grid.cells, links)

    @cached_property
    def classes(self) -> Columns:
        found = {name: np.isin(self.chunks.tags, tags) for name, tags in WORD_CLASSES.items()}
        return found | {
            "negator": self.grid.words.each(lambda form: form.normal in form.language.NEGATORS)
        }

    def agreeing(self, pair: Array, a: Ragged, b: Ragged) -> AlignedWords:
        """A copy in which each phrase of `a` counts as identical to its phrase of `b`."""
        if not len(pair):
            return self
        grid, links = self.grid, self.links
        cells, relation = PhraseComparison(self, pair, a, b, side=0).cell, grid.relation.copy()
        relation[cells] = Relation.SAME
        similarity = {name: values.copy() for name, values in grid.similarity.items()}
        for values in similarity.values():
            values[cells] = np.maximum(values[cells], _AGREED)
        weight = similarity["blend"][grid.cells.at(links.pair, links.a, links.b)]
        grid = replace(grid, similarity=similarity, relation=relation)
        return AlignedWords(grid, self.chunks, replace(links, weight=weight))

    def facing(
        self, pair: Array, a: Ragged, b: Ragged
    ) -> tuple[PhraseComparison, PhraseComparison]:
        return PhraseComparison(self, pair, a, b, side=0), PhraseComparison(
            self, pair, b, a, side=1
        )


class PhraseComparison:
    """For each word of the phrases `own`, how well the paired phrase of `other` matches it."""

    def __init__(self, aligned: AlignedWords, pair: Array, own: Ragged, other: Ragged, side: int):
        self.aligned, self.own, grid = aligned, own, aligned.grid
        self.across = other.take(own.owner)
        mine, theirs = own.values[self.across.owner], self.across.values
        ends = (theirs, mine) if side else (mine, theirs)
        self.cell = grid.cells.at(pair[own.owner][self.across.owner], *ends)
        self.weight = grid.vectors.weight[own.values]
        self.content = grid.words.content[own.values]
        self.relation = self.across.reduce(np.bitwise_or, grid.relation[self.cell])
        self.new = (self.relation & Relation.SAME == 0) & ~grid.words.mark[own.values]
        at = aligned.partners[side].at(pair[own.owner], own.values)
        self.partner = aligned.partners[side].word[at]
        self.link_weight = aligned.partners[side].weight[at]

    def best(self, measure: str) -> Array:
        """For each word, its similarity to the closest word of the other phrase."""
        return self.across.max(self.aligned.grid.similarity[measure][self.cell])

    def features(self) -> Columns:
        own, weight, blend = self.own, self.weight, self.best("blend")
        inside = self.across.max(self.across.values == self.partner[self.across.owner])
        fresh = self.new & self.content
        columns = {
            "words": own.lengths,
            "content": own.sum(self.content),
            "weight": own.sum(weight),
            "cover": own.mean(blend, weight),
            "cover_lexical": own.mean(self.best("lexical"), weight),
            "cover_top": own.mean(self.best("top"), weight),
            "cover_same": own.mean(~self.new, weight),
            "best": own.max(blend * self.content),
            "worst": own.min(np.where(self.content, blend, 1)),
            "linked_here": own.mean(self.link_weight * inside, weight),
            "linked_elsewhere": own.mean(self.link_weight * ~inside, weight),
            "new": own.sum(self.new),
            "new_content": own.sum(fresh),
            "new_weight": own.sum(weight * self.new),
            "new_cover": own.mean(blend, weight * fresh, 1),
            "new_best": own.max(blend * fresh),
            "new_linked_here": own.sum(fresh & inside),
            "missing": own.sum(weight * (1 - blend)),
        }
        for name, member in self.aligned.classes.items():
            columns[f"new_{name}"] = own.sum(self.new & member[own.values])
        for relation in list(Relation)[1:]:
            columns[relation.name.lower()] = own.sum(fresh & (self.relation & relation > 0))
        return columns


def phrase_features(aligned: AlignedWords, pair: Array, a: Ragged, b: Ragged) -> Columns:
    grid, tags, words = aligned.grid, aligned.chunks.tags, aligned.grid.words
    columns: Columns = {}
    ends = heads(a, tags), heads(b, tags)
    for side, facing, head in zip("ab", aligned.facing(pair, a, b), ends, strict=True):
        columns |= {f"{side}_{name}": values for name, values in facing.features().items()}
        columns[f"{side}_head_tag"] = tags[head]
        columns[f"{side}_head_penn"] = words.penn[head]
        columns[f"{side}_first_tag"] = tags[facing.own.first]
    for name in ("content", "cover", "new_weight", "missing"):
        columns[f"{name}_lead"] = columns[f"a_{name}"] - columns[f"b_{name}"]
    columns["cover_least"] = np.minimum(columns["a_cover"], columns["b_cover"])
    columns["cover_most"] = np.maximum(columns["a_cover"], columns["b_cover"])
    head, first = grid.cells.at(pair, *ends), grid.cells.at(pair, a.first, b.first)
    for measure in ("table", "lexical", "middle", "top"):
        columns[f"head_{measure}"] = grid.similarity[measure][head]
    columns["head_relation"] = grid.relation[head]
    columns["first_lexical"] = grid.similarity["lexical"][first]
    columns["sentence_cosine"] = grid.cosine[pair]
    return columns


def as_rows(columns: Columns) -> Array:
    return np.stack(list(columns.values()), axis=1, dtype=np.float32)
