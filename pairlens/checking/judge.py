"""The two learnt steps that give a claim its risk: the chance that a person calls it unsupported.

Boosted trees screen every claim by its alignment. Where they are in doubt, the entailment model
reads the claim, and a logistic regression joins its reading with the screen and the derivations.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from pairlens.models.regressor import linear
from pairlens.ragged import Array, Ragged
from pairlens.records import Folder
from pairlens.trees import Trees

WORD_TREES, CLAIM_TREES = "screen-words.txt", "screen-claims.txt"
LINEAR = "judge.json"
# The entailment model reads a claim with more risk than this, and all of an answer with so few.
DOUBTFUL, FEW_CLAIMS = 0.1, 4
# What a word's trees see of its claim.
CLAIM_CONTEXT = (
    "any_coverage coverage cosine length missing_weight structured source_size chatter "
    "trigram_overlap position others_any_coverage"
).split()
_LEAST_CHANCE = 1e-5


def log_odds(chance: Array) -> Array:
    return np.asarray(logit(np.clip(chance, _LEAST_CHANCE, 1 - _LEAST_CHANCE)))


def entailment_features(probabilities: Array) -> Array:
    """For each row of entailment and contradiction: those and neutral, and their logarithms."""
    three = np.column_stack([probabilities, 1 - probabilities.sum(axis=1)])
    return np.hstack([three, np.log(np.maximum(three, _LEAST_CHANCE))])


class Described(NamedTuple):
    """Claims' features by name, and those of their content words, which `of_claim` groups."""

    claims: Mapping[str, Array]
    words: Mapping[str, Array]
    of_claim: Ragged

    def word_rows(self) -> Array:
        context = (self.claims[name][self.of_claim.owner] for name in CLAIM_CONTEXT)
        return np.column_stack([*self.words.values(), *context])

    def claim_rows(self, word_risks: Array) -> Array:
        total = self.of_claim.sum(word_risks)
        mean = total / np.maximum(self.of_claim.lengths, 1)
        return np.column_stack([*self.claims.values(), self.of_claim.max(word_risks), mean, total])


def has_odd_word(described: Described) -> Array:
    """Whether each claim has a name, number or negator that stands elsewhere in the source.

    Such a claim is otherwise well covered, so the screen would let it through.
    """
    words = described.words
    is_telling = (words["name"] + words["number"] + words["negator"] > 0) & (words["lead_in"] == 0)
    is_alone = words["bigram_before"] + words["bigram_after"] == 0
    return np.asarray(described.of_claim.sum(is_telling & is_alone & (words["apart"] > 0.05)) > 0)


class Screen:
    def __init__(self, folder: Folder) -> None:
        self._words, self._claims = Trees(folder / WORD_TREES), Trees(folder / CLAIM_TREES)

    def risks(self, described: Described) -> tuple[Array, Array]:
        """Of each claim, and of each word."""
        words = self._words.predict(described.word_rows())
        return self._claims.predict(described.claim_rows(words)), words


def unmatched(described: Described) -> Array:
    """A stand-in for the words' risks where there is no screen: how far each lacks a match."""
    words = described.words
    return np.asarray(
        (1.01 - words["match"]) * (1.01 - words["contextual"]) * (1 + words["number"]) / 2.1
    )


def linear_features(claims: Mapping[str, Array], read: Array, screened: Array) -> dict[str, Array]:
    """All that a `LinearJudge` may weigh. `read` has the entailment and the contradiction."""
    yes, no, neutral = entailment_features(read)[:, 3:].T
    translated, screen = claims["translated"], log_odds(screened)
    not_entailed = np.clip(np.logaddexp(no, neutral) - yes, -6, 6)
    is_long = claims["claims"] > FEW_CLAIMS
    is_derived = (claims["value_agrees"] + claims["arithmetic_agrees"] > 0) & (
        claims["value_doubts"] == 0
    )
    return {
        **{name: own for name, own in claims.items() if name.endswith(("_agrees", "_doubts"))},
        "unlikely_calculation": claims["unlikely_calculation"],
        "screen": screen,
        "not_entailed": not_entailed,
        "long_answer": is_long.astype(float),
        "screen_if_long": screen * is_long,
        "not_entailed_if_long": not_entailed * is_long,
        "contradicted": read[:, 1],
        "far": 1 - claims["top_cosine"],
        "unlike_in_context": 1 - claims["contextual_coverage"],
        "scattered": 1 - claims["best_coverage"],
        "new_letters": (1 - claims["letters_in_source"]) * (1 - translated),
        "missing_number": claims["missing_number"] * ~is_derived,
        "unmatched_if_translated": (1 - claims["any_coverage"]) * translated,
        "translated": translated,
    }


class LinearJudge:
    def __init__(self, folder: Folder) -> None:
        self._weights: dict[str, float] = json.loads((folder / LINEAR).read_bytes())

    def risks(self, features: Mapping[str, Array]) -> Array:
        return np.asarray(expit(linear(features, self._weights)))
