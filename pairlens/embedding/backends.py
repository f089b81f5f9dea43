"""What an encoder and an entailment model need from a network, and the backends that provide it.

A model folder names the backend in `encoder.json` or `entailment.json`. To add one, implement the
protocol and list the class in `ENCODERS` or `ENTAILMENT_MODELS`.
"""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

import numpy as np

from pairlens.embedding.checkpoint import INT8, TORCH, Checkpoint
from pairlens.embedding.network import Network
from pairlens.errors import InputError
from pairlens.ragged import Array, Ragged
from pairlens.records import Folder

if TYPE_CHECKING:
    from tokenizers import Tokenizer

ENCODER_RANGES = "encoder-ranges.safetensors"
STUDENT_RANGES = "encoder-student-ranges.safetensors"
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


def pair_template(tokenizer: Tokenizer) -> tuple[list[int], list[int], list[int]]:
    """The special tokens that stand before, between and after a pair of texts."""
    found: tuple[list[int], list[int], list[int]] = [], [], []
    encoded, place = tokenizer.encode("a", "b"), 0
    for token, side in zip(encoded.ids, encoded.sequence_ids, strict=True):
        if side is None:
            found[place].append(token)
        else:
            place = side + 1
    return found


def entailment_labels(checkpoint: Checkpoint) -> list[int | None]:
    """The outputs that mean entailment and contradiction. A two-way classifier lacks the second."""
    names = {int(n): name.lower() for n, name in checkpoint.config().get("id2label", {}).items()}
    found = [
        next((n for n, name in names.items() if name.startswith(start)), None)
        for start in ("entail", "contradict")
    ]
    if found[0] is None:
        raise InputError(
            f"{checkpoint.repository} is no entailment classifier: its labels are "
            f"{', '.join(names.values()) or 'not named'}. Choose one with a label 'entailment' in "
            "its config.json, such as cross-encoder/nli-deberta-v3-base."
        )
    return found


def unfit_weights(checkpoint: Checkpoint, name: str) -> InputError:
    return InputError(
        f"The weights of {checkpoint.repository} do not fit its config.json: {name} is missing or "
        "has another shape. Check that both files are of one network, or choose another."
    )


def probabilities(logits: Array, labels: list[int | None]) -> Array:
    odds = np.exp(logits.astype(float))
    return np.array([0 if label is None else odds[label] / odds.sum() for label in labels])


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

    def run(self, sequences: Ragged, keep: Callable[[int, Reading], None]) -> None:
        def keep_batch(rows: Array, outputs: list[Array]) -> None:
            for row, logits, whole, tokens in zip(rows.tolist(), *outputs, strict=True):
                keep(row, Reading(probabilities(logits[0], self._labels), whole[0], tokens))

        self._network.run(sequences, keep_batch)


def torch_networks(checkpoint: Checkpoint) -> ModuleType:
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError(
            f"{checkpoint.repository} is of the kind {checkpoint.config().get('model_type')}, "
            "which needs the extra `torch`: run `pip install '.[torch]'` in a clone of pairlens."
        )
    return import_module("pairlens.embedding.torch_network")


def _in_torch(name: str) -> Callable[[Checkpoint, Folder], Any]:
    return lambda checkpoint, _: getattr(torch_networks(checkpoint), name)(checkpoint)


ENCODERS: Backends[EncoderNetwork] = {INT8: Int8Encoder, TORCH: _in_torch("TorchEncoder")}
ENTAILMENT_MODELS: Backends[EntailmentNetwork] = {
    INT8: Int8Entailment,
    TORCH: _in_torch("TorchEntailment"),
}


def load_network(backends: Backends[T], checkpoint: Checkpoint, folder: Folder) -> T:
    """The checkpoint's network, on the backend that the model folder names."""
    if checkpoint.backend not in backends:
        raise InputError(
            f"{checkpoint.folder}.json names the backend '{checkpoint.backend}', which this "
            f"pairlens does not know. Upgrade pairlens, or name one of: {', '.join(backends)}."
        )
    return backends[checkpoint.backend](checkpoint, folder)
