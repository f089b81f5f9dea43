"""From a claim's entailment, coverage and flags to its support, and a row's explanation."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pairlens.checking.claims import Kind
from pairlens.models.regressor import linear, logistic
from pairlens.ragged import Array
from pairlens.records import Folder

PART = "verdict.json"
# A claim is supported, and a row passes, from this support on.
THRESHOLD = 0.5
# The support of a claim that is denied or unanswered outright, and 1 less that of a copied one.
_SURE = 0.02
_LEAST_CHANCE = 1e-5
_QUOTED_CHARACTERS = 160

Claim = Mapping[str, Any]
_UNCHECKED = {
    "empty": "Not checked: the answer, or all that it is checked against, is empty.",
    "too_long": "Not checked: an answer, a reference or a rubric has more than 2,000 words, or "
    "the sources more than 50,000.",
    "unsupported_language": "Not checked: a text is not in English.",
    "malformed": "Not checked: the row could not be read.",
    "error": "Not checked: pairlens failed on this row ({error}).",
}


def entailment_features(entailment: Array, contradiction: Array) -> dict[str, Array]:
    """The model's probabilities on logarithmic scales, where its doubts show."""
    yes, no, neutral = (
        np.log(np.maximum(chance, _LEAST_CHANCE))
        for chance in (entailment, contradiction, 1 - entailment - contradiction)
    )
    return {
        "log_entailment": yes,
        "entailment_over_neutral": yes - neutral,
        "contradiction_odds": no - np.log(1 - contradiction + _LEAST_CHANCE),
    }


def decided_support(entailment: Array) -> Array:
    return np.asarray(np.clip(entailment, _SURE, 1 - _SURE))


class Judge:
    """For each kind of claim, a product of logistic models.

    A statement has two: that its evidence does not contradict it, and that the evidence states it.
    """

    def __init__(self, folder: Folder) -> None:
        self.factors: dict[str, list[dict[str, float]]] = json.loads((folder / PART).read_bytes())

    def support(self, columns: Mapping[str, Array]) -> Array:
        """For each claim, the chance that a person would call it supported."""
        found = decided_support(columns["entailment"])
        for kind, factors in self.factors.items():
            learnt = (columns["kind"] == kind) & (columns["decided"] == 0)
            chances = [logistic(linear(columns, weights)) for weights in factors]
            found = np.where(learnt, np.prod(chances, axis=0), found)
        return np.asarray(found)


def claim_verdict(support: float, entailment: float, contradiction: float) -> str:
    if support >= THRESHOLD:
        return "supported"
    return "contradicted" if contradiction > 1 - entailment - contradiction else "absent"


def unchecked(status: str, error: str | None) -> str:
    return _UNCHECKED[status].format(error=error)


def _quoted(text: str) -> str:
    text = " ".join(text.split())
    return f"“{text if len(text) <= _QUOTED_CHARACTERS else text[: _QUOTED_CHARACTERS - 1] + '…'}”"


def _sentence(text: str) -> str:
    return text if text.endswith((".”", "!”", "?”", "…”")) else f"{text}."


def differing(claim: Claim) -> str:
    """The words that set a claim apart from its evidence, in a few words."""
    if claim["differences"]:
        pairs = (f"{_quoted(d['claim'])} vs {_quoted(d['evidence'])}" for d in claim["differences"])
        return ", ".join(list(dict.fromkeys(pairs))[:3])
    if claim["missing"] and claim["kind"] == Kind.STATEMENT:
        return "no match for " + ", ".join(map(_quoted, claim["missing"][:5]))
    return ""


def explain(claims: Sequence[Claim], against: str) -> str:
    """Names the worst claim, and its evidence."""
    if not claims:
        whose = "answer" if against == "source" else against.removesuffix("s")
        return f"The {whose} makes no claim, so there is nothing to support."
    worst = min(claims, key=lambda claim: claim["support"])
    whose = "The source" if against == "source" else "The answer"
    said = f"{whose} says {_quoted(worst['evidence'][0]['text'])}" if worst["evidence"] else ""
    if worst["verdict"] == "supported":
        opening = (
            "Supported" if len(claims) == 1 else f"All {len(claims)} are supported. Least sure"
        )
        return f"{opening}: {_sentence(_quoted(worst['text']))} {_sentence(said)}"
    opening = "Contradicted" if worst["verdict"] == "contradicted" else "Not found"
    words = f" ({words})" if (words := differing(worst)) else ""
    if worst["verdict"] == "absent":
        said = said.replace(" says ", " comes closest with ", 1) or f"{whose} states nothing"
    return f"{opening}{words}: {_sentence(_quoted(worst['text']))} {_sentence(said)}"
