"""The backends that run an encoder or an entailment model.

A model folder names the backend in `encoder.json` or `entailment.json`. To add one, implement a
protocol of `protocols.py` and list the class in `ENCODERS` or `ENTAILMENT_MODELS`.
"""

from __future__ import annotations

from collections.abc import Callable
from importlib.util import find_spec
from typing import TypeVar

from pairlens.embedding.checkpoint import INT8, TORCH, Checkpoint
from pairlens.embedding.network import Network
from pairlens.embedding.protocols import (
    EncoderNetwork,
    EntailmentNetwork,
    EntailmentOutput,
    entailment_labels,
    probabilities,
)
from pairlens.errors import InputError
from pairlens.ragged import Array, Ragged
from pairlens.records import Folder

ENCODER_RANGES = "encoder-ranges.safetensors"
STUDENT_RANGES = "encoder-student-ranges.safetensors"
ENTAILMENT_RANGES = "entailment-ranges.safetensors"

T = TypeVar("T")
Backends = dict[str, Callable[[Checkpoint, Folder], T]]


def encoder_ranges(checkpoint: Checkpoint) -> str:
    return STUDENT_RANGES if checkpoint.student else ENCODER_RANGES


class Int8Encoder:
    """A BERT encoder as an 8-bit ONNX graph."""

    def __init__(self, checkpoint: Checkpoint, folder: Folder) -> None:
        self.width = int(checkpoint.config()["hidden_size"])
        self._network = Network.quantised(
            checkpoint,
            folder / encoder_ranges(checkpoint),
            lambda graph: [graph.table, graph.middle, graph.layers[-1]],
        )

    def run(self, sequences: Ragged, keep: Callable[[Array, list[Array]], None]) -> None:
        self._network.run(sequences, keep)


class Int8Entailment:
    """An NLI classifier as an 8-bit ONNX graph."""

    def __init__(self, checkpoint: Checkpoint, folder: Folder) -> None:
        self._labels = entailment_labels(checkpoint)
        self._network = Network.quantised(
            checkpoint,
            folder / ENTAILMENT_RANGES,
            lambda graph: [graph.logits(), graph.layers[-1], graph.layers[-2]],
            "states",
        )

    def run(self, sequences: Ragged, keep: Callable[[int, EntailmentOutput], None]) -> None:
        def keep_batch(rows: Array, outputs: list[Array]) -> None:
            for row, logits, whole, tokens in zip(rows.tolist(), *outputs, strict=True):
                keep(
                    row, EntailmentOutput(probabilities(logits[0], self._labels), whole[0], tokens)
                )

        self._network.run(sequences, keep_batch)


def require_torch(checkpoint: Checkpoint) -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError(
            f"{checkpoint.repository} is of the kind {checkpoint.config().get('model_type')}, "
            "which needs the extra `torch`: run `pip install '.[torch]'` in a clone of pairlens."
        )


def torch_encoder(checkpoint: Checkpoint, folder: Folder) -> EncoderNetwork:
    require_torch(checkpoint)
    from pairlens.embedding.torch_network import TorchEncoder

    return TorchEncoder(checkpoint)


def torch_entailment(checkpoint: Checkpoint, folder: Folder) -> EntailmentNetwork:
    require_torch(checkpoint)
    from pairlens.embedding.torch_network import TorchEntailment

    return TorchEntailment(checkpoint)


ENCODERS: Backends[EncoderNetwork] = {INT8: Int8Encoder, TORCH: torch_encoder}
ENTAILMENT_MODELS: Backends[EntailmentNetwork] = {INT8: Int8Entailment, TORCH: torch_entailment}


def load_network(backends: Backends[T], checkpoint: Checkpoint, folder: Folder) -> T:
    """The checkpoint's network, on the backend that the model folder names."""
    if checkpoint.backend not in backends:
        raise InputError(
            f"{checkpoint.folder}.json names the backend '{checkpoint.backend}', which this "
            f"pairlens does not know. Upgrade pairlens, or name one of: {', '.join(backends)}."
        )
    return backends[checkpoint.backend](checkpoint, folder)
