"""The paper's training schedule, a longer one, and the three runs of section 2.5."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from pairlens.papers.fbk.examples import Examples, joined
from pairlens.papers.fbk.learner import CYCLES, Learner, repeatable
from pairlens.papers.fbk.network import SHARED, Networks, Weights
from pairlens.training.fitting import SEED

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
