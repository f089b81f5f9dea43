"""A BERT-style encoder as an 8-bit ONNX graph whose texts cannot affect each other.

The usual 8-bit export scales activations by the range of the whole batch, so a text's vectors
move with its neighbours. Here a scale is fixed, from ranges that were measured once, or is that of
one text.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from pairlens.ragged import Array

_CONTRIB = "com.microsoft"
# Processors without VNNI add two products in 16 bits, which larger weights would overflow.
_GREATEST_WEIGHT = 64
# The most tokens that a graph with relative positions can read.
RELATIVE_SPAN = 384
# A layer has outliers if a channel's greatest product is so many times the median channel's.
_OUTLYING = 12
_LARGE_TABLE = 100_000
_DEBERTA_V3 = {"relative_attention": True, "share_att_key": True, "norm_rel_ebd": "layer_norm"}


def has_graph(config: Mapping[str, Any], classifies: bool) -> bool:
    """Whether one of the graphs here is this architecture."""
    kind = config.get("model_type")
    if (
        config.get("hidden_act") != "gelu"
        or config.get("position_embedding_type", "absolute") != "absolute"
    ):
        return False
    if kind == "deberta-v2":
        has_more = config.get("position_biased_input", True) or config.get("conv_kernel_size")
        return _DEBERTA_V3.items() <= config.items() and not has_more
    # BERT tells the two texts of a pair apart by segments, which the graphs do not take.
    return kind in ("roberta", "xlm-roberta") or (kind == "bert" and not classifies)


class Graph:
    """BERT or RoBERTa. Without `ranges` it is a float graph, with `taps` to measure them on."""

    projections = ("query", "key", "value")
    head = ("classifier.dense", "Tanh", "classifier.out_proj")
    # How much of a channel's outlying range moves into the weights (Xiao et al. 2023, SmoothQuant).
    smoothing = 0.75
    float_channels = 0

    def __init__(
        self, weights: Mapping[str, Array], config: Mapping[str, Any], ranges: Mapping[str, Array]
    ) -> None:
        prefix = config["model_type"].removeprefix("xlm-").partition("-")[0] + "."
        weights = {name.removeprefix(prefix): value for name, value in weights.items()}
        self._weights, self._config, self._ranges = weights, config, ranges
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self.taps: dict[str, str] = {}
        self.layers = [self._embeddings()]
        for layer in range(config["num_hidden_layers"]):
            last = layer + 1 == config["num_hidden_layers"] and f"{self.head[0]}.bias" in weights
            self.layers.append(self._layer(f"encoder.layer.{layer}", self.layers[-1], last))
        self.middle = self.layers[config["num_hidden_layers"] // 2]
        if "encoder.middle.bias" in weights:  # A student reads it off its last layer but one.
            (self.middle,) = self._dense(self.layers[-2], "encoder.middle")

    def logits(self) -> str:
        """The output of a classifier, which reads only the first token of the last layer."""
        hidden, activation, output = self.head
        domain = _CONTRIB if activation == "Gelu" else ""
        pooled = self._op(activation, self._exact(self.layers[-1], hidden), domain=domain)
        return self._exact(pooled, output)

    def token_logits(self) -> str:
        """A tuned network's log odds that each token is at fault, from its last layer but one."""
        return self._exact(self.layers[-2], "words")

    def _weight(self, name: str) -> Array:
        return np.asarray(self._weights[name], np.float32)

    def _embeddings(self) -> str:
        table = self._weights["embeddings.word_embeddings.weight"]
        is_large = len(table) > _LARGE_TABLE
        self.table = (
            self._in_8_bits(table)
            if is_large
            else self._op("Gather", table.astype(np.float32), "token_ids")
        )
        # RoBERTa numbers its positions from after the padding's number.
        first = self._config["pad_token_id"] + 1 if "roberta" in self._config["model_type"] else 0
        positions = self._weight("embeddings.position_embeddings.weight")[first:]
        positions = positions + self._weight("embeddings.token_type_embeddings.weight")[0]
        return self._norm("embeddings", self.table, self._op("Gather", positions, "position_ids"))

    def _in_8_bits(self, table: Array) -> str:
        """The tokens' rows of a table that is most of the model's size. Each has its own scale."""
        small, steps = np.empty(table.shape, np.int8), np.empty((len(table), 1), np.float32)
        for start in range(0, len(table), 4096):
            rows = table[start : start + 4096].astype(np.float32)
            steps[start : start + 4096] = step = np.abs(rows).max(axis=1, keepdims=True) / 127
            small[start : start + 4096] = np.round(rows / step)
        found = self._op("Cast", self._op("Gather", small, "token_ids"), to=TensorProto.FLOAT)
        return self._op("Mul", found, self._op("Gather", steps, "token_ids"))

    def _attention(self, name: str, query: str, key: str, value: str) -> str:
        heads = self._config["num_attention_heads"]
        return self._op("MultiHeadAttention", query, key, value, num_heads=heads, domain=_CONTRIB)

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
        parts = (f"{name}.attention.self.{part}" for part in self.projections)
        mixed = self._attention(f"{name}.attention.self", *self._dense(state, *parts))
        if first_only:
            mixed, state = (self._op("Gather", s, np.array([0]), axis=1) for s in (mixed, state))
        attention = f"{name}.attention.output"
        state = self._norm(attention, *self._dense(mixed, f"{attention}.dense"), state)
        wide = self._op("Gelu", *self._dense(state, f"{name}.intermediate.dense"), domain=_CONTRIB)
        return self._norm(f"{name}.output", *self._dense(wide, f"{name}.output.dense"), state)

    def _norm(self, name: str, *summed: str) -> str:
        scale, bias = (self._weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        total = self._op("Add", *summed) if len(summed) > 1 else summed[0]
        epsilon = self._config["layer_norm_eps"]
        return self._op("LayerNormalization", total, scale, bias, epsilon=epsilon)

    def _exact(self, state: str, name: str) -> str:
        product = self._op("MatMul", state, self._weight(f"{name}.weight").T)
        return self._op("Add", product, self._weight(f"{name}.bias"))

    def _dense(self, state: str, *names: str) -> list[str]:
        """Dense layers that read one tensor."""
        self.taps[names[0]] = state
        if not self._ranges:
            return [self._exact(state, name) for name in names]
        layers = [(self._weight(f"{n}.weight").T, self._weight(f"{n}.bias")) for n in names]
        low, high = self._ranges[names[0]]
        reach = np.max([np.abs(weights).max(axis=1) for weights, _ in layers], axis=0)
        smooth = np.maximum(np.maximum(high, -low), 1e-2) ** self.smoothing / reach ** (
            1 - self.smoothing
        )
        # The channels with the most extreme products stay in float (Dettmers et al. 2022).
        products = reach * np.maximum(high, -low)
        outliers = np.argsort(-products, kind="stable")[: self.float_channels]
        if products.max() < _OUTLYING * np.median(products):
            outliers = outliers[:0]
        smooth[outliers] = np.inf
        apart = self._op("Gather", state, outliers, axis=-1) if len(outliers) else None
        low, high = (low / smooth).min(), (high / smooth).max()
        step = np.float32((high - low) / 255)
        zero = np.uint8(round(-low / step))
        small = self._op("QuantizeLinear", self._op("Mul", state, 1 / smooth), step, zero)
        outputs = []
        for weights, bias in layers:
            smoothed = weights * np.where(np.isinf(smooth), 0, smooth)[:, None]
            steps = np.abs(smoothed).max(axis=0) / _GREATEST_WEIGHT
            given = (
                np.round(smoothed / steps).astype(np.int8),
                step,
                steps,
                zero,
                np.int8(0),
                bias,
            )
            output = self._op("MatMulIntegerToFloat", small, *given, domain=_CONTRIB)
            if apart:
                output = self._op("Add", output, self._op("MatMul", apart, weights[outliers]))
            outputs.append(output)
        return outputs


def distance_embeddings(weights: Mapping[str, Array], config: Mapping[str, Any]) -> Array:
    """The embedding of each distance from -RELATIVE_SPAN to RELATIVE_SPAN."""
    buckets, distance = (
        config["position_buckets"],
        np.arange(-RELATIVE_SPAN, RELATIVE_SPAN + 1),
    )
    near, far = buckets // 2, config["max_position_embeddings"] - 1
    # Beyond `near`, distances share buckets on a logarithmic scale.
    logs = np.log(np.maximum(np.abs(distance), near) / near) / np.log(far / near)
    shared = np.sign(distance) * (np.ceil(logs * (near - 1)) + near)
    bucket = np.where(np.abs(distance) <= near, distance, shared).astype(int)
    rows = weights["encoder.rel_embeddings.weight"].astype(np.float32)[bucket + buckets]
    spread = np.sqrt(rows.var(axis=1, keepdims=True) + config["layer_norm_eps"])
    rows = (rows - rows.mean(axis=1, keepdims=True)) / spread
    scale, bias = (
        weights[f"encoder.LayerNorm.{part}"].astype(np.float32) for part in ("weight", "bias")
    )
    return np.asarray(rows * scale + bias)


class DebertaGraph(Graph):
    """DeBERTa-v3 (He et al. 2021), whose attention adds two terms for the tokens' distance."""

    projections = ("query_proj", "key_proj", "value_proj")
    head = ("pooler.dense", "Gelu", "classifier")
    smoothing = 0.5
    float_channels = 16  # A few of its weights are hundreds of times the size of the rest.

    def _embeddings(self) -> str:
        self.table = self._in_8_bits(self._weights["embeddings.word_embeddings.weight"])
        self._length = self._op("Shape", "position_ids")
        return self._norm("embeddings", self.table)

    @cached_property
    def _distances(self) -> Array:
        return distance_embeddings(self._weights, self._config)

    def _attention(self, name: str, query: str, key: str, value: str) -> str:
        heads = self._config["num_attention_heads"]
        scale = float((3 * self._config["hidden_size"] / heads) ** -0.5)
        of_keys, of_queries = (
            scale * (self._distances @ self._weight(f"{n}.weight").T + self._weight(f"{n}.bias"))
            for n in (f"{name}.key_proj", f"{name}.query_proj")
        )
        content_to_position = self._by_distance(query, of_keys[::-1])
        position_to_content = self._by_distance(key, of_queries)
        turned = self._op("Transpose", position_to_content, perm=[0, 1, 3, 2])
        inputs = query, key, value, "", "", self._op("Add", content_to_position, turned)
        return self._op(
            "MultiHeadAttention", *inputs, num_heads=heads, scale=scale, domain=_CONTRIB
        )

    def _by_distance(self, state: str, table: Array) -> str:
        """For each head, at [i, j]: token i's state times the table's row for the distance j - i.

        The products with all distances are skewed into place by reshaping (Huang et al. 2018).
        """
        heads, length = self._config["num_attention_heads"], self._length
        one, last, end = np.array([1]), np.array([-1]), np.array([RELATIVE_SPAN + 1])
        by_head = np.ascontiguousarray(table.reshape(len(table), heads, -1).transpose(1, 2, 0))
        bounds = self._op("Sub", end, length), self._op("Add", end, length)

        def within_reach(columns: Array) -> str:
            return self._op("Slice", columns, *bounds, last)

        def split(given: str) -> str:
            parts = self._op("Reshape", given, np.array([0, 0, heads, -1]))
            return self._op("Transpose", parts, perm=[0, 2, 1, 3])

        if self._ranges:
            # Each text has its own scale, so no other text has a say in it.
            greatest = self._op("ReduceMax", self._op("Abs", state), np.array([1, 2]))
            step, zero = np.float32(1 / 127), np.uint8(128)
            small = self._op("QuantizeLinear", self._op("Div", state, greatest), step, zero)
            steps = np.abs(by_head).max(axis=1, keepdims=True) / _GREATEST_WEIGHT
            rounded = within_reach(np.round(by_head / steps).astype(np.int8))
            given = split(small), rounded, step, within_reach(steps), zero
            products = self._op("MatMulIntegerToFloat", *given, domain=_CONTRIB)
        else:
            products = self._op("MatMul", split(state), within_reach(by_head))
        flat = self._op("Reshape", products, np.array([0, 0, -1]))
        skewed = self._op("Slice", flat, self._op("Sub", length, one), last, last)
        rows = self._op(
            "Reshape", skewed, self._op("Concat", np.array([0, 0]), length, last, axis=0)
        )
        found = self._op("Slice", rows, np.array([0]), length, last)
        if self._ranges:
            return self._op("Mul", found, self._op("Unsqueeze", greatest, one))
        return found
