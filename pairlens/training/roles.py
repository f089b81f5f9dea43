"""Fits the classifier that tells claims from small talk, talk of the sources, and refusals."""

from __future__ import annotations

import json
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np
from scipy import sparse

from pairlens.checking import speech_acts
from pairlens.checking.speech_acts import SpeechAct, act_features
from pairlens.evaluation import datasets
from pairlens.linear import multinomial
from pairlens.models.folder import Model
from pairlens.stages.evidence import encodings
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.text.lexicon import Lexicon
from pairlens.text.outline import parse
from pairlens.text.tokens import plain_words
from pairlens.training.fitting import SEED, save_weights

# Written and labelled by a language model.
EXAMPLES = Path(__file__).with_name("examples")
_REAL_CLAIMS, _COPIED_SHARE = 900, 0.7


def _real_claims(data: Path, lexicon: Lexicon) -> list[str]:
    """Sentences of real answers whose words are mostly the source's, so that they are claims."""
    found = []
    for row in datasets.grounded(data, "ragtruth/train")[::2]:
        source, asked = (
            set(plain_words(t.lower())) for t in (" ".join(row.against), row.question or "")
        )
        for statement in parse(row.answer):
            words = plain_words(statement.words.lower())
            held = [
                word in source for word in words if lexicon.form(word).content and word not in asked
            ]
            if len(held) > 2 and np.mean(held) > _COPIED_SHARE:
                found.append(statement.words)
    short = [row.against[0] for row in datasets.evouna(data, "train")[::30]]
    return Random(SEED).sample(found, _REAL_CLAIMS) + short


def fit_roles(folder: Path, model: Model, data: Path) -> None:
    encoder = model.load(encodings)
    lines = (EXAMPLES / "roles.tsv").read_text(encoding="utf-8").splitlines()[1:]
    examples = [(SpeechAct(kind), text) for kind, text in (line.split("\t") for line in lines)]
    examples += [(SpeechAct.CLAIM, text) for text in _real_claims(data, model.load(EnglishLexicon))]
    encoded = encoder.of(text for _, text in examples)
    features = sparse.csr_array(np.array([act_features(encoded[text]) for _, text in examples]))
    labels = [list(SpeechAct).index(role) for role, _ in examples]
    fitted = multinomial(features, np.array(labels), 0.05, steps=300)
    weights = {"weights": fitted.weights, "bias": fitted.intercept}
    save_weights(
        {n: np.ascontiguousarray(w, np.float32) for n, w in weights.items()},
        folder / speech_acts.WEIGHTS,
    )

    # A word frames if it recurs in talk of what the sources lack, and is rarer in claims.
    counts = {role: Counter[str]() for role in SpeechAct}
    for role, text in examples:
        counts[role].update({form.key for form in encoded[text].forms if form.content})
    lacking = counts[SpeechAct.ABSENCE] + counts[SpeechAct.REFUSAL]
    framing = sorted(
        key for key, n in lacking.items() if n >= 3 and 3 * n > counts[SpeechAct.CLAIM][key]
    )
    (folder / speech_acts.FRAMING).write_text(json.dumps(framing) + "\n", encoding="utf-8")
