"""An entailment (NLI) model: does a premise entail a hypothesis, or contradict it?"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from threading import Lock

import numpy as np

from pairlens.embedding import backends, protocols
from pairlens.embedding.checkpoint import Checkpoint
from pairlens.ragged import Array, Ragged
from pairlens.records import Folder

PIN = "entailment.json"
RANGES = backends.ENTAILMENT_RANGES
PARTS = (PIN, RANGES)
# The most tokens that are read at once. A longer pair is read in parts.
MAX_TOKENS = 384
_HYPOTHESIS_TOKENS, _OVERLAP = 150, 60

Tokens = tuple[int, ...]


class Entailment:
    """The network is loaded when the first pair needs it."""

    def __init__(self, folder: Folder) -> None:
        self._folder, self.checkpoint = folder, Checkpoint.read(folder / PIN)
        self._tokenizer = self.checkpoint.tokenizer()
        self._opening, self._between, self._closing = protocols.pair_template(self._tokenizer)
        self._loading = Lock()

    def token_ids(self, pairs: Sequence[tuple[str, str]]) -> Ragged:
        """All the sequences that the network reads for these pairs."""
        return Ragged.of([ids for pair in pairs for part in self._sequences(*pair) for ids in part])

    def _sequences(self, premise: str, hypothesis: str) -> list[list[Tokens]]:
        """For each part of the hypothesis, its sequence with each window of the premise."""
        given, claimed = (
            self._tokenizer.encode(text, add_special_tokens=False).ids
            for text in (premise, hypothesis)
        )
        room, parts = MAX_TOKENS - len(self._opening + self._between + self._closing), [claimed]
        if len(given) + len(claimed) > room:
            parts = _windows(claimed, _HYPOTHESIS_TOKENS, 0)
        return [
            [
                (*self._opening, *own, *self._between, *part, *self._closing)
                for own in _windows(given, room - len(part), _OVERLAP)
            ]
            for part in parts
        ]

    def judge(self, pairs: Sequence[tuple[str, str]]) -> Array:
        """For each (premise, hypothesis), the probabilities of entailment and of contradiction.

        Where a pair is read in parts, each part of the hypothesis takes the window of the premise
        that has most to say about it, and the least entailed part decides.
        """
        sequences = [self._sequences(*pair) for pair in pairs]
        read = self._read([ids for parts in sequences for part in parts for ids in part])

        def of_part(windows: list[Tokens]) -> tuple[float, float]:
            entailing = max(read[ids] for ids in windows)
            return entailing if entailing[0] > 0.5 else max((read[ids] for ids in windows), key=sum)

        return np.array([min(map(of_part, parts)) for parts in sequences]).reshape(-1, 2)

    def _read(self, sequences: list[Tokens]) -> dict[Tokens, tuple[float, float]]:
        distinct, found = list(dict.fromkeys(sequences)), {}

        def keep(number: int, output: protocols.EntailmentOutput) -> None:
            found[distinct[number]] = tuple(output.probabilities.tolist())

        self._run(distinct, keep)
        return found

    def states(
        self, pairs: Sequence[tuple[str, str, Array]]
    ) -> list[protocols.EntailmentOutput | None]:
        """The output for each premise and hypothesis, or None if they are too long to read at once.

        Each pair comes with spans of its hypothesis. `tokens` then has the mean state of each span.
        """
        encoded = [self._tokenizer.encode(premise, hypothesis) for premise, hypothesis, _ in pairs]
        short = [at for at, own in enumerate(encoded) if len(own) <= MAX_TOKENS]
        found: list[protocols.EntailmentOutput | None] = [None] * len(pairs)

        def keep(number: int, output: protocols.EntailmentOutput) -> None:
            tokens, spans = encoded[short[number]], pairs[short[number]][2]
            starts, ends = np.array(tokens.offsets).T
            inside = (starts < spans[:, 1:]) & (ends > spans[:, :1])
            inside &= np.array([side == 1 for side in tokens.sequence_ids])
            shares = (inside / np.maximum(inside.sum(axis=1, keepdims=True), 1)).astype(np.float32)
            found[short[number]] = output._replace(tokens=shares @ output.tokens)

        self._run([encoded[at].ids for at in short], keep)
        return found

    def _run(
        self,
        sequences: Sequence[Sequence[int]],
        keep: Callable[[int, protocols.EntailmentOutput], None],
    ) -> None:
        if sequences:
            with self._loading:
                network = self._network
            network.run(Ragged.of(sequences), keep)

    @cached_property
    def _network(self) -> protocols.EntailmentNetwork:
        return backends.load_network(backends.ENTAILMENT_MODELS, self.checkpoint, self._folder)


def _windows(tokens: list[int], size: int, overlap: int) -> list[list[int]]:
    """As few windows as hold all the tokens, of about equal length and at most `size`."""
    if len(tokens) <= size:
        return [tokens]
    count = math.ceil((len(tokens) - overlap) / (size - overlap))
    step = math.ceil((len(tokens) - overlap) / count)
    return [tokens[n * step : (n + 1) * step + overlap] for n in range(count)]
