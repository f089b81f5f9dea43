"""Section 2.4: from the three classifiers to chunk links."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from pairlens.alignment.links import Link, typed
from pairlens.papers.fbk.baseline import alignable, baseline
from pairlens.papers.fbk.lines import chunk_pairs
from pairlens.papers.fbk.network import Odds
from pairlens.ragged import Array
from pairlens.stages.align_chunks import link_table
from pairlens.stages.canonical import work
from pairlens.stages.chunk import chunks
from pairlens.stages.shard import Shard


def network_links(shard: Shard, odds: Odds) -> pa.Table:
    """The first classifier alone says what is linked, so the others' `NOALI` and 0 are passed over.

    As the task demands, `EQUI` has strength 5 and any other relation 1 to 4.
    """
    linked = shard.get(alignable) & (odds.alignment[:, 1] > odds.alignment[:, 0])
    strengths = odds.strength[linked, 1:5].argmax(axis=1) + 1
    return _table(shard, linked, *typed(odds.relation[linked, :-1], strengths))


def baseline_links(shard: Shard) -> pa.Table:
    linked = shard.get(baseline)[:, 0]
    count = np.count_nonzero(linked)
    return _table(shard, linked, ["EQUI"] * count, [5] * count)


def _table(shard: Shard, linked: Array, relations: list[str], strengths: list[float]) -> pa.Table:
    place, (pair, a, b) = shard.get(chunks).of_text.place, shard.get(chunk_pairs)
    ours, theirs = (place[side[linked], None].tolist() for side in (a, b))
    links: list[list[Link]] = [[] for _ in shard.get(work).pair]
    for at, link in zip(pair[linked], map(Link, ours, theirs, relations, strengths), strict=True):
        links[at].append(link)
    return link_table(shard, links)
