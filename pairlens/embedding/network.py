"""Runs an ONNX network over sequences of tokens, on all the cores that are ours."""

from __future__ import annotations

import hashlib
import secrets
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from safetensors.numpy import load_file

from pairlens.cancelling import stop_if_cancelled
from pairlens.cores import cores
from pairlens.embedding.checkpoint import WEIGHTS, Checkpoint, sha256
from pairlens.ragged import Array, Ragged

if TYPE_CHECKING:
    from pairlens.embedding.graph import Graph

GRAPH_VERSION = 4
# Each batch ends in a wait for the GIL, which costs more than smaller batches gain from the cache.
_BATCH_TOKENS = 1536


def graph_of(checkpoint: Checkpoint, ranges: Mapping[str, Array]) -> Graph:
    from pairlens.embedding.graph import DebertaGraph, Graph

    config = checkpoint.config()
    kind = DebertaGraph if config["model_type"] == "deberta-v2" else Graph
    weights = load_file(checkpoint.file(WEIGHTS))
    if checkpoint.student_file:
        layers = load_file(checkpoint.student_file)
        config["num_hidden_layers"] = sum(name.endswith("query.bias") for name in layers)
        weights |= layers
    if checkpoint.adapters:
        weights = _merged(weights, load_file(checkpoint.adapters))
    return kind(weights, config, ranges)


def _merged(weights: Mapping[str, Array], learnt: Mapping[str, Array]) -> dict[str, Array]:
    """Each low-rank adapter is added to its layer's weights. The heads replace theirs."""
    found = {name.removeprefix("deberta."): own for name, own in weights.items()}
    for name, own in learnt.items():
        layer, _, part = name.rpartition(".")
        if part == "up":
            change = own.astype(np.float32) @ learnt[f"{layer}.down"].astype(np.float32)
            found[f"{layer}.weight"] = found[f"{layer}.weight"] + change
        elif part != "down":
            found[name] = own
    return found


class Network:
    def __init__(self, graph: bytes | Path) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        # The fused form of this step is several times slower than its two parts.
        unfused = ["SkipLayerNormFusion"]
        self._session = onnxruntime.InferenceSession(
            graph, options, ["CPUExecutionProvider"], disabled_optimizers=unfused
        )

    @classmethod
    def quantised(
        cls,
        checkpoint: Checkpoint,
        ranges: Path,
        outputs: Callable[[Graph], list[str]],
    ) -> Network:
        """The 8-bit network, built once and kept in the hub's cache if that is writable.

        The kept file's name ends in its checksum. If the two differ, it is built again.
        """
        from huggingface_hub.constants import HF_ASSETS_CACHE

        if checkpoint.folder.is_dir():  # Check an export's weights even if its graph is cached.
            checkpoint.file(WEIGHTS)
        key = hashlib.sha256(
            f"{checkpoint.revision} {GRAPH_VERSION}".encode() + ranges.read_bytes()
        )
        for learnt in filter(None, (checkpoint.student_file, checkpoint.adapters)):
            key.update(learnt.read_bytes())
        folder, stem = Path(HF_ASSETS_CACHE, "pairlens"), key.hexdigest()[:24]
        for kept in folder.glob(f"{stem}-*.onnx"):
            with suppress(OSError):
                if kept.stem == f"{stem}-{sha256(kept)}":
                    return cls(kept)
                kept.unlink()
        graph = graph_of(checkpoint, load_file(ranges))
        built = graph.serialised(outputs(graph))
        del graph
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            partial = folder / f"{stem}.{secrets.token_hex(6)}"  # Machines may share the folder.
            partial.write_bytes(built)
            kept = partial.replace(folder / f"{stem}-{hashlib.sha256(built).hexdigest()}.onnx")
            built = b""  # The largest network would else be in memory three times.
            return cls(kept)
        return cls(built)

    def logits(self, sequences: Ragged) -> Array:
        """A classifier's first output, with a row for each sequence."""
        found: dict[int, Array] = {}
        self.run(
            sequences, lambda rows, outputs: found.update(zip(rows, outputs[0][:, 0], strict=True))
        )
        return np.array([found[number] for number in range(len(sequences))])

    def run(self, sequences: Ragged, keep: Callable[[Array, list[Array]], None]) -> None:
        """Gives `keep` each batch's sequence numbers and outputs. A batch is of one length."""

        def run_batch(rows: Array) -> None:
            stop_if_cancelled()
            tokens = sequences.take(rows).values.reshape(len(rows), -1)
            feed = {"token_ids": tokens, "position_ids": np.arange(tokens.shape[1])}
            keep(rows, self._session.run(None, feed))

        # Each call has its own threads. In a shared pool, short texts would wait for long ones.
        with ThreadPoolExecutor(cores(), "network") as pool:
            started = [
                pool.submit(copy_context().run, run_batch, rows)
                for rows in batches(sequences.lengths, _BATCH_TOKENS)
            ]
            try:
                for batch in started:
                    batch.result()
            finally:
                pool.shutdown(cancel_futures=True)


def batches(lengths: Array, tokens: int) -> Iterator[Array]:
    """The sequences' numbers, in batches of one length and of about this many tokens."""
    for length in np.unique(lengths)[::-1]:
        rows = np.flatnonzero(lengths == length)
        yield from np.array_split(rows, min(len(rows), 1 + len(rows) * length // tokens))
