"""What an encoder and an entailment model need from a network, and what all backends share."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

import numpy as np

from pairlens.embedding.checkpoint import Checkpoint
from pairlens.errors import InputError
from pairlens.ragged import Array, Ragged

if TYPE_CHECKING:
    from tokenizers import Tokenizer


class EncoderNetwork(Protocol):
    width: int

    def run(self, sequences: Ragged, keep: Callable[[Array, list[Array]], None]) -> None:
        """Calls `keep` with the sequence numbers and token vectors of each batch.

        A batch has sequences of one length. Its vectors are three arrays of shape (sequences,
        tokens, width): from the embedding table, a middle layer and the top layer.
        """


class EntailmentNetwork(Protocol):
    def run(self, sequences: Ragged) -> Array:
        """For each sequence of token ids, the probabilities of entailment and of contradiction."""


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
    """Of each row of logits, for these labels."""
    odds = np.exp(logits.astype(float))
    return np.column_stack(
        [0 * odds[:, 0] if n is None else odds[:, n] / odds.sum(axis=1) for n in labels]
    )
