"""The two learnt steps that give a claim its risk: the chance that a person calls it unsupported.

Boosted trees screen every claim by its alignment. Where they are in doubt, a small network joins
the same features with the entailment model's inner states. A model on another entailment model
has a logistic regression in that network's place.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file
from scipy.special import erf, expit, logit

from pairlens.embedding.protocols import EntailmentOutput
from pairlens.models.regressor import linear
from pairlens.ragged import Array, Ragged
from pairlens.records import Folder
from pairlens.trees import Trees

WORD_TREES, CLAIM_TREES, HEAD = "screen-words.txt", "screen-claims.txt", "head.safetensors"
LINEAR = "judge.json"
# The entailment model reads a claim with more risk than this, and all of an answer with so few.
DOUBTFUL, FEW_CLAIMS = 0.045, 3
# What a word's trees see of its claim.
CLAIM_CONTEXT = (
    "any_coverage coverage cosine length missing_weight structured source_size chatter "
    "trigram_overlap position others_any_coverage"
).split()
EITHER_WAY = ("translated",)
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


def head_inputs(
    reading: EntailmentOutput, claim: Array, words: Array, risk: float, word_risks: Array
) -> dict[str, Array]:
    """For one claim. The first features of the claim and of each word are the screen's log odds."""
    read = entailment_features(reading.probabilities[None])[0]
    return {
        "whole": reading.whole[None],
        "tokens": reading.tokens,
        "claim": np.concatenate([log_odds(np.array([risk])), read, claim])[None],
        "words": np.column_stack([log_odds(word_risks), words]),
    }


def _gelu(values: Array) -> Array:
    return np.asarray(values * (1 + erf(values / 2**0.5)) / 2)


class Head:
    """Several networks of one shape, whose log odds are averaged. `training/head.py` fits them."""

    def __init__(self, folder: Folder) -> None:
        self._weights = {
            name: own.astype(np.float32) for name, own in load_file(folder / HEAD).items()
        }

    def _linear(self, name: str, values: Array) -> Array:
        return np.asarray(values @ self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"])

    def risks(self, inputs: Mapping[str, Array]) -> tuple[float, Array]:
        """Of the claim, and of each of its words."""
        weights = self._weights
        scaled = {
            name: standardised(values, weights[f"{name}.mean"], weights[f"{name}.spread"])
            for name, values in inputs.items()
        }
        words, claim = (
            _gelu(self._linear(states, scaled[states]) / 2 + self._linear(own, scaled[own]))
            for states, own in (("tokens", "words"), ("whole", "claim"))
        )
        pooled = [words.mean(axis=1, keepdims=True), words.max(axis=1, keepdims=True), claim]
        joined = _gelu(self._linear("join", np.concatenate(pooled, axis=2)))
        beside = np.concatenate([words, np.broadcast_to(joined, words.shape)], axis=2)
        of_claim = self._linear("of_claim", joined) + self._linear("direct", scaled["claim"])
        of_words = self._linear("of_word", beside)[..., 0] + inputs["words"][:, 0] / 2
        return float(expit(of_claim.mean() + inputs["claim"][0, 0] / 2)), expit(
            of_words.mean(axis=0)
        )


def standardised(values: Array, mean: Array, spread: Array) -> Array:
    return np.asarray(np.clip(np.nan_to_num((values - mean) / spread), -6, 6), np.float32)


def unmatched(described: Described) -> Array:
    """A stand-in for the words' risks where there is no screen: how far each lacks a match."""
    words = described.words
    return np.asarray(
        (1.01 - words["match"]) * (1.01 - words["contextual"]) * (1 + words["number"]) / 2.1
    )


def linear_features(claims: Mapping[str, Array], read: Array, screened: Array) -> dict[str, Array]:
    """Risk can only grow with each, apart from those in `EITHER_WAY`."""
    yes, no, neutral = entailment_features(read)[:, 3:].T
    translated = claims["translated"]
    return {
        "screen": log_odds(screened),
        "not_entailed": np.clip(np.logaddexp(no, neutral) - yes, -6, 6),
        "contradicted": read[:, 1],
        "far": 1 - claims["top_cosine"],
        "unlike_in_context": 1 - claims["contextual_coverage"],
        "scattered": 1 - claims["best_coverage"],
        "new_letters": (1 - claims["letters_in_source"]) * (1 - translated),
        "missing_number": claims["missing_number"],
        "unmatched_if_translated": (1 - claims["any_coverage"]) * translated,
        "translated": translated,
    }


class LinearJudge:
    def __init__(self, folder: Folder) -> None:
        self._weights: dict[str, float] = json.loads((folder / LINEAR).read_bytes())

    def risk(self, features: Mapping[str, Array]) -> float:
        return float(expit(linear(features, self._weights))[0])
