"""Fits the networks that `checking.judge.Head` runs, on the entailment model's stored states."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pairlens.checking.judge import standardised
from pairlens.ragged import Array, Ragged, offsets_of
from pairlens.training.fitting import SEED

_WIDTH, _EPOCHS, _BATCH, _RATE, _DECAY = 64, 4, 64, 2e-3, 0.1
_DROPOUT = {"tokens": 0.3, "whole": 0.3, "words": 0.1, "claim": 0.1}
_WORD_LOSS = 0.15


class _Network(nn.Module):
    """Its outputs are added to half of the screen's log odds."""

    def __init__(self, sizes: dict[str, int]) -> None:
        super().__init__()
        shapes = {name: (size, _WIDTH) for name, size in sizes.items()}
        shapes |= {
            "join": (3 * _WIDTH, _WIDTH),
            "of_claim": (_WIDTH, 1),
            "of_word": (2 * _WIDTH, 1),
        }
        shapes["direct"] = sizes["claim"], 1
        self.layers = nn.ModuleDict({name: nn.Linear(*shape) for name, shape in shapes.items()})
        nn.init.zeros_(self.layers.get_parameter("direct.weight"))
        for name in ("of_claim", "of_word"):
            nn.init.constant_(self.layers.get_parameter(f"{name}.bias"), -1.2)

    def forward(self, inputs: dict[str, Tensor], owner: Tensor) -> tuple[Tensor, Tensor]:
        """`owner` has the claim of each word."""
        layers = self.layers
        seen = {
            name: layers[name](functional.dropout(x, _DROPOUT[name], self.training))
            for name, x in inputs.items()
        }
        words = functional.gelu(seen["tokens"] / 2 + seen["words"])
        claim = functional.gelu(seen["whole"] / 2 + seen["claim"])
        index, empty = owner[:, None].expand_as(words), torch.zeros_like(claim)
        pooled = [
            empty.scatter_reduce(0, index, words, how, include_self=False)
            for how in ("mean", "amax")
        ]
        joined = torch.cat([*pooled, claim], dim=1)
        joined = functional.gelu(layers["join"](functional.dropout(joined, 0.2, self.training)))
        of_claim = layers["of_claim"](joined) + layers["direct"](inputs["claim"])
        return of_claim[:, 0], layers["of_word"](torch.cat([words, joined[owner]], dim=1))[:, 0]


def fit_head(
    claims: Sequence[dict[str, Array]],
    targets: Callable[[Array | None], Array],
    word_gold: Array,
    weight: Array,
    fold: Array,
) -> tuple[dict[str, Array], Array]:
    """The weights of one network for each fold, and each claim's risk by the one that never saw it.

    `targets` gives the claims' labels, which may depend on their risks so far. So it runs twice.
    """
    inputs = {name: np.concatenate([own[name] for own in claims]) for name in _DROPOUT}
    stored, scaled = {}, {}
    for name, values in inputs.items():
        mean, spread = np.nanmean(values, axis=0), np.nanstd(values, axis=0) + 1e-3
        stored[f"{name}.mean"], stored[f"{name}.spread"] = (
            mean.astype(np.float32),
            spread.astype(np.float32),
        )
        scaled[name] = torch.from_numpy(standardised(values, mean, spread))
    of_claim = Ragged(np.arange(len(word_gold)), offsets_of([len(own["words"]) for own in claims]))
    claim_base, word_base = (
        torch.tensor(inputs[name][:, 0] / 2).float() for name in ("claim", "words")
    )
    word_weight = torch.tensor(_WORD_LOSS * weight[of_claim.owner] * ~np.isnan(word_gold)).float()
    word_target, claim_weight = (
        torch.tensor(np.nan_to_num(word_gold)).float(),
        torch.tensor(weight).float(),
    )

    def log_odds(network: _Network, batch: Array) -> tuple[Tensor, Tensor, Array]:
        words = of_claim.take(batch)
        chosen = {"tokens": words.values, "words": words.values, "whole": batch, "claim": batch}
        found = network(
            {name: scaled[name][at] for name, at in chosen.items()}, torch.from_numpy(words.owner)
        )
        return found[0] + claim_base[batch], found[1] + word_base[words.values], words.values

    def fit(used: Array, target: Tensor, epochs: int) -> _Network:
        network, random = (
            _Network({name: x.shape[1] for name, x in scaled.items()}),
            np.random.default_rng(SEED),
        )
        count = len(used) // _BATCH + 1
        optimiser = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=_DECAY)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimiser, _RATE, epochs * count, pct_start=0.15
        )
        for batch in (
            own for _ in range(epochs) for own in np.array_split(random.permutation(used), count)
        ):
            of_claims, of_words, words = log_odds(network, batch)
            loss = functional.binary_cross_entropy_with_logits
            total = loss(of_claims, target[batch], claim_weight[batch], reduction="sum")
            total += loss(of_words, word_target[words], word_weight[words], reduction="sum")
            optimiser.zero_grad()
            torch.autograd.backward(total / _BATCH)
            optimiser.step()
            schedule.step()
        return network.eval()

    torch.manual_seed(SEED)
    risks = None
    for epochs in (1, _EPOCHS):
        target, risks, networks = torch.tensor(targets(risks)).float(), np.zeros(len(claims)), []
        for n in np.unique(fold):
            networks.append(fit(np.flatnonzero(fold != n), target, epochs))
            with torch.no_grad():
                risks[fold == n] = log_odds(networks[-1], np.flatnonzero(fold == n))[0].sigmoid()
    for name, values in networks[0].layers.state_dict().items():
        each = np.stack([network.layers.state_dict()[name].numpy() for network in networks])
        shaped = each.transpose(0, 2, 1) if values.ndim == 2 else each[:, None]
        stored[name] = np.ascontiguousarray(shaped, np.float16)
    assert risks is not None
    return stored, risks
