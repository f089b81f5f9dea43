"""A cross-encoder, which reads two texts together and rates them from 0 to 5."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from threading import Lock

import numpy as np

from pairlens.embedding.checkpoint import Checkpoint
from pairlens.embedding.device import chosen_device
from pairlens.embedding.network import Network
from pairlens.ragged import Array, Ragged
from pairlens.records import Folder

PIN = "cross-encoder.json"
RANGES = "cross-encoder-ranges.safetensors"
PARTS = (PIN, RANGES)
# It was trained on sentences. A longer pair is not cut to fit: it is not rated at all.
MAX_TOKENS = 256


class CrossEncoder:
    """The network is loaded when the first pair needs it."""

    def __init__(self, folder: Folder) -> None:
        self._folder, self.checkpoint = folder, Checkpoint.read(folder / PIN)
        self._tokenizer = self.checkpoint.tokenizer()
        self._loading = Lock()

    def token_ids(self, pairs: Sequence[tuple[str, str]]) -> Ragged:
        tidy = ((" ".join(a.split()), " ".join(b.split())) for a, b in pairs)
        return Ragged.of([self._tokenizer.encode(a, b).ids for a, b in tidy])

    def rate(self, pairs: Sequence[tuple[str, str]]) -> Array:
        """NaN for a pair that is too long."""
        from scipy.special import expit

        sequences, ratings = self.token_ids(pairs), np.full(len(pairs), np.nan)
        short = np.flatnonzero(sequences.lengths <= MAX_TOKENS)
        if len(short):
            with self._loading:
                logits = self._logits
            ratings[short] = 5 * expit(logits(sequences.take(short)))
        return ratings

    @cached_property
    def _logits(self) -> Callable[[Ragged], Array]:
        if (device := chosen_device()) != "cpu":
            from pairlens.embedding.torch_network import TorchNetwork

            return TorchNetwork(self.checkpoint, device).logits
        network = Network.quantised(self.checkpoint, self._folder / RANGES, lambda g: [g.logits()])

        def logits(sequences: Ragged) -> Array:
            found = np.empty(len(sequences))
            network.run(sequences, lambda rows, outputs: found.put(rows, outputs[0]))
            return found

        return logits
