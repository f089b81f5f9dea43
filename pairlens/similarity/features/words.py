"""How well each side's words, and its character trigrams, are covered by the other's."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pairlens.differences.difference import Kind
from pairlens.ragged import Array, Ragged, ratio, unit
from pairlens.similarity.alignment.phrases import AlignedWords, Columns, PhraseComparison
from pairlens.similarity.alignment.words import match
from pairlens.similarity.features import either_way
from pairlens.text.tokens import normal_form
from pairlens.text.wordnet import Relation
from pairlens.text.words import Words

# The `_pull` features weigh each word by its salience to the encoder.
DIRECTED = ("words", "cover_blend", "cover_same", "cover_pull", "missing", "worst")
_CLASSES = ("noun", "name", "verb", "adjective", "number", "pronoun")


def _one_side(facing: PhraseComparison) -> Columns:
    own, weight, aligned = facing.own, facing.weight, facing.aligned
    salience, content = aligned.grid.vectors.salience[own.values], facing.content
    best = {measure: facing.best(measure) for measure in aligned.grid.similarity}
    blend, linked = best["blend"], facing.link_weight
    columns = {f"cover_{measure}": own.mean(values, weight) for measure, values in best.items()}
    opening = content & (
        np.cumsum(content) - (np.cumsum(content) - content)[own.offsets[:-1]][own.owner] <= 2
    )
    columns |= {
        "words": np.log(own.lengths),
        "cover_pull": own.mean(blend, salience**2),
        "cover_same": own.mean(~facing.new, weight),
        "cover_linked": own.mean(linked, weight),
        "cover_close": own.mean(np.clip((linked - 0.4) / 0.4, 0, 1), weight),
        "cover_opening": own.mean(blend, weight * opening, 1),
        "worst": own.min(np.where(content, blend, 1)),
        "worst_top": own.min(np.where(content, best["top"], 1)),
        "worst_weighted": own.max(weight * (1 - linked)),
        "worst_pull": own.max(salience * (1 - blend)) / own.max(salience),
        "missing": np.log1p(own.sum(weight * (1 - linked))),
        "new_content": np.log1p(own.sum(facing.new & content)),
        "new_cover": own.mean(blend, weight * (facing.new & content), 1),
        "negators": np.minimum(own.sum(aligned.classes["negator"][own.values] & facing.new), 2),
    }
    for name in _CLASSES:
        member = aligned.classes[name][own.values]
        columns[f"cover_{name}"] = own.mean(linked, weight * member, 1)
        columns[f"missing_{name}"] = np.log1p(own.sum(member * (1 - linked)))
    return columns


def _matching(aligned: AlignedWords, measure: str) -> Array:
    """Hungarian alignment score (Maharjan et al. 2017, 3.2.1), with words weighed by rarity."""
    grid = aligned.grid
    cells, weight = grid.cells, grid.vectors.weight
    links = match(cells, np.maximum(grid.similarity[measure], 0))
    gained = np.bincount(
        links.pair, links.weight * (weight[links.a] + weight[links.b]), len(cells.a)
    )
    return np.asarray(gained / sum(side.sum(weight[side.values]) for side in (cells.a, cells.b)))


def _pooled_cosines(a: PhraseComparison, b: PhraseComparison) -> Columns:
    """How alike the words are that only one side has, and how alike all content words are."""
    vectors, columns = a.aligned.grid.vectors, {}
    for name, depth, only_new in (
        ("cosine_table", vectors.table, False),
        ("cosine_middle", vectors.middle, False),
        ("cosine_new_table", vectors.table, True),
        ("cosine_new_top", vectors.top, True),
    ):
        x, y = (unit(s.own.pool(depth, s.weight * (s.new | (not only_new))))[0] for s in (a, b))
        columns[name] = np.einsum("ij,ij->i", x, y)
    return columns


def _count_ratios(aligned: AlignedWords) -> Columns:
    """Min-max ratios of the word classes' counts (Maharjan et al. 2017, 3.4)."""
    cells, content, columns = aligned.grid.cells, aligned.grid.words.content, {}
    classes = {name: aligned.classes[name] for name in ("verb", "adjective", "adverb")}
    classes["noun"] = aligned.classes["noun"] | aligned.classes["name"]
    for name, member in classes.items():
        a, b = (side.sum((member & content)[side.values]) for side in (cells.a, cells.b))
        columns[f"{name}_ratio"] = ratio(np.minimum(a, b), np.maximum(a, b), 1)
    return columns


def word_features(aligned: AlignedWords) -> Columns:
    grid, links = aligned.grid, aligned.links
    cells, count = grid.cells, len(grid.cosine)
    a, b = aligned.facing(np.arange(count), cells.a, cells.b)
    sides = _one_side(a), _one_side(b)
    columns = {"cosine": grid.cosine, **_pooled_cosines(a, b), **either_way(*sides)}
    columns |= {
        f"matching_{measure}": _matching(aligned, measure) for measure in ("lexical", "top")
    }
    columns["length_ratio"] = np.exp(columns["words_min"] - columns["words_max"])
    columns |= _count_ratios(aligned) | {"mixed_languages": grid.is_mixed}
    relation = grid.relation[cells.at(links.pair, links.a, links.b)]
    content = np.bincount(links.pair, grid.words.content[links.a], count)
    for name, bits in (
        ("synonyms", Relation.SYNONYM | Relation.KIN),
        ("hyponyms", Relation.NARROWER | Relation.BROADER),
        ("siblings", Relation.SIBLING),
        ("antonyms", Relation.ANTONYM),
    ):
        found = (relation & bits > 0) & ((relation & Relation.SYNONYM == 0) | (name == "synonyms"))
        columns[name] = ratio(np.bincount(links.pair, found, count), content)
    for side, own in zip("ab", sides, strict=True):
        columns |= {f"{side}_{name}": own[name] for name in DIRECTED}
    return columns


def letter_features(words: Words, a: Array, b: Array) -> Columns:
    """The share of each side's letter trigrams that the other side has."""
    numbers: dict[str, int] = {}
    padded = (f"#{form.normal}#" if form.content else "" for form in words.forms)
    of_form = Ragged.of(
        [
            [numbers.setdefault(w[n : n + 3], len(numbers)) for n in range(len(w) - 2)]
            for w in padded
        ]
    )
    present = of_form.take(words.form).merge(words.of_text).matrix(len(numbers) + 1).astype(bool)
    present.sum_duplicates()
    sizes, shared = np.diff(present.indptr), np.diff(present[a].multiply(present[b]).tocsr().indptr)
    return either_way(*({"trigrams": ratio(shared, sizes[side])} for side in (a, b)))


def same_texts(words: Words, a: Array, b: Array) -> Array:
    """Equal but for letter case, spacing, accents and contractions."""
    normal = [
        normal_form(form.text) if form.language.has_grammar and not form.known else form.normal
        for form in words.listed
    ]
    texts = [normal[start:end] for start, end in pairwise(words.of_text.offsets.tolist())]
    return np.array([texts[x] == texts[y] for x, y in zip(a, b, strict=True)])


def finding_features(findings: pa.Table, count: int) -> Columns:
    reworded = findings.filter(pc.equal(findings["flag"], Kind.REWORDED))["pair"].to_numpy()
    proposed = findings.filter(pc.equal(findings["flag"], Kind.LIKELIEST))
    chances = proposed["pair"].to_numpy(), proposed["chance"].to_numpy()
    return {
        "conflict_chance": np.bincount(*chances, minlength=count),
        "reworded": np.bincount(reworded, minlength=count),
    }
