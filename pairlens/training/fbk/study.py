"""Training FBK's runs, testing them beside Tables 2 and 3, and saving them as models."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import pyarrow as pa

from pairlens.evaluation.datasets import Aligned
from pairlens.evaluation.ists import METRICS
from pairlens.evaluation.measures import Figure
from pairlens.evaluation.wa import WaPair
from pairlens.models.folder import Model
from pairlens.papers.fbk import network
from pairlens.papers.fbk.lines import pair_table
from pairlens.papers.fbk.links import baseline_links
from pairlens.papers.fbk.network import SHARED, Weights
from pairlens.papers.fbk.recipe import BORROWED, FEATURES, LINKS, links_by
from pairlens.recipes import shard_of
from pairlens.stages.ists import wa_pairs
from pairlens.stages.stage import Shard
from pairlens.training.cards import copy_parts, new_model, record_figures
from pairlens.training.fbk.examples import examples_of
from pairlens.training.fbk.learner import LONGER, RUNS, Schedule, train_run
from pairlens.training.fitting import SEED, save_weights
from pairlens.training.gold_links import ists_figures

BASELINE = "baseline"

# F, +T, +S and +TS with own chunks, then with given ones. A dash is not given, or not legible.
_TABLES = """
baseline images           0.7127 0.4043 0.6251 0.4043   0.8556 0.4799 0.7456 0.4799
fbk-run1 images           0.8427 0.5655 0.7862 0.5475   0.8728 0.5945 0.8147 0.5739
fbk-run2 images           0.8427 0.5179 0.7807 0.4969   0.8789 0.5430 0.8178 0.5250
fbk-run3 images           0.8418 0.5541 0.7847 0.5351   0.8786 0.5884 0.8193 0.5656
baseline headlines        0.6486 0.4379 0.5912 0.4379   0.8462 0.5462 0.7610 0.5461
fbk-run1 headlines        0.8078 0.5234 0.7374 0.5099   0.8790 0.5744 0.8096 0.5591
fbk-run2 headlines        0.7973 0.5138 0.7369 0.5028   0.8859 0.5643 0.8019 0.5554
fbk-run3 headlines        0.8050 0.5185 0.7374 0.5054   0.8853 0.5771 0.8089 0.5620
baseline answers-students 0.6188 0.4431 0.5702 0.4431   0.8203 0.5566 0.7464 0.5566
fbk-run1 answers-students 0.8162 0.5479 0.7589 0.5420   0.8775 0.5888 0.8102 0.5808
fbk-run2 answers-students 0.8161 0.5434 0.7481 0.5405   0.8590 0.5758 0.7910 0.5714
fbk-run3 answers-students -      -      0.7574 0.5547   0.8505 0.5984 0.7896 0.5890
baseline mean             -      -      -      0.428433 -      -      -      0.527533
fbk-run1 mean             -      -      -      0.533133 -      -      -      0.571266
fbk-run2 mean             -      -      -      0.5134   -      -      -      0.5506
fbk-run3 mean             -      -      -      0.531733 -      -      -      0.5722
"""
_COLUMNS = [(track, metric) for track in ("sys", "gold") for metric in METRICS]
PUBLISHED = {
    (system, f"ists-{track}-{domain}", metric): float(cell)
    for system, domain, *cells in map(str.split, _TABLES.strip().splitlines())
    for (track, metric), cell in zip(_COLUMNS, cells, strict=True)
    if cell != "-"
}


def beside(system: str, figures: Iterable[Figure]) -> list[Figure]:
    """The figures, each with the one that the paper gives for this system."""
    return [f._replace(published=PUBLISHED.get((system, f.dataset, f.metric))) for f in figures]


class Bench:
    def __init__(self, model: Model, pairs: Sequence[Aligned]) -> None:
        self.model, self.pairs = model, pairs
        self._shards: dict[tuple[bool, str], Shard] = {}

    def figures(
        self, name: str, links: Callable[[Shard], pa.Table], only: str = SHARED
    ) -> list[Figure]:
        """On all domains, or `only` one."""

        def align(a: list[str], b: list[str], chunked: bool, domain: str) -> list[WaPair]:
            if (chunked, domain) not in self._shards:
                self._shards[chunked, domain] = shard_of(
                    self.model, pair_table(a, b, chunked, domain)
                )
            shard = self._shards[chunked, domain]
            shard.tables[LINKS.name] = links(shard)
            return wa_pairs(shard)

        return ists_figures(name, align, [p for p in self.pairs if only in (SHARED, p.domain)])

    def merit(self, weights: Weights, only: str = SHARED) -> float:
        """The mean +TS over the domains, with given and with own chunks."""
        figures = self.figures("", partial(links_by, {SHARED: weights}), only)
        return fmean(figure.ours for figure in figures if figure.metric == "type_score")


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
