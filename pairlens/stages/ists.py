"""SemEval's tokenised lines as texts with chunks, and the chunk links back as token numbers."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import pyarrow as pa

from pairlens.evaluation.wa import WaLink, WaPair
from pairlens.ragged import Array
from pairlens.stages.chunk import chunk_table
from pairlens.stages.embed import vectors, words
from pairlens.stages.stage import Shard
from pairlens.text.chunker import Chunks
from pairlens.text.tagger import Tagger

# Stands between given chunks in place of a space, so that a text carries its own chunks.
BOUNDARY = "\t"


def line_of(chunks: Sequence[Sequence[str]]) -> str:
    return BOUNDARY.join(" ".join(chunk) for chunk in chunks)


def given_openings(shard: Shard) -> Array:
    """Which words follow a `BOUNDARY`."""
    read = shard.get(words)
    positions = zip(read.of_text.owner.tolist(), read.start.tolist(), strict=True)
    return np.array(
        [not at or read.texts[text][at - 1] == BOUNDARY for text, at in positions], bool
    )


def given_chunks(shard: Shard) -> pa.Table:
    """The `chunk` table of lines that come from `line_of`."""
    read = shard.get(words)
    tags = shard.model.load(Tagger).tag(read, shard.get(vectors).middle)
    return chunk_table(shard, Chunks.starting_at(given_openings(shard), tags, read))


def token_chunks(shard: Shard) -> list[list[int]]:
    """For each text, the chunk of each token: the one that holds its first letter or digit."""
    table, texts = shard.table("chunk"), shard.get(words).texts
    starts: list[list[int]] = [[] for _ in texts]
    for text, start in zip(table["text"].to_pylist(), table["start"].to_pylist(), strict=True):
        starts[text].append(start)
    found = []
    for line, opening in zip(texts, starts, strict=True):
        tokens = line.split()
        positions = zip(accumulate((len(t) + 1 for t in tokens), initial=0), tokens, strict=False)
        firsts = (at + next((n for n, c in enumerate(t) if c.isalnum()), 0) for at, t in positions)
        found.append([max(bisect_right(opening, first) - 1, 0) for first in firsts])
    return found


def wa_pairs(shard: Shard, first_id: int = 1) -> list[WaPair]:
    """The shard's alignments. Its lines must have single spaces between their tokens."""
    chunk_of, rows = token_chunks(shard), shard.pairs.to_pylist()
    pairs = [WaPair(str(n), [r["a"].split(), r["b"].split()]) for n, r in enumerate(rows, first_id)]
    owners = [
        [
            chunk_of[r[f"{side}_text"]] if r["status"] == "ok" else [0] * len(r[side].split())
            for side in "ab"
        ]
        for r in rows
    ]
    for link in shard.table("align_chunks").to_pylist():
        a, b = (
            tuple(n for n, chunk in enumerate(chunks, 1) if chunk in link[f"{side}_chunks"])
            for side, chunks in zip("ab", owners[link["pair"]], strict=True)
        )
        if a and b:
            pairs[link["pair"]].links.append(WaLink(a, b, (link["relation"],), link["strength"]))
    for pair, (ours, theirs) in zip(pairs, owners, strict=True):
        left = _unlinked(ours, {n for link in pair.links for n in link.a})
        right = _unlinked(theirs, {n for link in pair.links for n in link.b})
        pair.links += [WaLink(tokens, (), ("NOALI",), 0) for tokens in left]
        pair.links += [WaLink((), tokens, ("NOALI",), 0) for tokens in right]
    return pairs


def _unlinked(chunk_of: list[int], linked: set[int]) -> list[tuple[int, ...]]:
    chunks: dict[int, tuple[int, ...]] = {}
    for token, chunk in enumerate(chunk_of, 1):
        if token not in linked:
            chunks[chunk] = (*chunks.get(chunk, ()), token)
    return list(chunks.values())
