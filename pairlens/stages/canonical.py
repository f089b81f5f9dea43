"""Symmetry by construction: pairs are computed in one order, and stored in the user's."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pairlens.ragged import Array
from pairlens.stages.stage import Shard, table_of


@dataclass(frozen=True)
class CanonicalPairs:
    """A shard's distinct texts and its ok pairs, each as texts `a` and `b` in canonical order."""

    texts: list[str]
    pair: Array
    a: Array
    b: Array
    swapped: Array


def canonical_pairs(shard: Shard) -> CanonicalPairs:
    ok = shard.pairs.filter(shard.pairs["a_text"].is_valid())
    pair, a, b, swapped = (ok[name].to_numpy() for name in ("pair", "a_text", "b_text", "swapped"))
    texts = dict(
        zip([*a.tolist(), *b.tolist()], ok["a"].to_pylist() + ok["b"].to_pylist(), strict=True)
    )
    first, second = np.where(swapped, b, a), np.where(swapped, a, b)
    return CanonicalPairs(
        [texts[number] for number in range(len(texts))], pair, first, second, swapped
    )


def _mirrored(table: pa.Table, swapped: Array) -> pa.Table:
    """With columns `a` and `b`, `a_*` and `b_*`, and `SPE1` and `SPE2` traded in swapped rows."""
    if not swapped.any():
        return table
    columns, turn = [], pa.array(swapped, pa.bool_())
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name[:2] in ("a", "b", "a_", "b_"):
            column = pc.if_else(turn, table["ba"[name[0] == "b"] + name[1:]], column)
        elif name == "relation":
            specific = pc.if_else(pc.equal(column, "SPE1"), "SPE2", "SPE1")
            column = pc.if_else(pc.and_(turn, pc.starts_with(column, "SPE")), specific, column)
        columns.append(column)
    return pa.table(columns, schema=table.schema)


def as_stored(shard: Shard, columns: Mapping[str, Any], schema: pa.Schema) -> pa.Table:
    """A stage's table, from columns whose `pair` counts the ok pairs, in canonical order."""
    done, at = shard.get(canonical_pairs), np.asarray(columns["pair"], np.int64)
    return _mirrored(table_of({**columns, "pair": done.pair[at]}, schema), done.swapped[at])


def as_computed(shard: Shard, name: str) -> pa.Table:
    """A stored table, turned back into what `as_stored` was given."""
    done, table = shard.get(canonical_pairs), shard.table(name)
    at = np.searchsorted(done.pair, table["pair"].to_numpy())
    table = table.set_column(table.schema.get_field_index("pair"), "pair", pa.array(at))
    return _mirrored(table, done.swapped[at])


def feature_table(shard: Shard, columns: Mapping[str, Array]) -> pa.Table:
    """A "features" table, from a value for each ok pair in canonical order."""
    schema = pa.schema({"pair": pa.int32()} | dict.fromkeys(columns, pa.float32()))
    values = {name: np.asarray(column, np.float32) for name, column in columns.items()}
    return as_stored(
        shard, {"pair": np.arange(len(shard.get(canonical_pairs).pair)), **values}, schema
    )


def feature_columns(shard: Shard, *stages: str) -> dict[str, Array]:
    """The features of these stages, by name, with sides as the user gave them."""
    named = (zip(t.column_names, t.columns, strict=True) for t in map(shard.table, stages))
    return {name: column.to_numpy() for name, column in chain(*named) if name != "pair"}
