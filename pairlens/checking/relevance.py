"""Whether an answer addresses its question, right or wrong."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

import numpy as np

from pairlens.checking.claims import polarity, verdict_in
from pairlens.checking.encoded import Encoded
from pairlens.models.regressor import linear, logistic
from pairlens.records import Folder

PART = "relevance.json"
_OFF_TOPIC = 0.5
_TERSE_WORDS = 4
_ASKS_NUMBER = re.compile(r"\b(?:when|how (?:many|much|long|old|far)|what (?:time|year))\b", re.I)


def is_off_topic(relevance: float | None, refused: bool | None) -> bool:
    """Never so for a refusal, or for a row without a relevance."""
    return relevance is not None and relevance < _OFF_TOPIC and not refused


def relevance_features(question: Encoded, answer: Sequence[Encoded]) -> dict[str, float]:
    """`answer` has its statements. A terse one, such as "1932", shares little with any question."""
    cosines = np.array([own.sentence @ question.sentence for own in answer])
    whole = sum(own.sentence * len(own.forms) for own in answer) + np.zeros(1)
    forms = [form for own in answer for form in own.forms]
    keys = {form.key for form in forms}
    held = np.array([form.key in keys for form in question.forms])
    weights = question.weight * np.array([form.content for form in question.forms]) + 1e-3
    asked, opening = (" ".join(f.text for f in own.forms) for own in (question, answer[0]))
    language = question.forms[0].language
    is_polar = question.forms[0].normal in language.AUXILIARIES
    said = polarity(opening.replace(" ,", ","), language)
    said = said or verdict_in(answer[0].doc.given, asked, language)
    terse = float(sum(form.content for form in forms) <= _TERSE_WORDS)
    close = {
        "best_cosine": cosines.max(),
        "whole_cosine": whole @ question.sentence / np.linalg.norm(whole),
        "word_overlap": weights @ held / weights.sum(),
    }
    fitting = {
        "terse": terse,
        "length": np.log(min(len(forms), 200)),
        "yes_or_no": is_polar and said is not None,
        "lacks_number": bool(_ASKS_NUMBER.search(asked)) and not any(f.number for f in forms),
    }
    if_terse = {f"terse_{name}": terse * value for name, value in close.items()}
    return {name: float(value) for name, value in (close | fitting | if_terse).items()}


class Relevance:
    """A logistic regression, fitted to tell a question's answer from that of a similar one."""

    def __init__(self, folder: Folder) -> None:
        self._weights: dict[str, float] = json.loads((folder / PART).read_bytes())

    def of(self, question: Encoded, answer: Sequence[Encoded]) -> float:
        features = {n: np.array([v]) for n, v in relevance_features(question, answer).items()}
        return round(float(logistic(linear(features, self._weights))[0]), 3)
