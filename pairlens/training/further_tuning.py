"""One more epoch of the tuned judge's adapters, for a job of its own."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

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
from pairlens.training import adapters
from pairlens.training.fitting import SEED

_log = logging.getLogger("pairlens")
_RATE, _MOST_TOKENS = 5e-4, 320


class Labelled(NamedTuple):
    """`at_fault` has a value for each of the prompt's spans."""

    prompt: Prompt
    risk: float
    at_fault: Sequence[float] = ()
    contradicts: float = np.nan


# The examples of a group are learnt together, and also by their differences.
Groups = Sequence[Sequence[Labelled]]


def _examples(
    checkpoint: Checkpoint, groups: Groups, found: list[adapters.Example]
) -> list[list[int]]:
    """Adds them to `found`, and gives each group's places there."""
    tokenizer, places = checkpoint.tokenizer(), []
    for group in groups:
        start = len(found)
        for (premise, hypothesis, spans, _), risk, of_words, contradicts in group:
            if len(tokens := tokenizer.encode(premise, hypothesis)) <= _MOST_TOKENS:
                at_fault = np.full(len(tokens), np.nan, np.float32)
                inside = tuned.tokens_in(tokens.offsets, tokens.sequence_ids, spans)
                for word, gold in zip(inside, of_words, strict=False):
                    at_fault[word] = gold
                found.append(adapters.Example(tokens.ids, risk, contradicts, at_fault, 1))
        places.append([*range(start, len(found))])
    return [own for own in places if own]


def tuned_further(folder: Path, learnt: Groups, watched: Groups, work: Path) -> dict[str, Array]:
    """The new adapters. The folder `work` keeps what a run needs to go on after a break."""
    model, given = open_model(folder), list[adapters.Example]()
    checkpoint = Checkpoint.read(model / entailment.PIN)
    groups, count = _examples(checkpoint, learnt, given), len(given)
    _examples(checkpoint, watched, given)
    sequences = Ragged.of([own.tokens for own in given])
    _log.warning("Tuning on %d examples of %d tokens.", count, len(sequences.values))
    weights, config = load_file(checkpoint.file(WEIGHTS)), checkpoint.config()
    ranges = load_file(model / entailment.RANGES)
    states = adapters.frozen_states(weights, config, ranges, sequences, work / "states.npy")
    torch.manual_seed(SEED)
    torch.set_num_threads(cores())
    network = adapters.TopLayers(weights, config)
    network.start_from(load_file(model / tuned.ADAPTERS))

    def report(progress: float) -> None:
        odds = adapters.log_odds_of(network, states[count:])
        auc = roc_auc_score([own.risk > 0.25 for own in given[count:]], odds)
        _log.warning("At %.0f%%, the dev examples have AUC %.3f.", 100 * progress, auc)

    report(0)
    return adapters.tune(network, given, states, [groups], work / "adapters.pt", report, _RATE)
