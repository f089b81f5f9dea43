"""DSSM and CDSSM in torch, taught to give the similarities that the sentence encoder gives."""

from __future__ import annotations

from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pairlens.papers.dt_team.networks import HIDDEN, WIDTH, WINDOW, Hasher
from pairlens.ragged import Array, Ragged, unit
from pairlens.text.words import Words
from pairlens.training.fitting import SEED, save_weights

EPOCHS = {"dssm": 10, "cdssm": 5}
_BATCH = 512


class Network(nn.Module):
    """Trigrams, 300, 300 and 128 units; or a convolution over 3 words, max pooling and 128."""

    def __init__(self, name: str, rows: int) -> None:
        super().__init__()
        self.convolves = name == "cdssm"
        # A convolution over bags of trigrams is one table for each place in its window.
        start = 0.01 * torch.randn(rows, HIDDEN * (WINDOW if self.convolves else 1))
        self.trigrams, self.bias = nn.Parameter(start), nn.Parameter(torch.zeros(HIDDEN))
        sizes = (HIDDEN, WIDTH) if self.convolves else (HIDDEN, HIDDEN, WIDTH)
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        for name, weight in self.layers.named_parameters():
            nn.init.orthogonal_(weight) if name.endswith("weight") else nn.init.zeros_(weight)

    def forward(self, texts: Ragged, hashed: Ragged) -> Tensor:
        """`texts` lists each text's forms, and `hashed` each form's trigrams."""
        forms, at = np.unique(texts.values, return_inverse=True)
        each = _sums(self.trigrams, hashed.take(forms))
        if self.convolves:
            # Row 3f + k of the table is what form f adds at place k. The last row is padding.
            table = functional.pad(each.view(-1, HIDDEN), (0, 0, 0, 1))
            places = np.stack([np.roll(at, 1 - k) * WINDOW + k for k in range(WINDOW)], axis=1)
            places[texts.offsets[:-1], 0] = places[texts.offsets[1:] - 1, 2] = len(table) - 1
            windows = functional.embedding_bag(torch.from_numpy(places), table, mode="sum")
            hidden = _sums(windows, Ragged(np.arange(len(at)), texts.offsets), "max")
        else:
            lengths = torch.from_numpy(texts.lengths).sqrt()[:, None]
            hidden = _sums(each, Ragged(at, texts.offsets)) / lengths
        hidden = torch.tanh(hidden + self.bias)
        for layer in self.layers:
            hidden = torch.tanh(layer(hidden))
        return functional.normalize(hidden)


def _sums(table: Tensor, bags: Ragged, mode: str = "sum") -> Tensor:
    rows, starts = torch.from_numpy(bags.values), torch.from_numpy(bags.offsets[:-1])
    return functional.embedding_bag(rows, table, starts, mode=mode)


def _narrowed(teacher: Array) -> Array:
    """The teacher's vectors on their first `WIDTH` principal axes."""
    centred = teacher - teacher.mean(axis=0)
    _, axes = np.linalg.eigh(centred.T @ centred)
    return unit(centred @ axes[:, -WIDTH:])[0]


def distil(name: str, words: Words, teacher: Array, hasher: Hasher, folder: Path) -> Network:
    """Trains a network and saves it. The loss is on each vector and on each cosine in a batch."""
    torch.manual_seed(SEED)
    network, rng = Network(name, hasher.size), np.random.default_rng(SEED)
    texts, hashed = Ragged(words.form, words.of_text.offsets), hasher.hash(words)
    targets, count = torch.from_numpy(_narrowed(teacher)), -(-len(texts) // _BATCH)
    orders = (rng.permutation(len(texts)) for _ in range(EPOCHS[name]))
    batches = [batch for order in orders for batch in np.array_split(order, count)]
    rest = [network.bias, *network.layers.parameters()]
    groups = [{"params": [network.trigrams], "lr": 4e-3}, {"params": rest, "lr": 1e-3}]
    optimiser = torch.optim.Adam(groups, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(batches))
    for batch in batches:
        found, wanted = network(texts.take(batch), hashed), targets[batch]
        loss = 1 - (found * wanted).sum(dim=1).mean()
        loss = loss + 20 * functional.mse_loss(found @ found.T, wanted @ wanted.T)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        schedule.step()
    weights = {key: value.half().numpy() for key, value in network.state_dict().items()}
    save_weights(weights, folder / f"{name}.safetensors")
    return network
