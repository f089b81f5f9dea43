"""Pair-level features from the typed chunk links and the flags."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pairlens.ragged import Array, Ragged, offsets_of, ratio
from pairlens.records import FLAGS, RELATIONS
from pairlens.similarity.alignment.phrases import AlignedWords, Columns
from pairlens.similarity.features import either_way
from pairlens.text.chunker import KINDS
from pairlens.text.wordnet import Relation


def _lists(column: pa.ChunkedArray) -> Ragged:
    sizes = pc.list_value_length(column).to_numpy()
    return Ragged(pc.list_flatten(column).to_numpy(), offsets_of(sizes))


def interpretable(links: pa.Table, count: int) -> tuple[Array, Array]:
    """The interpretable score and the share of `NOALI` (Maharjan et al. 2017, 3.2.2 and 3.4)."""
    each, strength = Ragged.groups(links["pair"].to_numpy(), count), links["strength"].to_numpy()
    alone = pc.equal(links["relation"], "NOALI").to_numpy()
    return ratio(each.sum(strength), 5 * each.lengths), ratio(each.sum(alone), each.lengths)


def link_features(aligned: AlignedWords, links: pa.Table, texts: tuple[Array, Array]) -> Columns:
    chunks, count = aligned.chunks, len(texts[0])
    pair, strength = links["pair"].to_numpy(), links["strength"].to_numpy() / 5
    relation = pc.index_in(links["relation"], pa.array(RELATIONS)).to_numpy()
    each, chunk_weight = Ragged.groups(pair, count), chunks.words.sum(aligned.grid.vectors.weight)
    sides, weights = [], []
    for side, text, specific in zip("ab", texts, ("SPE1", "SPE2"), strict=True):
        members = _lists(links[f"{side}_chunks"])
        chunk = members.values + chunks.of_text.first[text[pair[members.owner]]]
        weight, filled = members.sum(chunk_weight[chunk]), members.lengths > 0
        own = {
            "chunk_strength": each.mean(strength, weight),
            "chunks_alone": each.mean(relation == RELATIONS.index("NOALI"), weight),
            "chunks_specific": each.mean(relation == RELATIONS.index(specific), weight),
            "chunk_first": each.max(strength * (members.min(members.values, 1) == 0) * filled),
        }
        for kind in KINDS[:3]:
            of_kind = members.sum(chunks.kind[chunk] == KINDS.index(kind))
            own[f"chunks_{kind.lower()}"] = each.mean(strength, of_kind, 1)
        sides.append(own)
        weights.append(weight)
    columns = either_way(*sides)
    columns["interpretable"], columns["noali"] = interpretable(links, count)
    for name in ("EQUI", "OPPO", "SIMI", "REL"):
        of_relation = relation == RELATIONS.index(name)
        columns[f"chunks_{name.lower()}"] = each.mean(of_relation, weights[0] + weights[1])
    columns["chunk_weakest"] = each.min(np.where(strength > 0, strength, 1))
    for side, own in zip("ab", sides, strict=True):
        columns |= {f"{side}_{name}": own[name] for name in list(own)[:3]}
    return columns


def flag_features(aligned: AlignedWords, flags: pa.Table) -> Columns:
    """Which flags are sure, and each side's coverage. A flagged word is not covered."""
    grid, pair = aligned.grid, flags["pair"].to_numpy()
    count, raised = len(grid.cosine), pc.index_in(flags["flag"], pa.array(FLAGS)).to_numpy()
    sure = flags["sure"].to_numpy()
    columns = {
        f"flag_{flag}": np.bincount(pair[sure & (raised == number)], minlength=count) > 0
        for number, flag in enumerate(FLAGS)
    }
    facings = aligned.facing(np.arange(count), grid.cells.a, grid.cells.b)
    for side, facing in zip("ab", facings, strict=True):
        closeness = np.maximum(facing.link_weight, 0.9 * facing.best("blend"))
        closeness *= ~grid.words.mark[facing.own.values]
        said = np.where(
            facing.relation & Relation.SAME, 1, np.clip((closeness - 0.25) / 0.45, 0, 1)
        )
        flagged = _lists(flags[f"{side}_words"])
        said[facing.own.offsets[pair[flagged.owner]] + flagged.values] = 0
        columns[f"{side}_coverage"] = facing.own.mean(said, facing.weight)
    return columns
