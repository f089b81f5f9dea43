"""The entailment model with its adapters: tuned to find mistakes, and the words at fault."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pairlens.embedding.checkpoint import Checkpoint
from pairlens.embedding.entailment import MAX_TOKENS, Entailment
from pairlens.embedding.network import Network
from pairlens.embedding.protocols import EntailmentNetwork, entailment_labels, probabilities
from pairlens.ragged import Array, Ragged
from pairlens.records import Folder

ADAPTERS, RANGES = "tuned-adapters.safetensors", "tuned-ranges.safetensors"
PARTS = (ADAPTERS, RANGES)
REPLY_ADAPTERS, POINT_ADAPTERS = (f"tuned-{job}-adapters.safetensors" for job in ("reply", "point"))


class Marked(NamedTuple):
    """The probabilities of entailment and of contradiction, and each span's log odds of a fault.

    A pair that is too long to be read at once has no `spans`.
    """

    probabilities: Array
    spans: Array | None


def with_adapters(checkpoint: Checkpoint, folder: Folder, name: str = ADAPTERS) -> Checkpoint:
    return replace(checkpoint, adapters=folder / name)


def tokens_in(
    offsets: Sequence[tuple[int, int]], sides: Sequence[int | None], spans: Array
) -> Array:
    """For each span of the hypothesis (rows), whether each token of the pair is in it."""
    starts, ends = np.array(offsets).T
    inside = (starts < spans[:, 1:]) & (ends > spans[:, :1])
    return np.asarray(inside & np.array([side == 1 for side in sides]))


class _Int8:
    """The adapters are merged into the weights when the 8-bit graph is built."""

    def __init__(self, checkpoint: Checkpoint, folder: Folder, adapters: str) -> None:
        self.labels = entailment_labels(checkpoint)
        self.network = Network.quantised(
            with_adapters(checkpoint, folder, adapters),
            folder / RANGES,
            lambda graph: [graph.logits(), graph.token_logits()],
        )

    def run(self, sequences: Ragged) -> Array:
        return probabilities(self.network.logits(sequences), self.labels)


class TunedEntailment(Entailment):
    adapters = ADAPTERS

    @cached_property
    def _int8(self) -> _Int8:
        return _Int8(self.checkpoint, self._folder, self.adapters)

    @property
    def _network(self) -> EntailmentNetwork:
        return self._int8

    def mark(self, pairs: Sequence[tuple[str, str, Array]]) -> list[Marked]:
        """Reads each premise and hypothesis. Each pair comes with spans of its hypothesis."""
        encoded = [self._tokenizer.encode(premise, hypothesis) for premise, hypothesis, _ in pairs]
        short = [at for at, own in enumerate(encoded) if len(own) <= MAX_TOKENS]
        long = [at for at, own in enumerate(encoded) if len(own) > MAX_TOKENS]
        found = {
            at: Marked(own, None)
            for at, own in zip(long, self.judge([pairs[at][:2] for at in long]), strict=True)
        }

        def keep(rows: Array, outputs: list[Array]) -> None:
            for row, logits, of_tokens in zip(rows.tolist(), *outputs, strict=True):
                tokens, spans = encoded[short[row]], pairs[short[row]][2]
                inside = tokens_in(tokens.offsets, tokens.sequence_ids, spans)
                of_spans = inside @ of_tokens[:, 0] / np.maximum(inside.sum(axis=1), 1)
                found[short[row]] = Marked(probabilities(logits, self._int8.labels)[0], of_spans)

        if short:
            with self._loading:
                network = self._int8.network
            network.run(Ragged.of([encoded[at].ids for at in short]), keep)
        return [found[at] for at in range(len(pairs))]


class ReplyEntailment(TunedEntailment):
    """Tuned further, on the replies of conversations."""

    adapters = REPLY_ADAPTERS


class PointEntailment(TunedEntailment):
    """Tuned further, on whether a pupil's answer makes a point of a key."""

    adapters = POINT_ADAPTERS
