"""The chance that a verdict is wrong, and whether that is too much to act on it unread.

A logistic regression has learnt it from the errors on answers that the judge was not tuned on.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from pairlens.checking.claims import Kind
from pairlens.checking.judge import FEW_CLAIMS, log_odds
from pairlens.records import Folder

PART = "uncertainty.json"
# Log odds count up to this size. Beyond it, errors are no rarer.
_FARTHEST = 4.5
# An untuned network's errors were learnt on English. It errs more in other languages, so its
# verdicts have only this share of the limit.
_UNTUNED_LIMIT = 0.55

Claim = Mapping[str, Any]


def _odds(chance: float) -> float:
    return float(np.clip(log_odds(np.array(chance)), -_FARTHEST, _FARTHEST))


def _is_untuned(claim: Claim) -> bool:
    """Whether an untuned network judged this statement, as it does outside English."""
    was_read = not claim["decided"] and claim["entailment"] is not None
    return bool(was_read and not claim["is_tuned"] and claim["kind"] == Kind.STATEMENT)


def _of_claim(claim: Claim) -> dict[str, float]:
    """What may make the judge err on a claim. `screened` is the screen's risk."""
    was_read = not claim["decided"] and claim["entailment"] is not None
    has_number = (claim["least_number"] or 0) <= 1
    found = {
        # The kind of reasoning that it needs:
        "number": has_number,
        "new_number": claim["missing_number"],
        "table": claim["structured"],
        "number_of_table": has_number * (claim["structured"] or 0),
        "code": "`" in claim["text"] or claim["literal_agrees"] + claim["literal_doubts"] > 0,
        "yes_or_no": claim["kind"] in (Kind.YES, Kind.NO),
        "short_answer": claim["kind"] == Kind.SHORT_ANSWER,
        "applied": claim["asked_share"],
        # How clear its derivation is:
        "calculated": claim["arithmetic_agrees"],
        "unlikely_calculation": min(claim["unlikely_calculation"], 3),
        "doubted": claim["value_doubts"] + claim["arithmetic_doubts"] + claim["table_doubts"] > 0,
        "unexplained": claim["decided"] and claim["missing_number"] and not claim["derivation"],
        # How weak or scattered its evidence is:
        "uncovered": 1 - (claim["any_coverage"] or 0),
        "scattered": (claim["any_coverage"] or 0) - (claim["best_coverage"] or 0),
        "far": 1 - (claim["top_cosine"] or 0),
        # Whether the judge's parts agree:
        "screen": _odds(claim["screened"]) / _FARTHEST,
        "network": -_odds(claim["entailment"]) / _FARTHEST if was_read else 0,
        "worst_word": max(claim["word_risks"], default=0),
        "contradiction": claim["contradiction"],
        # Whether it is like what the judge was tuned on:
        "untuned": _is_untuned(claim),
        "translated": claim["translated"],
    }
    return {name: float(value or 0) for name, value in found.items()}


def features(claims: Sequence[Claim], support: float, threshold: float) -> dict[str, float]:
    """Of a verdict on these claims. Each claim counts by its risk.

    Passing and failing go wrong for different reasons, so most features have a weight for each.
    """
    described = [_of_claim(claim) for claim in claims]
    risks = np.array([1.01 - claim["support"] for claim in claims]) ** 2
    found = {
        name: float(np.average([own[name] for own in described], weights=risks))
        for name in described[0]
    }
    margin = abs(_odds(support) - _odds(threshold))
    found |= {
        "1": 1.0,
        "margin": margin,
        "untuned_margin": margin * found["untuned"],
        "claims": float(np.log(len(claims))),
        "failing": float(np.log(max(sum(own["support"] < threshold for own in claims), 1))),
    }
    side = "pass" if support >= threshold else "fail"
    return {name if "untuned" in name else f"{side} {name}": found[name] for name in found}


def length_of(claims: Sequence[Claim]) -> str:
    return "long" if len(claims) > FEW_CLAIMS else "short"


class Uncertainty:
    """A verdict is unsure if its chance of an error is above the limit for its answer's length."""

    def __init__(self, folder: Folder) -> None:
        stored = json.loads((folder / PART).read_bytes())
        self._limits: dict[str, float] = stored["limits"]
        self._weights: dict[str, float] = stored["weights"]

    def error_chance(self, claims: Sequence[Claim], support: float, threshold: float) -> float:
        given = features(claims, support, threshold).items()
        return float(expit(sum(self._weights[name] * value for name, value in given)))

    def limit(self, claims: Sequence[Claim]) -> float:
        share = _UNTUNED_LIMIT if any(map(_is_untuned, claims)) else 1
        return share * self._limits[length_of(claims)]
