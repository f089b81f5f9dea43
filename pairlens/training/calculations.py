"""Fits the trees that tell which calculation a question asks for.

Nobody has marked the calculations, so the trees maximise the summed probability of all that give a
faithful answer's value (its marginal likelihood).
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import lightgbm
import numpy as np

from pairlens.checking.derivation import sums
from pairlens.checking.derivation.accounting import Accountant
from pairlens.checking.derivation.given import Claim, Sources
from pairlens.evaluation.datasets import Judged
from pairlens.ragged import Array, Ragged, offsets_of
from pairlens.text.lexicon import Lexicon
from pairlens.text.outline import parse
from pairlens.training.fitting import SEED, boost, save_trees

# Of the wrong calculations of a value, the trees see the cheapest and a sample of the rest.
_CHEAPEST, _SAMPLED = 60, 100
# A value that many calculations give, such as 2, teaches nothing.
_MOST_GIVING, _ACCIDENT = 0.03, 1e-3


def sentences_as_claims(row: Judged, sources: Sources) -> list[Claim]:
    """With the two statements that share most words as evidence, which needs no network."""
    statements, claims = parse(row.answer), []
    words = ["", *(own.words for own in statements), ""]
    for at, own in enumerate(statements):
        evidence = tuple(
            np.argsort(np.negative(sources.overlaps(own.words)), kind="stable")[:2].tolist()
        )
        written, language = row.answer[own.start : own.end], sources.lexicon.language
        claims.append(
            Claim(
                written,
                own.words,
                "",
                row.question or "",
                language,
                evidence,
                words[at],
                words[at + 2],
            )
        )
    return claims


def _searches(rows: Sequence[Judged], lexicon: Lexicon) -> Iterator[sums.Candidates]:
    found: list[sums.Candidates] = []

    def explain(candidates: sums.Candidates) -> tuple[sums.Calculation | None, None]:
        if not candidates.terms or not len(giving := np.flatnonzero(candidates.give_target())):
            return None, None
        found.extend([candidates] * (candidates.steps == 3))  # Others may be right by chance.
        return candidates.calculation(giving[0], 0.1, True), None

    for row in rows:
        sources = Sources(row.against, {text: parse(text) for text in row.against}, lexicon)
        claims = sentences_as_claims(row, sources)
        Accountant(claims, sources, [()] * len(claims), explain)
        yield from found
        found.clear()


def examples(rows: Sequence[Judged], lexicon: Lexicon) -> list[tuple[Array, Array, Array]]:
    """For each value: its calculations' features, whether each gives it, and each one's weight."""
    random, found = np.random.default_rng(SEED), []
    for candidates in _searches(rows, lexicon):
        giving, costs = candidates.give_target(), [term.cost for term in candidates.terms]
        if giving.sum() > max(3, _MOST_GIVING * len(giving)):
            continue
        share = min(_SAMPLED / len(giving), 1)
        is_sure = giving | (np.argsort(np.argsort(costs)) < _CHEAPEST)
        kept = is_sure | (random.random(len(giving)) < share)
        weight = np.where(is_sure, 1, 1 / share)
        found.append((candidates.features()[kept].astype(np.float32), giving[kept], weight[kept]))
    return found


def fit_calculations(folder: Path, given: Sequence[tuple[Array, Array, Array]]) -> None:
    rows, giving, weight = (np.concatenate(own) for own in zip(*given, strict=True))
    of_value = Ragged(np.arange(len(rows)), offsets_of([len(own) for _, own, _ in given]))

    def gradients(scores: Array, _: lightgbm.Dataset) -> tuple[Array, Array]:
        odds = weight * np.exp(scores - of_value.max(scores)[of_value.owner])
        chance = odds / of_value.sum(odds)[of_value.owner]
        right = of_value.sum(chance * giving)[of_value.owner]
        # A value that is very unlikely has come out by accident, and teaches less.
        trust = right / (right + _ACCIDENT)
        return trust * chance * (1 - giving / right), trust * (
            chance * (1 - chance) + giving * chance / right / 2
        )

    settings = {"learning_rate": 0.1, "num_leaves": 20, "min_data_in_leaf": 20, "lambda_l2": 3}
    booster = boost(lightgbm.Dataset(rows), 250, objective=gradients, **settings)
    save_trees(booster, folder / sums.PART)
