"""A reader's batches, cut anew into shards."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain

import pyarrow as pa

from pairlens.cores import cores
from pairlens.stages.pairs import ShardBudget
from pairlens.storage.reading import Batch

MOST_AT_ONCE = 6


def cut_shards(batches: Iterable[Batch], max_rows: int) -> Iterator[Batch]:
    """The same rows in shards. The cuts do not depend on where the batches end."""
    budget = ShardBudget(max_rows)
    pieces: list[tuple[Batch, slice]] = []
    for batch in batches:
        start = 0
        for end, (a, b) in enumerate(zip(batch.a, batch.b, strict=True), 1):
            if budget.closes_after(a, b):
                yield _joined([*pieces, (batch, slice(start, end))])
                pieces, start = [], end
        if start < len(batch.a):
            pieces.append((batch, slice(start, None)))
    if pieces:
        yield _joined(pieces)


def _joined(pieces: list[tuple[Batch, slice]]) -> Batch:
    return Batch(
        input=pa.concat_tables(batch.input[rows] for batch, rows in pieces),
        a=list(chain.from_iterable(batch.a[rows] for batch, rows in pieces)),
        b=list(chain.from_iterable(batch.b[rows] for batch, rows in pieces)),
        ids=list(chain.from_iterable(batch.ids[rows] for batch, rows in pieces)),
        malformed=list(chain.from_iterable(batch.malformed[rows] for batch, rows in pieces)),
    )


def shards_at_once() -> int:
    """One for each core that this process may use, up to a cap that bounds memory."""
    return min(cores(), MOST_AT_ONCE)
