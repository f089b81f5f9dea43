"""Sections 2.3 and 2.5 of Magnolini et al. 2016: the network, its training and the runs."""
# ruff: noqa: E402

import numpy as np
import pytest
from pytest import approx

torch = pytest.importorskip("torch")

from pairlens.papers.fbk import network
from pairlens.papers.fbk.features import GROUPS, NAMES
from pairlens.training.fbk.examples import Examples, epoch
from pairlens.training.fbk.learner import (
    CYCLES,
    LONGER,
    PAPER,
    RUNS,
    Learner,
    Multitask,
    repeatable,
    train_run,
)


@pytest.fixture
def examples():
    features = np.random.default_rng(0).normal(1, 2, (200, 245)).astype(np.float32)
    aligned = (features[:, 0] > 2).astype(np.int64)
    return Examples(features, aligned, 6 * (1 - aligned), 5 * aligned)


@pytest.fixture
def learner(examples):
    with repeatable(0):
        yield Learner(examples, 150, 1, 0)


def test_the_topology_of_figure_1():
    model = Multitask()
    shapes = {name: (x.in_features, x.out_features) for name, x in model.layers.items()}
    hidden = dict.fromkeys(["L2", "L3a", "L3b", "L4a", "L4b"], (250, 250))
    outputs = {"alignment": (250, 2), "relation": (250, 7), "strength": (250, 6)}
    assert shapes == {"L1": (245, 250)} | hidden | outputs
    assert model.dropout.p == 0.5
    assert not torch.equal(*(model(torch.ones(1, 245), "relation") for _ in range(2)))


def test_hidden_layers_are_sigmoids():
    weights = {}
    for layer in {layer for path in network.PATHS.values() for layer in path}:
        weights |= {f"{layer}.weight": np.array([[2.0]]), f"{layer}.bias": np.array([-1.0])}
    # The sigmoid of 2 x 0.5 - 1 is 0.5 again, in every hidden layer.
    weights["relation.bias"] = np.array([3.0])
    odds = network.classify(weights, np.array([[0.5]]))
    assert [one.item() for one in odds] == approx([0, 4, 0])


def test_three_optimisers_with_the_papers_rates(learner):
    assert all(isinstance(one, torch.optim.Adam) for one in learner.optimisers.values())
    rates = {task: one.param_groups[0]["lr"] for task, one in learner.optimisers.items()}
    assert rates == {"alignment": 0.00006, "relation": 0.00004, "strength": 0.00004}


@pytest.mark.parametrize(
    ("cycle", "layers"),
    [
        (0, "L1 L2 L3a alignment"),
        (1, "L1 L2 L3b L4a L4b relation strength"),
        (2, "L1 L2 L3b L4a strength"),
    ],
)
def test_a_cycle_trains_only_the_layers_under_its_classifiers(learner, cycle, layers):
    before = learner.weights()
    learner.train(CYCLES[cycle], 1)
    moved = [name for name, now in learner.weights().items() if (now != before[name]).any()]
    assert {name.split(".")[0] for name in moved} == set(layers.split())


@pytest.mark.parametrize(
    ("cycle", "size", "linked"), [(0, 150, 60), (0, 200, 80), (1, 150, 135), (2, 200, 180)]
)
def test_batches_have_a_fixed_share_and_an_epoch_uses_every_aligned_pair(cycle, size, linked):
    aligned = (np.arange(2000) % 5 == 0).astype(int)
    batches = np.array(list(epoch(aligned, size, CYCLES[cycle].aligned, np.random.default_rng(0))))
    assert batches.shape == (-(-400 // linked), size)
    assert set(aligned[batches].sum(axis=1)) == {linked}
    assert set(np.flatnonzero(aligned)) <= set(batches.ravel())


def test_the_papers_schedule_is_eight_epochs_eight_more_and_then_the_third_cycle(learner):
    done = []
    learner.train = lambda cycle, epochs: done.extend([CYCLES.index(cycle)] * epochs)
    assert list(PAPER.stops(learner, 3)) == [1, 2, 3]
    assert done == [0] * 8 + [1] * 8 + [2] * 3
    assert PAPER.pace == 1


def test_saved_weights_give_the_same_odds_without_torch(learner, examples):
    learner.train(CYCLES[0], 1)
    odds = network.classify(learner.weights(), examples.features)
    for task, found in odds._asdict().items():
        wanted = learner.network.eval()(learner.inputs, task).detach().numpy()
        assert found == approx(wanted, abs=1e-3)


def test_an_ablated_group_has_no_weight(examples):
    learner = Learner(examples, 150, 1, 0, without="WordNet")
    learner.train(CYCLES[0], 1)
    unread = np.array(NAMES)[~learner.weights()["L1.weight"].any(axis=1)]
    assert unread.tolist() == GROUPS["WordNet"]


def test_run_2_has_a_network_for_each_domain_and_each_stops_at_its_best(examples):
    assert list(RUNS.values()) == [(150, False), (150, True), (200, False)]
    merits, brief = iter([0.1, 0.3, 0.2, 0.3, 0.1, 0.2]), LONGER._replace(most=3)
    sets = {"images": examples, "headlines": examples}
    _, stops = train_run(RUNS["fbk-run2"], brief, sets, lambda *_: next(merits))
    assert stops == {"images": 2, "headlines": 1}
