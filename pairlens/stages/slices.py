"""Parts of a shard, each numbered from 0, and their tables put together again.

A shard is parted by its rows' routes. Rows with many references are sliced, to bound memory.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pairlens.ragged import Array
from pairlens.similarity.alignment.windows import WINDOW_WORDS
from pairlens.text.tokens import word_count, word_spans

# The cost of a pair is counted in words. So many cells of its grid take the memory of one word.
_BUDGET, _CELLS_PER_WORD, _OF_ANY_PAIR = 40_000, 25, 10

# For `row`, `pair` and `text`: the numbers that a part's have in the whole shard.
Numbers = dict[str, Array]


def selected(pairs: pa.Table, chosen: Array) -> tuple[pa.Table, Numbers]:
    """Some whole rows, as the pairs of a shard of their own."""
    own, texts = renumbered(pairs.filter(chosen))
    rows, within = np.unique(own["row"].to_numpy(), return_inverse=True)
    return _with(own, "row", within), {"row": rows, "pair": np.flatnonzero(chosen), "text": texts}


def _numbering(table: pa.Table) -> list[str]:
    """The table's columns that number rows, pairs or texts. It is in the order of the first."""
    names = [name for name in ("row", "pair", "text") if name in table.column_names]
    return [name for name in names if pa.types.is_integer(table[name].type)]


def part_of(table: pa.Table, numbers: Numbers) -> pa.Table:
    first = _numbering(table)[0]
    table = table.filter(np.isin(table[first].to_numpy(), numbers[first]))
    for name in _numbering(table):
        table = _with(
            table, name, pc.index_in(table[name], pa.array(numbers[name], table[name].type))
        )
    return table


def merged(tables: Sequence[pa.Table], numbers: Sequence[Numbers]) -> pa.Table:
    parts = []
    for table, own in zip(tables, numbers, strict=True):
        for name in _numbering(table):
            table = _with(table, name, pa.array(own[name]).take(table[name]))
        parts.append(table)
    return pa.concat_tables(parts, promote_options="default").sort_by(_numbering(parts[0])[0])


def slices_of(pairs: pa.Table) -> list[slice]:
    """None if the shard is small enough as it is."""
    if not len(pairs) or pairs["row"][-1].as_py() + 1 == len(pairs):
        return []
    size = cache(lambda text: max(len(word_spans(text)), word_count(text)))
    found, start, spent = [], 0, 0.0
    for at, pair in enumerate(pairs.select(["a", "b", "status"]).to_pylist()):
        a, b = (size(pair[side]) if pair["status"] == "ok" else 0 for side in "ab")
        cost = _OF_ANY_PAIR + a + b + min(a * b, 2 * WINDOW_WORDS * (a + b)) / _CELLS_PER_WORD
        if spent and spent + cost > _BUDGET:
            found.append(slice(start, at))
            start, spent = at, 0
        spent += cost
    return [*found, slice(start, len(pairs))] if found else []


def renumbered(pairs: pa.Table) -> tuple[pa.Table, Array]:
    """A slice with its pairs and texts counted from 0, and the texts' numbers in the shard."""
    texts = np.unique([pairs[name].drop_null().to_numpy() for name in ("a_text", "b_text")]).astype(
        int
    )
    pairs = _with(pairs, "pair", np.arange(len(pairs)))
    for name in ("a_text", "b_text"):
        numbers = np.searchsorted(texts, pairs[name].fill_null(0).to_numpy())
        pairs = _with(pairs, name, numbers, pairs[name].is_null().to_numpy())
    return pairs, texts


def joined(tables: Sequence[pa.Table], slices: Sequence[slice], texts: Sequence[Array]) -> pa.Table:
    """One stage's tables of the slices, as its table of the shard."""
    if "pair" in tables[0].column_names:
        shifted = zip(tables, slices, strict=True)
        return pa.concat_tables(
            _with(t, "pair", t["pair"].to_numpy() + s.start) for t, s in shifted
        )
    parts, seen = [], np.zeros(0, int)
    for table, own in zip(tables, texts, strict=True):
        numbers = own[table["text"].to_numpy()]
        parts.append(_with(table, "text", numbers).filter(~np.isin(numbers, seen)))
        seen = np.union1d(seen, own)
    return pa.concat_tables(parts).sort_by("text")


def _with(table: pa.Table, name: str, values: Any, mask: Array | None = None) -> pa.Table:
    column = pa.array(values, mask=mask) if isinstance(values, np.ndarray) else values
    column = column.cast(table[name].type)
    return table.set_column(table.column_names.index(name), name, column)
