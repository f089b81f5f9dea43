"""An entailment (NLI) model: does a premise entail a hypothesis, or contradict it?"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from threading import Lock

import numpy as np

from pairlens.embedding.checkpoint import Checkpoint
from pairlens.embedding.network import Network
from pairlens.ragged import Array, Ragged
from pairlens.records import Folder

PIN = "entailment.json"
RANGES = "entailment-ranges.safetensors"
PARTS = (PIN, RANGES)
# Claims and their evidence are far shorter, unless they are full of code. Then the longer is cut.
MAX_TOKENS = 384


class Entailment:
    """The network is loaded when the first pair needs it."""

    def __init__(self, folder: Folder) -> None:
        self._folder, self.checkpoint = folder, Checkpoint.read(folder / PIN)
        self._tokenizer = self.checkpoint.tokenizer()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._tokenizer.encode_special_tokens = True  # A user's "[SEP]" is text.
        labels = self.checkpoint.config()["label2id"]
        self._columns = [labels["entailment"], labels["contradiction"]]
        self._loading = Lock()

    def token_ids(self, pairs: Sequence[tuple[str, str]]) -> Ragged:
        return Ragged.of([self._tokenizer.encode(*pair).ids for pair in pairs])

    def judge(self, pairs: Sequence[tuple[str, str]]) -> Array:
        """For each (premise, hypothesis), the probabilities of entailment and of contradiction."""
        numbers = {pair: number for number, pair in enumerate(dict.fromkeys(pairs))}
        found = np.empty((len(numbers), 2))

        def keep(rows: Array, outputs: list[Array]) -> None:
            odds = np.exp(outputs[0][:, 0].astype(float))
            found[rows] = (odds / odds.sum(axis=1, keepdims=True))[:, self._columns]

        if pairs:
            with self._loading:
                network = self._network
            network.run(self.token_ids(list(numbers)), keep)
        return found[[numbers[pair] for pair in pairs]]

    @cached_property
    def _network(self) -> Network:
        return Network.quantised(self.checkpoint, self._folder / RANGES, lambda g: [g.logits()])
