"""Figures of many networks on the same pairs, whose features are made once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean

import pyarrow as pa

from pairlens.evaluation.datasets import Aligned
from pairlens.evaluation.figures import Figure
from pairlens.evaluation.wa import WaPair
from pairlens.models.folder import Model
from pairlens.papers.fbk.lines import pair_table
from pairlens.papers.fbk.network import SHARED, Weights
from pairlens.papers.fbk.recipe import LINKS, links_by
from pairlens.stages.ists import wa_pairs
from pairlens.stages.shard import Shard
from pairlens.training.ists_figures import ists_figures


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
                self._shards[chunked, domain] = Shard(self.model, pair_table(a, b, chunked, domain))
            shard = self._shards[chunked, domain]
            shard.tables[LINKS.name] = links(shard)
            return wa_pairs(shard)

        return ists_figures(name, align, [p for p in self.pairs if only in (SHARED, p.domain)])

    def merit(self, weights: Weights, only: str = SHARED) -> float:
        """The mean +TS over the domains, with given and with own chunks."""
        figures = self.figures("", partial(links_by, {SHARED: weights}), only)
        return fmean(figure.ours for figure in figures if figure.metric == "type_score")
