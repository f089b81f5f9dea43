"""The features made from words: groups 1, 5, 6, 8 to 11, 13 and 14 of section 3.4."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from pairlens.embedding.word_vectors import WordVectors
from pairlens.papers.dt_team import formulas
from pairlens.papers.dt_team.ppdb import Paraphrases
from pairlens.ragged import Array, Ragged, ratio, unit
from pairlens.similarity.alignment.grid import Cells
from pairlens.similarity.alignment.words import match
from pairlens.text.tagger import Tag
from pairlens.text.wordnet import Relation, WordNet
from pairlens.text.words import Words

CLASSES = {
    "noun": (Tag.NOUN, Tag.NAME),
    "verb": (Tag.VERB, Tag.PARTICIPLE),
    "adj": (Tag.ADJECTIVE,),
    "adv": (Tag.ADVERB,),
}
COUNTED = ("all_tkns", *CLASSES)
PARAPHRASE = 0.9


class WordMatching(NamedTuple):
    score: Array
    unaligned: Array
    crossed: Array


class TaggedPairs:
    """The pairs of texts `a[i]` and `b[i]` after section 2, and how WordNet relates their words."""

    def __init__(self, words: Words, tags: Array, wordnet: WordNet, a: Array, b: Array) -> None:
        self.words, self.a, self.b = words, a, b
        self.cells = Cells(words.of_text.take(a), words.of_text.take(b))
        _, self.left, self.right = self.cells.items()
        self.forms = words.form[self.left], words.form[self.right]
        relation = wordnet.relations([form.bases for form in words.forms], *self.forms)
        self.same = words.key[self.left] == words.key[self.right]
        self.synonym = self.same | (relation & Relation.SYNONYM > 0)
        self.antonym = ~self.same & (relation & Relation.ANTONYM > 0)
        # A text such as `It is not` has only its function words to be judged by.
        bare = words.of_text.sum(words.content) == 0
        self.content = words.content | (bare[words.of_text.owner] & ~words.mark)
        self.classes = {name: self.content & np.isin(tags, own) for name, own in CLASSES.items()}

    def counts(self, chosen: Array) -> tuple[Array, Array]:
        each = self.words.of_text.sum(chosen)
        return each[self.a], each[self.b]

    def similarity(self, otherwise: Array) -> Array:
        """Section 3.1, for each cell: 0 for antonyms, 1 for synonyms, and else as given."""
        return np.where(self.antonym, 0.0, np.where(self.synonym, 1.0, otherwise))

    @cached_property
    def _apart(self) -> Array:
        """For each cell, `|i - j|` among the content words."""
        texts, before = self.words.of_text, np.cumsum(self.content) - self.content
        place = before - before[texts.first][texts.owner]
        return np.asarray(np.abs(place[self.left] - place[self.right]))

    def align(self, similarity: Array, chosen: Array) -> WordMatching:
        """Section 3.2.1, among the chosen words. Of two equal partners, the nearer wins."""
        weights = formulas.denoised(similarity) * chosen[self.left] * chosen[self.right]
        links = match(self.cells, weights * (1 + 1e-6 / (1 + self._apart)))
        each, at = (
            Ragged.groups(links.pair, len(self.a)),
            self.cells.at(links.pair, links.a, links.b),
        )
        sizes = self.counts(chosen)
        return WordMatching(
            formulas.share(each.sum(weights[at]), *sizes),
            formulas.unalignment(each.lengths, *sizes),
            formulas.crossing(each.sum(self._apart[at]), each.lengths, *sizes),
        )


def similarity_vector(pairs: TaggedPairs, similarity: Array) -> Array:
    """Section 3.2.6: the cosine of two vectors over the pair's vocabulary."""
    words, (a, b) = pairs.words, (pairs.cells.a, pairs.cells.b)
    chosen = np.flatnonzero(pairs.content)
    named = words.of_text.owner[chosen] * len(words.forms) + words.key[chosen]
    distinct = np.zeros(len(words.form), bool)
    distinct[chosen[np.unique(named, return_index=True)[1]]] = True

    both = pairs.content[pairs.left] & pairs.content[pairs.right]
    pair, _, _ = pairs.cells.items()
    rows = Ragged.groups(a.offsets[pair] + pairs.left - a.first[pair], len(a.values))
    columns = Ragged.groups(b.offsets[pair] + pairs.right - b.first[pair], len(b.values))
    near = np.maximum(similarity, 0) * both
    # A word of A stands at 1 in A's vector and at `in_b` in B's. A shared word counts once.
    in_b, in_a = rows.max(near), columns.max(near[columns.values])
    of_a = distinct[a.values]
    of_b = distinct[b.values] & ~columns.max((pairs.same & both)[columns.values])
    dot = a.sum(of_a * in_b) + b.sum(of_b * in_a)
    squares = (a.sum(of_a) + b.sum(of_b * in_a**2)) * (b.sum(of_b) + a.sum(of_a * in_b**2))
    return ratio(dot, np.sqrt(squares))


def resultant_vector(pairs: TaggedPairs, vectors: Array) -> Array:
    """Section 3.2.7, before its penalty: the cosine of the weighted sums of word vectors."""
    weight = np.select([pairs.classes["adj"], pairs.classes["adv"]], [0.2, 0.4], 1.0)
    resultant, _ = unit(pairs.words.of_text.pool(vectors, weight * pairs.content))
    return np.asarray(np.einsum("ij,ij->i", resultant[pairs.a], resultant[pairs.b]))


def vector_features(pairs: TaggedPairs, known: WordVectors) -> dict[str, Array]:
    rows = pairs.words.each(
        lambda f: known.row(f.text if f.name else f.key, f.normal, f.key, f.normal.capitalize())
    )
    vectors = known.take(rows)
    similarity = pairs.similarity(pairs.cells.products(unit(vectors)[0]))
    aligned = pairs.align(similarity, pairs.content)
    resultant = resultant_vector(pairs, vectors)
    columns = {
        f"{name}_wa": pairs.align(similarity, own).score for name, own in pairs.classes.items()
    }
    return columns | {
        "noun_verb_mult": columns["noun_wa"] * columns["verb_wa"],
        "w2v_wa": aligned.score,
        "align": 1 - aligned.unaligned,
        "unalign": aligned.unaligned,
        "sim_vec": similarity_vector(pairs, similarity),
        "res_vec": formulas.unalignment_penalty(resultant, aligned.unaligned),
    }


def paraphrase_features(pairs: TaggedPairs, known: Paraphrases) -> dict[str, Array]:
    listed = known.between([(form.normal, form.key) for form in pairs.words.forms], *pairs.forms)
    score, unaligned, _ = pairs.align(pairs.similarity(PARAPHRASE * listed), pairs.content)
    return {"ppdb_wa": score, "ppdb_wa_pen_ua": formulas.unalignment_penalty(score, unaligned)}


def count_features(pairs: TaggedPairs) -> dict[str, Array]:
    score, unaligned, crossed = pairs.align(pairs.similarity(np.zeros(1)), pairs.content)
    penalised = formulas.unalignment_penalty(formulas.crossing_penalty(score, crossed), unaligned)
    columns = {"overlap": score, "overlap_pen": penalised}
    for name, chosen in ({"all_tkns": ~pairs.words.mark} | pairs.classes).items():
        columns[f"abs_diff_{name}"] = formulas.abs_diff(*pairs.counts(chosen))
        columns[f"mmr_{name}"] = formulas.min_max_ratio(*pairs.counts(chosen))
    return columns
