"""Training FBK's runs on one set of features, testing them, and saving them as models."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pairlens.evaluation.datasets import Aligned
from pairlens.evaluation.figures import Figure
from pairlens.models.folder import Model
from pairlens.papers.fbk import network
from pairlens.papers.fbk.bench import Bench
from pairlens.papers.fbk.examples import examples_of
from pairlens.papers.fbk.output import baseline_links
from pairlens.papers.fbk.published import BASELINE, beside
from pairlens.papers.fbk.recipe import BORROWED, FEATURES, links_by
from pairlens.papers.fbk.schedules import LONGER, RUNS, Schedule, train_run
from pairlens.training.cards import copy_parts, new_model, record_figures
from pairlens.training.fitting import SEED, save_weights

HELD_OUT = 10
DATA = {
    "network": f"SemEval-2016 Task 2, train; every {HELD_OUT}th pair held out to choose the epochs",
    "left out": "every pair that stands in the task's test sets",
    "word2vec": "Brown, Reuters, and the sentences of SemEval-2016 Task 2, train",
    "tagger and chunker": "those of fast",
}


class Trained(NamedTuple):
    networks: network.Networks
    epochs: dict[str, int]
    figures: list[Figure]


class Study:
    """`base` is a model of the recipe that lacks only its network."""

    def __init__(self, base: Model, train: Sequence[Aligned], test: Sequence[Aligned]) -> None:
        fitted: dict[str, list[Aligned]] = {}
        for number, pair in enumerate(train):
            if number % HELD_OUT:
                fitted.setdefault(pair.domain, []).append(pair)
        self.base = base
        self.held_out, self.test = Bench(base, train[::HELD_OUT]), Bench(base, test)
        self.examples = {domain: examples_of(base, pairs) for domain, pairs in fitted.items()}

    def baseline(self) -> list[Figure]:
        return beside(BASELINE, self.test.figures(BASELINE, baseline_links))

    def train(self, run: str, schedule: Schedule, label: str) -> Trained:
        networks, epochs = train_run(RUNS[run], schedule, self.examples, self.held_out.merit)
        figures = self.test.figures(label, partial(links_by, networks))
        return Trained(networks, epochs, beside(run, figures))

    def ablate(self, run: str, group: str) -> list[Figure]:
        """The mean figures of the run, trained anew without a group of Table 1."""
        networks, _ = train_run(RUNS[run], LONGER, self.examples, self.held_out.merit, group)
        figures = self.test.figures(f"{run} without {group}", partial(links_by, networks))
        return [figure for figure in figures if figure.dataset.endswith("-mean")]

    def save(self, trained: Trained, target: Path) -> None:
        with new_model(target, "fbk", data=DATA, seed=SEED, epochs=trained.epochs) as folder:
            copy_parts(self.base, (*BORROWED, FEATURES), folder)
            save_weights(network.flattened(trained.networks), folder / network.PART)
            record_figures(folder, trained.figures)
