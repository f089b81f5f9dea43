"""Fits the classifier that tells claims from small talk, talk of the sources, and refusals."""

from __future__ import annotations

import json
from collections import Counter
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np
from scipy import sparse

from pairlens.checking import speech_acts
from pairlens.checking.claims import located, verdict_in
from pairlens.checking.pieces import numbers_of, openings, turns
from pairlens.checking.speech_acts import SpeechAct, act_features
from pairlens.evaluation import datasets
from pairlens.linear import multinomial
from pairlens.models.folder import Model
from pairlens.records import Span
from pairlens.stages.evidence import encodings
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.text.language import Language
from pairlens.text.lexicon import Lexicon
from pairlens.text.outline import parse
from pairlens.text.tokens import plain_words
from pairlens.training.fitting import SEED, save_weights
from pairlens.training.written import EXAMPLES, twins

_REAL_CLAIMS, _REAL_PARTS, _COPIED_SHARE = 1500, 1500, 0.7
# Claims far outnumber the other speech acts, so each example of those counts several times.
_WEIGHT_OF_OTHERS = 2


def _parts(words: str, language: Language) -> list[Span]:
    """Each clause, and each part of one that could be taken for an opening or for what follows."""
    found: set[Span] = set()
    for start, end in turns(words, language):
        cuts = [start + last for _, last in openings(words[start:end], language)]
        found |= {(start, end), *pairwise([start, *cuts]), *((cut, end) for cut in cuts)}
    return sorted(found)


def _real_claims(data: Path, lexicon: Lexicon) -> list[str]:
    """Sentences and clauses of real answers. Their words are mostly the source's, so they claim."""
    found, parts = list[str](), list[str]()
    for row in datasets.grounded(data, "ragtruth/train")[::2]:
        source, asked = (
            set(plain_words(t.lower())) for t in (" ".join(row.against), row.question or "")
        )
        for statement in parse(row.answer):
            whole = statement.words
            for said in (whole[slice(*span)].strip() for span in _parts(whole, lexicon.language)):
                words = plain_words(said.lower())
                held = [w in source for w in words if lexicon.form(w).content and w not in asked]
                if len(held) > 2 and np.mean(held) > _COPIED_SHARE:
                    (found if said == whole else parts).append(said)
    short = [row.against[0] for row in datasets.evouna(data, "train")[::30]]
    draw = Random(SEED).sample
    return draw(found, _REAL_CLAIMS) + draw(parts, _REAL_PARTS) + short


def _disputed_claims(lexicon: Lexicon) -> list[str]:
    """The clauses of wrong answers that hold a mistake. Whatever can be wrong is a claim."""
    found, language = [], lexicon.language
    for _, wrong, _ in twins("train"):
        for statement in parse(wrong.answer):
            words, written = statement.words, wrong.answer[statement.start : statement.end]
            spans = lexicon.spans(words)
            at_fault = [
                own[0]
                for own, place in zip(spans, located(words, spans, written, lexicon), strict=True)
                if place and any(a <= statement.start + place[0] < b for a, b in wrong.spans or ())
            ]
            found += [
                words[start:end].strip()
                for start, end in _parts(words, language)
                if any(start <= at < end for at in at_fault)
            ]
    # A yes or a no is found by rule, and so is a claim with a figure.
    return sorted(
        words
        for words in {*found}
        if not (verdict_in(words, "?", language) or numbers_of(words, language))
    )


def _bare(text: str) -> str:
    return text.lower().strip(" ,.:!")


def fit_roles(folder: Path, model: Model, data: Path) -> None:
    encoder = model.load(encodings)
    lines = (EXAMPLES / "roles.tsv").read_text(encoding="utf-8").splitlines()[1:]
    examples = [(SpeechAct(kind), text) for kind, text in (line.split("\t") for line in lines)]
    lexicon, labelled = model.load(EnglishLexicon), {_bare(text) for _, text in examples}
    examples += [(SpeechAct.CLAIM, text) for text in _real_claims(data, lexicon)]
    # A marked span may take in small talk, as "Sorry, you can't" does.
    disputed = [
        (SpeechAct.CLAIM, text) for text in _disputed_claims(lexicon) if _bare(text) not in labelled
    ]
    others = [own for own in examples if own[0] is not SpeechAct.CLAIM]
    taught = examples + disputed + others * (_WEIGHT_OF_OTHERS - 1)
    encoded = encoder.of(text for _, text in taught)
    features = sparse.csr_array(np.array([act_features(encoded[text]) for _, text in taught]))
    labels = [list(SpeechAct).index(role) for role, _ in taught]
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
