"""Tunes the top layers of DeBERTa-v3 with low-rank adapters (Hu et al. 2022), on a processor.

The lower layers stay frozen, so their output is computed once, in 8 bits, and kept.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pairlens.embedding.graph import RELATIVE_SPAN, DebertaGraph, distance_embeddings
from pairlens.embedding.network import Network
from pairlens.ragged import Array, Ragged
from pairlens.training.fitting import SEED

TUNED_LAYERS, _RANK = 5, 16
_RATE, _WARM_UP, _BATCH_TOKENS = 7e-4, 0.05, 2000
# The weights of three further losses: on the difference between twins, on telling a contradiction
# from a lack of support, and on the words at fault.
_TWIN_LOSS, _KIND_LOSS, _WORD_LOSS = 0.5, 0.2, 0.5
# The frozen network is far too sure of itself, so its logits start at this share.
_TEMPERED = 0.5
_CHECKPOINTS = 12
_DENSE = (
    *(f"attention.self.{part}" for part in DebertaGraph.projections),
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)


class Example(NamedTuple):
    """`risk` is 1 for an unsupported claim, and `contradicts` is NaN where that is not known.

    `at_fault` is 1 or 0 for each token of the claim's words, and NaN for other tokens.
    """

    tokens: Sequence[int]
    risk: float
    contradicts: float
    at_fault: Array
    weight: float


def frozen_states(
    weights: Mapping[str, Array],
    config: Mapping[str, Any],
    ranges: Mapping[str, Array],
    sequences: Ragged,
    path: Path,
) -> list[Array]:
    """For each sequence, the output of the layers that are not tuned. It is kept in this file."""
    bounds, shape = sequences.offsets, (len(sequences.values), config["hidden_size"])
    if not path.exists() or np.load(path, mmap_mode="r").shape != shape:
        lower = {name: own for name, own in weights.items() if not name.startswith("pooler")}
        depth = config["num_hidden_layers"] - TUNED_LAYERS
        graph = DebertaGraph(lower, {**config, "num_hidden_layers": depth}, ranges)
        stored = np.lib.format.open_memmap(path.with_suffix(".partial"), "w+", np.float16, shape)

        def keep(rows: Array, outputs: list[Array]) -> None:
            for row, states in zip(rows, outputs[0], strict=True):
                stored[bounds[row] : bounds[row + 1]] = states

        Network(graph.serialised([graph.layers[-1]])).run(sequences, keep)
        stored.flush()
        path.with_suffix(".partial").replace(path)
    return np.split(np.load(path, mmap_mode="r"), bounds[1:-1])


class TopLayers(nn.Module):
    """As in the 8-bit graph, the last layer works out its first token only."""

    def __init__(self, weights: Mapping[str, Array], config: Mapping[str, Any]) -> None:
        super().__init__()
        self._config = config
        self._dtype = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
        last = config["num_hidden_layers"]
        self._layers = [f"encoder.layer.{n}" for n in range(last - TUNED_LAYERS, last)]
        weights = {name.removeprefix("deberta."): own for name, own in weights.items()}
        self._frozen = {
            name: torch.from_numpy(own.astype(np.float32)).to(self._dtype)
            for name, own in weights.items()
            if name.startswith((*(f"{layer}." for layer in self._layers), "pooler"))
        }
        self._distances = torch.from_numpy(distance_embeddings(weights, config)).to(self._dtype)
        self.learnt: dict[str, Tensor] = {}
        for name in (
            *(f"{layer}.{own}" for layer in self._layers for own in _DENSE),
            "pooler.dense",
        ):
            outputs, inputs = self._frozen[f"{name}.weight"].shape
            self._learn(f"{name}.down", torch.randn(_RANK, inputs) / (3 * inputs) ** 0.5)
            self._learn(f"{name}.up", torch.zeros(outputs, _RANK))
        for part in ("weight", "bias"):
            self._learn(
                f"classifier.{part}",
                _TEMPERED * torch.tensor(weights[f"classifier.{part}"]).float(),
            )
        self._learn("words.weight", torch.zeros(1, config["hidden_size"]))
        self._learn("words.bias", torch.tensor([-2.0]))

    def start_from(self, learnt: Mapping[str, Array]) -> None:
        for name, own in self.learnt.items():
            own.data = torch.from_numpy(learnt[name].astype(np.float32))

    def _learn(self, name: str, start: Tensor) -> None:
        self.learnt[name] = parameter = nn.Parameter(start)
        self.register_parameter(name.replace(".", "_"), parameter)

    def _dense(self, name: str, state: Tensor) -> Tensor:
        down, up = (self.learnt[f"{name}.{part}"].to(self._dtype) for part in ("down", "up"))
        rows = state.flatten(0, -2)
        frozen = functional.linear(
            rows, self._frozen[f"{name}.weight"], self._frozen[f"{name}.bias"]
        )
        return torch.unflatten(torch.addmm(frozen, rows @ down.T, up.T), 0, state.shape[:-1])

    def _norm(self, name: str, state: Tensor) -> Tensor:
        scale, bias = (self._frozen[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(
            state, scale.shape, scale, bias, self._config["layer_norm_eps"]
        )

    def _attention(self, name: str, state: Tensor, mask: Tensor, first_only: bool) -> Tensor:
        """See `DebertaGraph`: the scores add two terms for the distance between the tokens."""
        heads, (count, length, width) = self._config["num_attention_heads"], state.shape
        scale = (3 * width / heads) ** -0.5

        def by_head(part: str, given: Tensor) -> Tensor:
            """The heads come first, so that all texts meet a head's distances in one product."""
            found = torch.unflatten(self._dense(f"{name}.{part}", given), -1, (heads, -1))
            return found.movedim(-2, 0).contiguous()

        query, key, value = (by_head(part, state) for part in DebertaGraph.projections)
        distances = self._distances[RELATIVE_SPAN + 1 - length : RELATIVE_SPAN + 1 + length]
        with torch.no_grad():  # The adapters learn enough from the tokens, at less cost.
            of_keys = by_head("key_proj", distances.flip(0).roll(-1, 0))
            of_queries = by_head("query_proj", distances)
        scores = query @ key.transpose(2, 3)
        for states, table, is_turned in ((query, of_keys, False), (key, of_queries, True)):
            products = (states.flatten(1, 2) @ table.transpose(1, 2)).view(heads, count, -1)
            skewed = torch.unflatten(products[..., length - 1 : -1], -1, (length, -1))[..., :length]
            scores = scores + (skewed.transpose(2, 3) if is_turned else skewed)
        scores = scores[:, :, :1] if first_only else scores
        mixed = torch.softmax(torch.add(mask[:, None], scores, alpha=scale), dim=-1) @ value
        return mixed.movedim(0, 2).flatten(2)

    def forward(self, state: Tensor, is_token: Tensor) -> tuple[Tensor, Tensor]:
        """The classifier's logits, and each token's log odds of being at fault."""
        state, mask = state.to(self._dtype), torch.where(is_token, 0, -1e4).to(self._dtype)
        for layer in self._layers:
            is_last, tokens = layer == self._layers[-1], state
            mixed = self._attention(f"{layer}.attention.self", state, mask, is_last)
            mixed = self._dense(f"{layer}.attention.output.dense", mixed)
            state = self._norm(
                f"{layer}.attention.output", mixed + (state[:, :1] if is_last else state)
            )
            wide = functional.gelu(self._dense(f"{layer}.intermediate.dense", state))
            state = self._norm(
                f"{layer}.output", self._dense(f"{layer}.output.dense", wide) + state
            )
        pooled = functional.gelu(self._dense("pooler.dense", state[:, 0]))
        logits, words = (
            functional.linear(
                own.float(), self.learnt[f"{name}.weight"], self.learnt[f"{name}.bias"]
            )
            for name, own in (("classifier", pooled), ("words", tokens))
        )
        return logits, words[..., 0]


def _padded(rows: Sequence[Array], fill: float) -> Tensor:
    """To a multiple of 8, since each new shape costs the matrix library a new kernel."""
    found = np.full(
        (len(rows), -(-max(map(len, rows)) // 8) * 8, *rows[0].shape[1:]), fill, rows[0].dtype
    )
    for at, own in enumerate(rows):
        found[at, : len(own)] = own
    return torch.from_numpy(found)


def _run(network: TopLayers, states: Sequence[Array]) -> tuple[Tensor, Tensor, Tensor]:
    """The log odds of risk, of a contradiction over a lack of support, and of each token."""
    logits, words = network(
        _padded(states, 0), _padded([np.ones(len(own), bool) for own in states], 0)
    )
    entailed, neutral, contradicted = logits.T
    return torch.logaddexp(neutral, contradicted) - entailed, contradicted - neutral, words


def _batches(
    groups: Sequence[Sequence[int]], lengths: Array, random: np.random.Generator
) -> list[list[Sequence[int]]]:
    """Of groups with about one length, in random order. Twins are one group."""
    longest = np.array([lengths[list(own)].max() for own in groups])
    found: list[list[Sequence[int]]] = [[]]
    for at in np.argsort(longest + random.uniform(0, 8, len(groups))):
        if sum(map(len, found[-1])) * longest[at] > _BATCH_TOKENS:
            found.append([])
        found[-1].append(groups[at])
    return [found[at] for at in random.permutation(len(found))]


def _loss(
    network: TopLayers,
    batch: Sequence[Sequence[int]],
    given: Sequence[Example],
    states: Sequence[Array],
) -> Tensor:
    numbers = [number for group in batch for number in group]
    odds, contradiction, words = _run(network, [states[number] for number in numbers])
    risk, contradicts, weight = (
        torch.tensor([getattr(given[number], name) for number in numbers], dtype=torch.float32)
        for name in ("risk", "contradicts", "weight")
    )

    def entropy(found: Tensor, gold: Tensor) -> Tensor:
        own = functional.binary_cross_entropy_with_logits(
            found, gold.nan_to_num(), reduction="none"
        )
        return own * ~gold.isnan()

    at_fault = _padded([given[number].at_fault for number in numbers], np.nan)
    of_words = (
        entropy(words, at_fault).sum(dim=1) / (~at_fault.isnan()).sum(dim=1).clamp(min=4) ** 0.5
    )
    own = (
        entropy(odds, risk)
        + _KIND_LOSS * entropy(contradiction, contradicts)
        + _WORD_LOSS * of_words
    )
    group = torch.tensor([at for at, members in enumerate(batch) for _ in members])
    are_twins = (group[:, None] == group) & (risk[:, None] > risk)
    of_twins = (functional.softplus(odds - odds[:, None]) * are_twins).sum(dim=1)
    return weight @ (own + 2 * _TWIN_LOSS * of_twins) / 16


@torch.no_grad()
def log_odds_of(network: TopLayers, states: Sequence[Array]) -> Array:
    """Of each claim's risk."""
    lengths, found = np.array([len(own) for own in states]), np.zeros(len(states))
    for batch in _batches(
        [[at] for at in range(len(states))], lengths, np.random.default_rng(SEED)
    ):
        numbers = [number for (number,) in batch]
        found[numbers] = _run(network, [states[number] for number in numbers])[0].numpy()
    return found


def tune(
    network: TopLayers,
    given: Sequence[Example],
    states: Sequence[Array],
    epochs: Sequence[Sequence[Sequence[int]]],
    checkpoint: Path,
    report: Callable[[float], None],
    rate: float = _RATE,
) -> dict[str, Array]:
    """The adapters and the two heads. Each of `epochs` has its groups of examples.

    A run goes on from its `checkpoint`, and calls `report` with its progress whenever it saves one.
    """
    random, lengths = np.random.default_rng(SEED), np.array([len(own) for own in states])
    batches, rates = [], []
    for number, groups in enumerate(epochs, 1):
        # Each epoch warms up and cools down, at a lower rate than the one before.
        batches += (own := _batches(groups, lengths, random))
        shares = np.arange(1, len(own) + 1) / len(own)
        rates += (rate / number * np.minimum(shares / _WARM_UP, 1.03 - shares)).tolist()
    optimiser = torch.optim.AdamW(
        network.parameters(), rate, (0.9, 0.98), weight_decay=0.01, fused=True
    )
    done = 0
    if checkpoint.exists():
        done, weights, moments = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    for step in range(done + 1, len(batches) + 1):
        optimiser.param_groups[0]["lr"] = rates[step - 1]
        optimiser.zero_grad()
        torch.autograd.backward(_loss(network, batches[step - 1], given, states))
        nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step()
        if step * _CHECKPOINTS // len(batches) > (step - 1) * _CHECKPOINTS // len(batches):
            torch.save((step, network.state_dict(), optimiser.state_dict()), checkpoint)
            report(step / len(batches))
    return {name: own.detach().numpy().astype(np.float16) for name, own in network.learnt.items()}
