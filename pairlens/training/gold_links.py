"""The iSTS gold alignments in terms of a shard's chunks, and a model's figures against them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

import pyarrow as pa

from pairlens.evaluation.datasets import Aligned
from pairlens.evaluation.ists import METRICS, ists_scores
from pairlens.evaluation.measures import Figure
from pairlens.evaluation.wa import WaLink, WaPair
from pairlens.ists import ists_shard
from pairlens.models.folder import Model
from pairlens.records import RELATIONS
from pairlens.stages.canonical import canonical_pairs
from pairlens.stages.chunk import chunks
from pairlens.stages.ists import line_of, token_chunks
from pairlens.stages.stage import Shard

_MIRRORED = {"SPE1": "SPE2", "SPE2": "SPE1"}


class GoldLink(NamedTuple):
    """Chunks are numbered through the shard. `relation` is a place in `RELATIONS`."""

    pair: int
    a: list[int]
    b: list[int]
    relation: int
    strength: float


def lines(pairs: Sequence[Aligned], chunked: bool) -> tuple[list[str], list[str]]:
    a, b = (
        [
            line_of(pair.chunks[side] if chunked else [(pair.a, pair.b)[side].split()])
            for pair in pairs
        ]
        for side in (0, 1)
    )
    return a, b


def turned(pair: Aligned) -> Aligned:
    links = [
        WaLink(link.b, link.a, tuple(_MIRRORED.get(tag, tag) for tag in link.tags), link.score)
        for link in pair.gold.links
    ]
    gold = WaPair(pair.gold.id, pair.gold.sides[::-1], links)
    return Aligned(pair.b, pair.a, pair.chunks[::-1], gold, pair.domain)


def shard_as_given(model: Model, pairs: Sequence[Aligned], chunked: bool) -> Shard:
    """A shard that is computed with A first, not in canonical order."""
    shard = ists_shard(model, *lines(pairs, chunked), chunked)
    at = shard.pairs.schema.get_field_index("swapped")
    shard.pairs = shard.pairs.set_column(at, "swapped", pa.array([False] * len(pairs)))
    shard.forget(canonical_pairs)
    return shard


def gold_links(shard: Shard, pairs: Sequence[Aligned]) -> Iterator[GoldLink]:
    """A chunk belongs to the gold link that holds more than half of its tokens."""
    done, chunk_of, first = (
        shard.get(canonical_pairs),
        token_chunks(shard),
        shard.get(chunks).of_text.first,
    )

    def members(text: int, tokens: tuple[int, ...]) -> list[int]:
        owners = chunk_of[text]
        held = [owners[token - 1] for token in tokens if token <= len(owners)]
        return [first[text] + n for n in sorted(set(held)) if 2 * held.count(n) > owners.count(n)]

    for number, row in enumerate(done.pair):
        for link in pairs[row].gold.links:
            a, b = members(done.a[number], link.a), members(done.b[number], link.b)
            relation = next((tag for tag in link.tags if tag in RELATIONS[:-1]), None)
            if a and b and relation:
                yield GoldLink(number, a, b, RELATIONS.index(relation), link.score)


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
