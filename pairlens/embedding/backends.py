"""What an encoder and an entailment model need from a network, and the backends that provide it.

A model folder names the backend in `encoder.json` or `entailment.json`. To add one, implement the
protocol and list the class in `ENCODERS` or `ENTAILMENT_MODELS`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from pairlens.embedding.checkpoint import INT8, Checkpoint
from pairlens.embedding.network import Network
from pairlens.errors import InputError
from pairlens.ragged import Array, Ragged
from pairlens.records import Folder

ENCODER_RANGES = "encoder-ranges.safetensors"
ENTAILMENT_RANGES = "entailment-ranges.safetensors"

T = TypeVar("T")
Backends = dict[str, Callable[[Checkpoint, Folder], T]]


class EncoderNetwork(Protocol):
    width: int

    def run(self, sequences: Ragged, keep: Callable[[Array, list[Array]], None]) -> None:
        """Calls `keep` with the sequence numbers and token vectors of each batch.

        A batch has sequences of one length. Its vectors are three arrays of shape (sequences,
        tokens, width): from the embedding table, a middle layer and the top layer.
        """


class Reading(NamedTuple):
    """The probabilities of entailment and of contradiction, and the states that led to them.

    `whole` is the last state of the first token, and `tokens` has each token's last state but one.
    """

    probabilities: Array
    whole: Array
    tokens: Array


class EntailmentNetwork(Protocol):
    def run(self, sequences: Ragged, keep: Callable[[int, Reading], None]) -> None:
        """Calls `keep` with the number and the reading of each sequence of token ids."""


class Int8Encoder:
    """A BERT encoder as an 8-bit ONNX graph."""

    def __init__(self, checkpoint: Checkpoint, folder: Folder) -> None:
        config = checkpoint.config()
        self.width, middle = int(config["hidden_size"]), config["num_hidden_layers"] // 2
        self._network = Network.quantised(
            checkpoint,
            folder / ENCODER_RANGES,
            lambda graph: [graph.table, graph.layers[middle], graph.layers[-1]],
        )

    def run(self, sequences: Ragged, keep: Callable[[Array, list[Array]], None]) -> None:
        self._network.run(sequences, keep)


class Int8Entailment:
    """An NLI classifier as an 8-bit ONNX graph."""

    def __init__(self, checkpoint: Checkpoint, folder: Folder) -> None:
        labels = checkpoint.config()["label2id"]
        self._columns = [labels["entailment"], labels["contradiction"]]
        self._network = Network.quantised(
            checkpoint,
            folder / ENTAILMENT_RANGES,
            lambda graph: [graph.logits(), graph.layers[-1], graph.layers[-2]],
            "states",
        )

    def run(self, sequences: Ragged, keep: Callable[[int, Reading], None]) -> None:
        def keep_batch(rows: Array, outputs: list[Array]) -> None:
            for row, logits, whole, tokens in zip(rows.tolist(), *outputs, strict=True):
                odds = np.exp(logits[0].astype(float))
                keep(row, Reading((odds / odds.sum())[self._columns], whole[0], tokens))

        self._network.run(sequences, keep_batch)


ENCODERS: Backends[EncoderNetwork] = {INT8: Int8Encoder}
ENTAILMENT_MODELS: Backends[EntailmentNetwork] = {INT8: Int8Entailment}


def load_network(backends: Backends[T], checkpoint: Checkpoint, folder: Folder) -> T:
    """The checkpoint's network, on the backend that the model folder names."""
    if checkpoint.backend not in backends:
        raise InputError(
            f"{checkpoint.folder}.json names the backend '{checkpoint.backend}', which this "
            f"pairlens does not know. Upgrade pairlens, or name one of: {', '.join(backends)}."
        )
    return backends[checkpoint.backend](checkpoint, folder)
