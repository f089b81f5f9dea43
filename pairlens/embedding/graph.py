"""A BERT-style encoder as an 8-bit ONNX graph whose texts cannot affect each other.

The usual 8-bit export scales activations by the range of the whole batch, so a text's vectors
move with its neighbours. Here each scale is fixed, from ranges that were measured once.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from pairlens.ragged import Array

_CONTRIB = "com.microsoft"
# How much of a channel's outlying range moves into the weights (Xiao et al. 2023, SmoothQuant).
_SMOOTHING = 0.75
# Processors without VNNI add two products in 16 bits, which larger weights would overflow.
_GREATEST_WEIGHT = 64


class Graph:
    """Without `ranges` it is a float graph, whose `taps` are the tensors to measure them on."""

    def __init__(
        self, weights: Mapping[str, Array], config: Mapping[str, Any], ranges: Mapping[str, Array]
    ) -> None:
        weights = {name.removeprefix("roberta."): value for name, value in weights.items()}
        self._weights, self._config, self._ranges = weights, config, ranges
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self.taps: dict[str, str] = {}
        self.table = self._op("Gather", weights["embeddings.word_embeddings.weight"], "token_ids")
        positions = weights["embeddings.position_embeddings.weight"]
        # RoBERTa numbers its positions from after the padding's number.
        positions = positions[
            config["pad_token_id"] + 1 if config["model_type"] == "roberta" else 0 :
        ]
        positions = positions + weights["embeddings.token_type_embeddings.weight"][0]
        self.layers = [
            self._norm("embeddings", self.table, self._op("Gather", positions, "position_ids"))
        ]
        for layer in range(config["num_hidden_layers"]):
            last = layer + 1 == config["num_hidden_layers"] and "classifier.dense.bias" in weights
            self.layers.append(self._layer(f"encoder.layer.{layer}", self.layers[-1], last))

    def logit(self) -> str:
        """The output of a classifier, which reads only the first token of the last layer."""
        hidden = self._op("Tanh", self._exact(self.layers[-1], "classifier.dense"))
        return self._exact(hidden, "classifier.out_proj")

    def serialised(self, outputs: list[str]) -> bytes:
        inputs = [
            helper.make_tensor_value_info("token_ids", TensorProto.INT64, ["texts", "length"]),
            helper.make_tensor_value_info("position_ids", TensorProto.INT64, ["length"]),
        ]
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "encoder", inputs, results, self._constants)
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid(_CONTRIB, 1)]
        return bytes(
            helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()
        )

    def _op(self, kind: str, *inputs: str | Array | np.generic, **attributes: Any) -> str:
        names = []
        for given in inputs:
            names.append(given if isinstance(given, str) else f"c{len(self._constants)}")
            if not isinstance(given, str):
                self._constants.append(numpy_helper.from_array(np.asarray(given), names[-1]))
        output = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _layer(self, name: str, state: str, first_only: bool) -> str:
        parts = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        heads = self._config["num_attention_heads"]
        mixed = self._op(
            "MultiHeadAttention", *self._dense(state, *parts), num_heads=heads, domain=_CONTRIB
        )
        if first_only:
            mixed, state = (self._op("Gather", s, np.array([0]), axis=1) for s in (mixed, state))
        attention = f"{name}.attention.output"
        state = self._norm(attention, *self._dense(mixed, f"{attention}.dense"), state)
        wide = self._op("Gelu", *self._dense(state, f"{name}.intermediate.dense"), domain=_CONTRIB)
        return self._norm(f"{name}.output", *self._dense(wide, f"{name}.output.dense"), state)

    def _norm(self, name: str, *summed: str) -> str:
        scale, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        total, epsilon = self._op("Add", *summed), self._config["layer_norm_eps"]
        return self._op("LayerNormalization", total, scale, bias, epsilon=epsilon)

    def _exact(self, state: str, name: str) -> str:
        product = self._op("MatMul", state, self._weights[f"{name}.weight"].T)
        return self._op("Add", product, self._weights[f"{name}.bias"])

    def _dense(self, state: str, *names: str) -> list[str]:
        """Dense layers that read one tensor."""
        self.taps[names[0]] = state
        if not self._ranges:
            return [self._exact(state, name) for name in names]
        layers = [(self._weights[f"{n}.weight"].T, self._weights[f"{n}.bias"]) for n in names]
        low, high = self._ranges[names[0]]
        reach = np.max([np.abs(weights).max(axis=1) for weights, _ in layers], axis=0)
        smooth = np.maximum(np.maximum(high, -low), 1e-2) ** _SMOOTHING / reach ** (1 - _SMOOTHING)
        low, high = (low / smooth).min(), (high / smooth).max()
        step = np.float32((high - low) / 255)
        zero = np.uint8(round(-low / step))
        small = self._op("QuantizeLinear", self._op("Mul", state, 1 / smooth), step, zero)
        outputs = []
        for weights, bias in layers:
            smoothed = weights * smooth[:, None]
            steps = np.abs(smoothed).max(axis=0) / _GREATEST_WEIGHT
            given = (
                np.round(smoothed / steps).astype(np.int8),
                step,
                steps,
                zero,
                np.int8(0),
                bias,
            )
            outputs.append(self._op("MatMulIntegerToFloat", small, *given, domain=_CONTRIB))
        return outputs
