"""Stage: typed links between the chunks of each pair."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from pairlens.differences.difference import Kind
from pairlens.ragged import Ragged
from pairlens.similarity.alignment import chunks as method
from pairlens.similarity.alignment.links import Link, obey, reconcile, typed, with_leftovers
from pairlens.stages.align_words import grid
from pairlens.stages.canonical import as_computed, as_stored, canonical_pairs
from pairlens.stages.chunk import chunks
from pairlens.stages.embed import words
from pairlens.stages.flags import findings_by_window, with_equivalents
from pairlens.stages.stage import INDEX, PAIRS, SPANS, STRINGS, Shard, Stage

# A chunk that the other side does not answer has a row too: `NOALI`, with one side empty.
SCHEMA = pa.schema(
    {
        "pair": INDEX,
        "a_chunks": pa.list_(INDEX),
        "b_chunks": pa.list_(INDEX),
        "a_spans": SPANS,
        "b_spans": SPANS,
        "a": pa.string(),
        "b": pa.string(),
        "relation": pa.string(),
        "strength": pa.float64(),
        "flags": STRINGS,
    }
)


def _links(shard: Shard) -> list[list[Link]]:
    cut, windows = shard.get(chunks), shard.get(grid).windows
    aligned = shard.get(with_equivalents)
    if shard.model.is_multilingual:
        groups, relations, strengths = method.from_word_links(aligned)
    else:
        groups, *learnt = shard.model.load(method.ChunkAligner).align(aligned)
        relations, strengths = typed(*learnt)
    position = cut.of_text.position
    a, b = (Ragged(position[side.values], side.offsets).lists() for side in (groups.a, groups.b))
    links: list[list[Link]] = [[] for _ in windows.pair]
    found = map(Link, a, b, relations, strengths)
    for pair, link in zip(groups.pair.tolist(), found, strict=True):
        links[pair].append(link)
    chunk_of, firsts = position[cut.words.owner], (windows.a.first, windows.b.first)
    for row in shard.get(findings_by_window).to_pylist():
        at = row["pair"]
        ours, theirs = firsts[0][at] + row["a_words"], firsts[1][at] + row["b_words"]
        involved = set(chunk_of[ours].tolist()), set(chunk_of[theirs].tolist())
        if row["flag"] == Kind.REWORDED:
            for link in links[at]:
                link.relation, link.strength = "EQUI", 5
        elif row["flag"] == Kind.AGREED:
            reconcile(links[at], *involved)
        elif row["flag"] != Kind.LIKELIEST:
            obey(links[at], row["flag"], *involved)
    of_pairs = Ragged.groups(windows.pair, 0).lists()
    return [[link for window in own for link in links[window]] for own in of_pairs]


def links_by_window(shard: Shard) -> pa.Table:
    """The stage's table, with each row's window as its `pair`."""
    table, cut = as_computed(shard, STAGE.name), shard.get(chunks)
    pair, windows = table["pair"].to_numpy(), shard.get(grid).windows
    window = pair.copy()
    for side in "ab" if len(windows.pair) > len(shard.get(canonical_pairs).pair) else "":
        own = Ragged.of(table[f"{side}_chunks"].to_pylist())
        at, texts = np.flatnonzero(own.lengths), getattr(shard.get(canonical_pairs), side)
        chunk = cut.of_text.first[texts[pair[at]]] + own.values[own.offsets[at]]
        window[at] = windows.holding(side, pair[at], cut.words.first[chunk])
    order = np.argsort(window, kind="stable")
    return table.set_column(0, "pair", pa.array(window)).take(order)


def link_table(shard: Shard, links: list[list[Link]]) -> pa.Table:
    """The stage's table, from each ok pair's links."""
    rows = list(_rows(shard, links))
    columns = zip(*rows, strict=True) if rows else [()] * len(SCHEMA)
    named = dict(zip(SCHEMA.names, map(list, columns), strict=True))
    return as_stored(shard, named, SCHEMA)


def _rows(shard: Shard, links: list[list[Link]]) -> Iterator[tuple[Any, ...]]:
    pairs, cut, read = shard.get(canonical_pairs), shard.get(chunks), shard.get(words)
    starts, ends = read.start[cut.words.first].tolist(), read.end[cut.words.last].tolist()
    spoken, bounds = (cut.words.sum(~read.mark) > 0).tolist(), cut.of_text.offsets.tolist()

    def said(text: int) -> list[int]:
        return [n for n, speaks in enumerate(spoken[bounds[text] : bounds[text + 1]]) if speaks]

    def phrase(text: int, numbers: list[int]) -> tuple[list[list[int]], str]:
        if len(numbers) == 1:
            start, end = starts[bounds[text] + numbers[0]], ends[bounds[text] + numbers[0]]
            return [[start, end]], pairs.texts[text][start:end]
        spans: list[list[int]] = []
        for at, number in enumerate(numbers):
            if not at or numbers[at - 1] + 1 < number:
                spans.append([starts[bounds[text] + number], 0])
            spans[-1][1] = ends[bounds[text] + number]
        return spans, " ".join([pairs.texts[text][start:end] for start, end in spans])

    for pair, (a, b) in enumerate(zip(pairs.a.tolist(), pairs.b.tolist(), strict=True)):
        found = [Link([n], [n], "EQUI", 5) for n in said(a)] if a == b else links[pair]
        for link in with_leftovers(found, said(a), said(b)):
            (a_spans, ours), (b_spans, theirs) = phrase(a, link.a), phrase(b, link.b)
            typing = link.relation, link.strength, link.flags
            yield pair, link.a, link.b, a_spans, b_spans, ours, theirs, *typing


def align_chunks(shard: Shard) -> pa.Table:
    """Links phrases, and gives each link a relation and a strength."""
    return link_table(shard, _links(shard))


NEEDS = (PAIRS, "embed", "chunk", "align_words", "flags")
STAGE = Stage("align_chunks", 5, align_chunks, NEEDS, method.PARTS, schema=SCHEMA)
