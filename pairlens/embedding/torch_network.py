"""Networks in torch: the cross-encoder on CUDA, and the architectures that our graphs lack."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoModelForSequenceClassification
from transformers.utils import logging

from pairlens.cancelling import stop_if_cancelled
from pairlens.cores import cores
from pairlens.embedding import protocols
from pairlens.embedding.checkpoint import WEIGHTS, Checkpoint
from pairlens.embedding.network import batches
from pairlens.ragged import Array, Ragged

_BATCH_TOKENS = 16_384


def _loaded(
    kind: Any, checkpoint: Checkpoint, device: str = "cpu", unused: tuple[str, ...] = ()
) -> Any:
    """Only the weights whose names start with one of `unused` may be absent from the file."""
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    torch.set_num_threads(cores())
    checkpoint.file("config.json")
    dtype = torch.float32 if device == "cpu" else torch.float16
    folder = checkpoint.file(WEIGHTS).parent
    model, report = kind.from_pretrained(
        folder,
        dtype=dtype,
        trust_remote_code=False,
        ignore_mismatched_sizes=True,
        output_loading_info=True,
    )
    # transformers has filled these with random numbers.
    unfit = [*report["missing_keys"], *(name for name, *_ in report["mismatched_keys"])]
    if needed := [name for name in unfit if not name.startswith(unused)]:
        raise protocols.unfit_weights(checkpoint, min(needed))
    return model.to(device).eval()


def _one_by_one(sequences: Ragged) -> Iterator[tuple[int, torch.Tensor]]:
    """In a batch, a text's results would be rounded differently from one run to the next."""
    for number, ids in enumerate(sequences.lists()):
        stop_if_cancelled()
        yield number, torch.tensor([ids])


class TorchEncoder:
    def __init__(self, checkpoint: Checkpoint) -> None:
        model = _loaded(AutoModel, checkpoint, unused=("pooler.", "decoder."))
        self._model = model.get_encoder() if model.config.is_encoder_decoder else model
        self.width = int(model.config.hidden_size)

    @torch.inference_mode()
    def run(self, sequences: Ragged, keep: Callable[[Array, list[Array]], None]) -> None:
        for number, tokens in _one_by_one(sequences):
            states = self._model(tokens, output_hidden_states=True).hidden_states
            table = self._model.get_input_embeddings()(tokens)
            # ALBERT and ELECTRA have a narrower table than layers.
            table = table if table.shape == states[0].shape else states[0]
            depths = table, states[(len(states) - 1) // 2], states[-1]
            keep(np.array([number]), [depth.numpy() for depth in depths])


class TorchEntailment:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._labels = protocols.entailment_labels(checkpoint)
        self._model = _loaded(AutoModelForSequenceClassification, checkpoint)
        between = protocols.pair_template(checkpoint.tokenizer())[1]
        has_segments = getattr(self._model.config, "type_vocab_size", 0) > 1
        self._separator = between[-1] if has_segments and between else None

    @torch.inference_mode()
    def run(
        self, sequences: Ragged, keep: Callable[[int, protocols.EntailmentOutput], None]
    ) -> None:
        for number, tokens in _one_by_one(sequences):
            segments = {}
            if self._separator is not None:
                ends = (tokens == self._separator).long()
                segments["token_type_ids"] = (ends.cumsum(1) - ends).clamp(max=1)
            logits = self._model(tokens, **segments).logits[0].numpy()
            stateless = np.zeros((tokens.shape[1], 0))
            chances = protocols.probabilities(logits, self._labels)
            keep(number, protocols.EntailmentOutput(chances, stateless[0], stateless))


class TorchNetwork:
    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        self._model = _loaded(AutoModelForSequenceClassification, checkpoint, device)
        self._device = device

    def logits(self, sequences: Ragged) -> Array:
        found = np.empty(len(sequences))
        with torch.inference_mode():
            for rows in batches(sequences.lengths, _BATCH_TOKENS):
                tokens = torch.from_numpy(sequences.take(rows).values.reshape(len(rows), -1))
                found[rows] = (
                    self._model(tokens.to(self._device)).logits[:, 0].float().cpu().numpy()
                )
        return found
