"""Sentences with one word replaced by a near one, and whether that contradicts their premise.

The entailment model of `check` gives the labels, so the flags learn which words exclude each other.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from pairlens.embedding.encoder import Encoder
from pairlens.embedding.entailment import Entailment
from pairlens.evaluation.datasets import Rated
from pairlens.models.folder import SHIPPED, Model, open_model
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.text.lexicon import Form
from pairlens.text.words import read_words
from pairlens.training.fitting import SEED

_NEIGHBOURS, _MOST_WORDS = 25, 14
# A word that occurs n times is replaced about n to this power times.
_DAMPING = 0.55


def _is_replaceable(form: Form) -> bool:
    return form.content and bool(form.bases or form.number) and len(form.text) > 2 - 2 * form.number


def word_edits(model: Model, premises: Mapping[str, str], count: int) -> list[Rated]:
    """`premises` has each sentence's, which may be itself. `gold` is a contradiction's chance."""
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
    judged = open_model(SHIPPED / "check").load(Entailment).judge(edits)
    return [Rated(a, b, chance) for (a, b), chance in zip(edits, judged[:, 1], strict=True)]
