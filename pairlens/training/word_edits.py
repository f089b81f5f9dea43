"""Sentences with one word replaced by a near one, and whether that contradicts their premise.

The entailment model of `check` gives the labels, so the flags learn which words exclude each other.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from pairlens.embedding.encoder import Encoder
from pairlens.embedding.entailment import Entailment
from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import Rated
from pairlens.models.folder import SHIPPED, open_model
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.text.lexicon import Form
from pairlens.text.words import read_words
from pairlens.training.fitting import SEED

_EDITS, _CLAIM_EDITS = 30_000, 7000
_NEIGHBOURS, _MOST_WORDS = 25, 14
# A word that occurs n times is replaced about n to this power times.
_DAMPING = 0.55


def _is_replaceable(form: Form) -> bool:
    return form.content and bool(form.bases or form.number) and len(form.text) > 2 - 2 * form.number


@cache
def word_edits(data: Path) -> dict[str, list[Rated]]:
    """Of sentences against themselves, and of claims against the premises that entail them."""
    nli = datasets.nli_train(data)
    sentences = {text: text for row in nli for text in row[:2]}
    entailed = {b: a for a, b, label in nli if label == "entailment" and len(a.split()) <= 45}
    return {"edits": _edits(sentences, _EDITS), "claim edits": _edits(entailed, _CLAIM_EDITS)}


def _edits(premises: Mapping[str, str], count: int) -> list[Rated]:
    """`premises` has each sentence's, which may be itself. `gold` is a contradiction's chance."""
    model = open_model(SHIPPED / "check")
    lexicon, random = model.load(EnglishLexicon), np.random.default_rng(SEED)
    texts = list(premises)
    words = read_words(texts, lexicon, raw=True)
    places: dict[Form, list[tuple[int, int, int]]] = defaultdict(list)
    for at, form in enumerate(words.listed):
        text, start, end = words.of_text.owner[at], words.start[at], words.end[at]
        if _is_replaceable(form) and start and texts[text][start:end] == form.text:
            places[form].append((text, start, end))
    forms = [form for form, own in places.items() if len(own) > 1]
    short = [[p for p in places[f] if len(texts[p[0]].split()) <= _MOST_WORDS] for f in forms]
    vectors = model.load(Encoder).encode(read_words([f.text for f in forms], lexicon)).sentence
    classes = np.array([form.penn for form in forms])
    chances, edits = np.array([len(own) for own in short]) ** _DAMPING, []
    for number in random.choice(len(forms), count, p=chances / chances.sum()):
        nearest = np.argsort(-(vectors @ vectors[number]) * (classes == classes[number]))
        new = forms[nearest[1 + int(_NEIGHBOURS * random.random() ** 2)]]
        text, start, end = short[number][random.integers(len(short[number]))]
        if new.key != forms[number].key:
            article = "an " if new.normal[0] in "aeiou" else "a "
            before = re.sub(r"(?<= )an? $", article, texts[text][:start])
            edits.append((premises[texts[text]], before + new.text + texts[text][end:]))
    judged = model.load(Entailment).judge(edits)
    return [Rated(a, b, chance) for (a, b), chance in zip(edits, judged[:, 1], strict=True)]
