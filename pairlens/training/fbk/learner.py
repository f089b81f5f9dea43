"""Sections 2.3 and 2.5: the network in torch, its training schedules and the three runs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from pairlens.papers.fbk.features import GROUPS, NAMES
from pairlens.papers.fbk.network import CLASSES, PATHS, SHARED, WIDTH, Networks, Weights
from pairlens.ragged import Array, ratio
from pairlens.training.fbk.examples import Examples, epoch, joined
from pairlens.training.fitting import SEED

RATES = {"alignment": 0.00006, "relation": 0.00004, "strength": 0.00004}
DROPOUT = 0.5


class Cycle(NamedTuple):
    """The classifiers that it trains, and the share of aligned pairs in its batches."""

    tasks: tuple[str, ...]
    aligned: float


CYCLES = (
    Cycle(("alignment",), 2 / 5),
    Cycle(("relation", "strength"), 9 / 10),
    Cycle(("strength",), 9 / 10),
)


class Multitask(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleDict()
        for name in dict.fromkeys(name for path in PATHS.values() for name in path):
            layer = nn.Linear(len(NAMES) if name == "L1" else WIDTH, CLASSES.get(name, WIDTH))
            # Glorot and Bengio (2010) for sigmoids, whose outputs centre on a half.
            nn.init.xavier_uniform_(layer.weight, gain=1 if name in CLASSES else 4)
            layer.bias.data = layer.weight.data.sum(dim=1) * (0 if name == "L1" else -0.5)
            self.layers[name] = layer
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, values: torch.Tensor, task: str) -> torch.Tensor:
        """The log odds of one classifier. The dropout layer stands before its softmax layer."""
        for name in PATHS[task][:-1]:
            values = torch.sigmoid(self.layers[name](values))
        return torch.as_tensor(self.layers[task](self.dropout(values)))


@contextmanager
def repeatable(seed: int) -> Iterator[None]:
    """Seeded, and on one thread, which is also the quickest for layers this small."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def input_scale(features: Array, without: str | None) -> Array:
    """Each feature at unit variance, but the embedding damped so that it does not drown them."""
    scale = ratio(np.ones(len(NAMES)), features.std(axis=0, dtype=np.float64))
    scale[np.isin(NAMES, GROUPS["embedding"])] *= 0.25
    scale[np.isin(NAMES, GROUPS[without] if without else [])] = 0
    return scale.astype(np.float32)


class Learner:
    """`pace` multiplies the learning rates. The group `without` never reaches the network."""

    def __init__(
        self, examples: Examples, batch: int, pace: float, seed: int, without: str | None = None
    ) -> None:
        self.examples, self.batch, self.random = examples, batch, np.random.default_rng(seed)
        self.centre = examples.features.mean(axis=0, dtype=np.float64).astype(np.float32)
        self.scale = input_scale(examples.features, without)
        self.inputs = torch.from_numpy((examples.features - self.centre) * self.scale)
        self.network = Multitask()
        self.optimisers = {
            task: torch.optim.Adam(
                [p for name in path for p in self.network.layers[name].parameters()],
                RATES[task] * pace,
                fused=True,
            )
            for task, path in PATHS.items()
        }

    def train(self, cycle: Cycle, epochs: int) -> None:
        for _ in range(epochs):
            for rows in epoch(self.examples.alignment, self.batch, cycle.aligned, self.random):
                for task in cycle.tasks:
                    labels = torch.from_numpy(getattr(self.examples, task)[rows])
                    odds = self.network(self.inputs[rows], task)
                    self.optimisers[task].zero_grad()
                    torch.autograd.backward(nn.functional.cross_entropy(odds, labels))
                    self.optimisers[task].step()

    def weights(self) -> Weights:
        """A copy of the weights, with the scaling of the input folded into the first layer."""
        found = {name: p.numpy().T.copy() for name, p in self.network.layers.state_dict().items()}
        found["L1.weight"] *= self.scale[:, None]
        found["L1.bias"] -= self.centre @ found["L1.weight"]
        return found


EPOCHS = 8


class Setting(NamedTuple):
    batch: int
    by_domain: bool = False


RUNS = {"fbk-run1": Setting(150), "fbk-run2": Setting(150, True), "fbk-run3": Setting(200)}


class Schedule(NamedTuple):
    """`stops` trains up to `most` times, and gives the epochs of the third cycle after each."""

    stops: Callable[[Learner, int], Iterator[int]]
    most: int
    pace: float


def _in_turn(learner: Learner, most: int) -> Iterator[int]:
    """Eight epochs of each of the first two cycles. The paper gives no number for the third."""
    learner.train(CYCLES[0], EPOCHS)
    learner.train(CYCLES[1], EPOCHS)
    for epochs in range(1, most + 1):
        learner.train(CYCLES[2], 1)
        yield epochs


def _in_rounds(learner: Learner, most: int) -> Iterator[int]:
    """An epoch of each cycle in every round, so that the shared layers keep the alignment."""
    for rounds in range(1, most + 1):
        for cycle in CYCLES:
            learner.train(cycle, 1)
        yield rounds


PAPER = Schedule(_in_turn, EPOCHS, pace=1)
LONGER = Schedule(_in_rounds, 16, pace=10)


def train_run(
    setting: Setting,
    schedule: Schedule,
    examples: Mapping[str, Examples],
    merit: Callable[[Weights, str], float],
    without: str | None = None,
) -> tuple[Networks, dict[str, int]]:
    """Each network at the stop of greatest `merit` on its domains, and that stop."""
    sets = examples if setting.by_domain else {SHARED: joined(list(examples.values()))}
    networks, chosen = {}, {}
    for name, own in sets.items():
        with repeatable(SEED):
            learner, best = Learner(own, setting.batch, schedule.pace, SEED, without), -1.0
            for stop in schedule.stops(learner, schedule.most):
                weights = learner.weights()
                if (found := merit(weights, name)) > best:
                    best, networks[name], chosen[name] = found, weights, stop
    return networks, chosen
