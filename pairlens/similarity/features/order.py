"""Whether shared words keep their order, their neighbours and their sense."""

from __future__ import annotations

import numpy as np

from pairlens.ragged import Ragged, ratio
from pairlens.similarity.alignment.phrases import AlignedWords, Columns
from pairlens.text.tagger import Tag
from pairlens.text.wordnet import Relation


def order_features(aligned: AlignedWords) -> Columns:
    grid, links, tags = aligned.grid, aligned.links, aligned.chunks.tags
    words, cells = grid.words, grid.cells
    each = Ragged.groups(links.pair, len(grid.cosine))
    cell, weight = cells.at(links.pair, links.a, links.b), grid.vectors.weight[links.a]
    (x, y), ones = cells.positions(links.pair, links.a, links.b), np.ones(len(cell))
    follows = each.position > 0
    step_a, step_b = links.a - np.roll(links.a, 1), links.b - np.roll(links.b, 1)
    longest = np.maximum(cells.a.lengths, cells.b.lengths)
    columns = {
        # Crossing score (Maharjan et al. 2017, 3.3.1).
        "crossing": each.mean(np.abs(x - y), ones) / longest,
        "order_kept": ratio(each.sum(follows & (step_a == 1) & (step_b == 1)), longest - 1),
        "order_turns": np.log1p(each.sum(follows & (step_b < 0))),
    }
    same = (grid.relation[cell] == Relation.SAME) & words.content[links.a]
    for depth in ("middle", "top"):
        cosine = grid.similarity[depth][cell]
        columns[f"sense_{depth}"] = each.mean(cosine, weight * same, 0.8)
        columns[f"sense_{depth}_worst"] = each.min(np.where(same, cosine, 1), 1)

    # A shared word with different neighbours in the two texts. Moves within a list do not count.
    listing = words.each(lambda form: form.key in form.language.COORDINATORS or form.key == ",")
    listed = words.shifted(listing, -1, 0) | words.shifted(listing, 1, 0)
    listed = listed[links.a] & listed[links.b]
    before, after = (
        key[links.a] != key[links.b] for key in (words.shifted(words.key, by) for by in (-1, 1))
    )
    moved = same & before & after
    named = np.isin(tags[links.a], (Tag.NAME, Tag.NUMBER))
    kinds = aligned.chunks.kind[aligned.chunks.words.owner]
    openers = words.key[aligned.chunks.words.first][aligned.chunks.words.owner]
    governed = (kinds[links.a] != kinds[links.b]) | (openers[links.a] != openers[links.b])
    for name, found in (
        ("moved", moved & ~listed),
        ("moved_in_list", same & listed & (before | after)),
        ("moved_names", same & named & ~listed & (before | after)),
        ("moved_adjectives", same & (tags[links.a] == Tag.ADJECTIVE) & ~listed & after),
        ("moved_verbs", same & np.isin(tags[links.a], (Tag.VERB, Tag.PARTICIPLE)) & before & after),
        ("moved_chunks", same & governed & ~listed),
        ("retagged", same & (tags[links.a] != tags[links.b])),
    ):
        columns[name] = np.log1p(each.sum(found))
    return columns
