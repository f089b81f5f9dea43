"""The cross-encoder in torch, for CUDA."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification
from transformers.utils import logging

from pairlens.embedding.checkpoint import Checkpoint
from pairlens.embedding.network import batches
from pairlens.ragged import Array, Ragged

_BATCH_TOKENS = 16_384


class TorchNetwork:
    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        checkpoint.file("config.json")
        model: Any = AutoModelForSequenceClassification.from_pretrained(
            checkpoint.file("model.safetensors").parent,
            dtype=torch.float32 if device == "cpu" else torch.float16,
        )
        self._model, self._device = model.to(device).eval(), device

    def logits(self, sequences: Ragged) -> Array:
        found = np.empty(len(sequences))
        with torch.inference_mode():
            for rows in batches(sequences.lengths, _BATCH_TOKENS):
                tokens = torch.from_numpy(sequences.take(rows).values.reshape(len(rows), -1))
                found[rows] = (
                    self._model(tokens.to(self._device)).logits[:, 0].float().cpu().numpy()
                )
        return found
