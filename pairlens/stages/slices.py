"""A shard whose rows have many references, taken a slice of its pairs at a time to bound memory."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa

from pairlens.alignment.windows import WINDOW_WORDS
from pairlens.ragged import Array
from pairlens.text.tokens import word_spans

# The cost of a pair is counted in words. So many cells of its grid take the memory of one word.
_BUDGET, _CELLS_PER_WORD, _OF_ANY_PAIR = 40_000, 25, 10


def slices_of(pairs: pa.Table) -> list[slice]:
    """None if the shard is small enough as it is."""
    if not len(pairs) or pairs["row"][-1].as_py() + 1 == len(pairs):
        return []
    size = cache(lambda text: len(word_spans(text)))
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
    texts = np.unique([pairs[name].drop_null().to_numpy() for name in ("a_text", "b_text")])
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


def _with(table: pa.Table, name: str, values: Array, mask: Array | None = None) -> pa.Table:
    column = pa.array(values, table[name].type, mask)
    return table.set_column(table.column_names.index(name), name, column)
