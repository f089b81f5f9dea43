"""Made examples for the chunk aligner: one word of a training sentence, replaced.

The iSTS pairs hold few opposites, and few words that are near in the encoder's space and yet name
different things. WordNet says how the new word relates to the old, and so labels the link.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence

import numpy as np

from pairlens.embedding.encoder import Encoder
from pairlens.evaluation.datasets import Aligned
from pairlens.evaluation.wa import WaLink, WaPair
from pairlens.models.folder import Model
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.text.lexicon import PENN_TAGS
from pairlens.text.wordnet import Relation
from pairlens.text.words import read_words
from pairlens.training.fitting import SEED

_OPEN_TAGS = {PENN_TAGS.index(tag) for tag in "NN NNS JJ VBG VBZ VBD".split()}
_NEIGHBOURS = 20
# Each of WordNet's relations, in order of precedence, with its label and its number of examples.
_LABELS = {
    Relation.SYNONYM: ("EQUI", 5, 450),
    Relation.ANTONYM: ("OPPO", 4, 100),
    Relation.NARROWER: ("SPE1", 4, 100),
    Relation.BROADER: ("SPE2", 4, 0),
    Relation.KIN: ("", 0, 0),
    Relation.SIBLING: ("SIMI", 3, 450),
}


def _replacements(model: Model, own: list[str]) -> Iterator[tuple[str, str, Relation]]:
    """Common words that are near these in the encoder's table, and how WordNet relates them."""
    lexicon = model.load(EnglishLexicon)
    table = lexicon.wordnet
    common = (word for word, count in zip(table.words, table.counts, strict=True) if count >= 2)
    known = [
        w for w in sorted({*own, *common}) if w.isalpha() and lexicon.form(w).penn in _OPEN_TAGS
    ]
    forms = [form for form in map(lexicon.form, known) if form.content and not form.name]
    vectors = (
        model.load(Encoder).encode(read_words([form.text for form in forms], lexicon)).sentence
    )
    wanted = set(own)
    asked = np.array([n for n, form in enumerate(forms) if form.text in wanted])
    near = np.argpartition(-vectors[asked] @ vectors.T, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]
    a, b = np.repeat(asked, _NEIGHBOURS), np.sort(near, axis=1).ravel()
    for x, y, bits in zip(a, b, table.relations([form.bases for form in forms], a, b), strict=True):
        relation = next((bit for bit in _LABELS if bits & bit), None)
        if relation and forms[x].key != forms[y].key and forms[x].penn == forms[y].penn:
            yield forms[x].text, forms[y].text, relation


def _replaced(pair: Aligned, old: str, new: str, label: str, strength: int) -> Aligned:
    chunks = pair.chunks[0]
    edited = [[new if token == old else token for token in chunk] for chunk in chunks]
    links, start = [], 1
    for before, after in zip(chunks, edited, strict=True):
        tokens = tuple(range(start, start + len(before)))
        same = before == after
        links.append(WaLink(tokens, tokens, ("EQUI" if same else label,), 5 if same else strength))
        start += len(before)
    sides = [[token for chunk in side for token in chunk] for side in (chunks, edited)]
    a, b = (" ".join(side) for side in sides)
    return Aligned(a, b, (chunks, edited), WaPair(pair.gold.id, sides, links), pair.domain)


def made_links(model: Model, pairs: Sequence[Aligned]) -> list[Aligned]:
    chance = random.Random(SEED)
    holding: dict[str, list[Aligned]] = {}
    for pair in pairs:
        for token in pair.a.split():
            if token.isalpha() and token.islower():
                holding.setdefault(token, []).append(pair)
    found, made = list(_replacements(model, list(holding))), []
    for relation, (label, strength, count) in _LABELS.items():
        own = [(old, new) for old, new, how in found if how == relation]
        for old, new in chance.sample(own, min(len(own), count * len(pairs) // 1500)):
            made.append(_replaced(chance.choice(holding[old]), old, new, label, strength))
    return made
