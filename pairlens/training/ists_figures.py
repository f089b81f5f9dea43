"""A model's figures on iSTS pairs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean

from pairlens.evaluation.datasets import Aligned
from pairlens.evaluation.figures import Figure
from pairlens.evaluation.ists import METRICS, ists_scores
from pairlens.evaluation.wa import WaPair
from pairlens.training.gold_links import lines

# Lines of A, lines of B, whether they are chunked, and their domain.
Aligner = Callable[[list[str], list[str], bool, str], list[WaPair]]


def ists_figures(name: str, align: Aligner, pairs: Sequence[Aligned]) -> list[Figure]:
    """For given (`gold`) and own (`sys`) chunks: each domain, then their mean."""
    figures = []
    for track in ("gold", "sys"):
        scores = {}
        for domain in dict.fromkeys(pair.domain for pair in pairs):
            own = [pair for pair in pairs if pair.domain == domain]
            gold = [replace(pair.gold, id=str(n)) for n, pair in enumerate(own, 1)]
            chunked = track == "gold"
            scores[domain] = ists_scores(gold, align(*lines(own, chunked), chunked, domain))
        scores["mean"] = {m: fmean(found[m] for found in scores.values()) for m in METRICS}
        for domain, found in scores.items():
            figures += [Figure(name, f"ists-{track}-{domain}", m, found[m]) for m in METRICS]
    return figures
