"""Chooses the claims that the entailment model is tuned on, and writes its adapters."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file
from sklearn.metrics import roc_auc_score

from pairlens.checking.prompts import Prompt
from pairlens.cores import cores
from pairlens.embedding import entailment, tuned
from pairlens.embedding.checkpoint import WEIGHTS, Checkpoint
from pairlens.models.folder import open_model
from pairlens.ragged import Array, Ragged
from pairlens.stages.entail import prompts_of
from pairlens.training import adapters
from pairlens.training.claims import Claims
from pairlens.training.encoder import measure_ranges
from pairlens.training.fitting import SEED, save_weights

_log = logging.getLogger("pairlens")
# Of the claims that two twins share, so many are learnt from. Another supported claim is taken with
# this chance, plus its risk by the screen times the next factor.
_SHARED, _SUPPORTED, _BY_RISK = 0.08, 0.07, 1.2
_WITHOUT_TWIN = 0.45
_MOST_TOKENS = 288
_CURVE_CLAIMS, _CALIBRATING = 300, 100
# The second epoch has the twins, and one in so many of the other claims.
_OTHERS_AGAIN = 4


def _chosen(claims: Claims, risks: Array, targets: Array) -> Array:
    """Every unsupported claim and its twin, and a sample of the rest, above all hard ones."""
    twins = np.array([example.twins for example in claims.given])[claims.row]
    is_alone = np.bincount(claims.row)[claims.row] == 1
    chance = np.where(twins >= 0, _SHARED, _SUPPORTED + _BY_RISK * risks)
    drawn = np.random.default_rng(SEED).random(len(risks))
    is_supported = (claims.gold == 0) & ((drawn < chance) | (is_alone & (twins < 0)))
    # Where a derivation refutes the wrong twin, the faithful one teaches less.
    settled = [
        example.twins for example, own in zip(claims.given, claims.is_settled, strict=True) if own
    ]
    differs = claims.differs & (~np.isin(twins, settled) | (drawn < _WITHOUT_TWIN))
    return np.flatnonzero((claims.fold > 0) & (differs | (targets > 0.7) | is_supported))


def _groups(claims: Claims, numbers: Sequence[int]) -> list[list[int]]:
    """By their places in `numbers`. The claims in which twins differ are learnt together."""
    found = defaultdict(list)
    for at, number in enumerate(numbers):
        twins = claims.given[claims.row[number]].twins
        found[twins if claims.differs[number] else -1 - at].append(at)
    return list(found.values())


def _examples(
    checkpoint: Checkpoint,
    claims: Claims,
    prompts: Sequence[Prompt],
    numbers: Array,
    targets: Array,
) -> dict[int, adapters.Example]:
    found, tokenizer = {}, checkpoint.tokenizer()
    for number in numbers.tolist():
        premise, hypothesis, spans, _ = prompts[number]
        if len(tokens := tokenizer.encode(premise, hypothesis)) > _MOST_TOKENS:
            continue
        at_fault = np.full(len(tokens), np.nan, np.float32)
        word_gold = claims.word_gold[slice(*claims.described.of_claim.offsets[number : number + 2])]
        for inside, gold in zip(
            tuned.tokens_in(tokens.offsets, tokens.sequence_ids, spans), word_gold, strict=False
        ):
            at_fault[inside] = gold
        risk, example = float(targets[number] > 0.5), claims.given[claims.row[number]]
        found[number] = adapters.Example(
            tokens.ids, risk, example.contradicts if risk else np.nan, at_fault, example.weight
        )
    return found


def tune_entailment(folder: Path, claims: Claims, risks: Array, work: Path) -> None:
    """`risks` are the screen's. The folder `work` keeps what a run needs to go on after a break."""
    checkpoint, targets = Checkpoint.read(folder / entailment.PIN), claims.targets(risks)
    prompts = prompts_of(open_model(folder), claims.table, for_tuned=True)
    learnt = _examples(checkpoint, claims, prompts, _chosen(claims, risks, targets), targets)
    unseen = np.flatnonzero((claims.fold == 0) & claims.differs)
    watched = _examples(
        checkpoint, claims, prompts, unseen[:: 1 + len(unseen) // _CURVE_CLAIMS], targets
    )
    given = [*learnt.values(), *watched.values()]
    sequences = Ragged.of([own.tokens for own in given])
    _log.warning("Tuning on %d claims of %d tokens.", len(learnt), len(sequences.values))
    weights, config = load_file(checkpoint.file(WEIGHTS)), checkpoint.config()
    states = adapters.frozen_states(
        weights, config, load_file(folder / entailment.RANGES), sequences, work / "states.npy"
    )
    torch.manual_seed(SEED)
    torch.set_num_threads(cores())
    network = adapters.TopLayers(weights, config)

    def report(progress: float) -> None:
        odds, gold = (
            adapters.log_odds_of(network, states[len(learnt) :]),
            [own.risk for own in watched.values()],
        )
        figures = roc_auc_score(gold, odds), np.mean((odds > 0) == gold)
        _log.warning(
            "At %.0f%%, unseen twins' claims have AUC %.3f and accuracy %.3f.",
            100 * progress,
            *figures,
        )

    groups, differs = _groups(claims, list(learnt)), claims.differs[list(learnt)]
    again = [own for at, own in enumerate(groups) if differs[own[0]] or at % _OTHERS_AGAIN == 0]
    epochs = [groups, again]
    save_weights(
        adapters.tune(network, given, states, epochs, work / "adapters.pt", report),
        folder / tuned.ADAPTERS,
    )
    sample = sequences.take(np.arange(0, len(sequences), len(sequences) // _CALIBRATING))
    measure_ranges(tuned.with_adapters(checkpoint, folder), sample, folder / tuned.RANGES)
