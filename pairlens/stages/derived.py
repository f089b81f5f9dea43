"""Stages over derived pairs: pairs that a stage has made, such as a claim with its evidence.

`derived_stages` declares a copy of each stage that such pairs need. A copy has the version and the
parts of its original, and is run and cached like any stage. `derived_shard` reads their tables.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from pairlens.stages.stage import INDEX, PAIRS, Shard, Stage

_EMPTY = pa.table({"row": pa.array([], INDEX)})


def _name(kind: str, table: str) -> str:
    return f"{kind}_{table}"


def _nested(table: pa.Table) -> pa.Table:
    """Derived pairs are numbered within their route, so their tables must not be renumbered.

    The columns go into one struct, and the route's first `row` tells the routes apart.
    """
    rows = pa.array(np.zeros(len(table), np.int32), INDEX)
    columns = [column.combine_chunks() for column in table.columns]
    return pa.table(
        {"row": rows, "derived": pa.StructArray.from_arrays(columns, fields=table.schema)}
    )


@dataclass(frozen=True)
class _View:
    """For `Shard.get`: the derived pairs of one kind, as a shard whose tables the copies make."""

    kind: str

    def __call__(self, shard: Shard) -> Shard | None:
        whole = weakref.proxy(shard)  # A cycle would keep the vectors until the collector runs.

        def fetch(name: str) -> pa.Table:
            return pa.Table.from_struct_array(whole.table(_name(self.kind, name))["derived"])

        has_pairs = len(shard.table(_name(self.kind, PAIRS)))
        return Shard(shard.model, fetch(PAIRS), fetch=fetch) if has_pairs else None


def derived_shard(shard: Shard, kind: str) -> Shard | None:
    """The derived pairs of a shard of one route, with their tables. None if there are none."""
    return shard.get(_View(kind))


@dataclass(frozen=True)
class _Derive:
    """Makes pairs for further stages to compute."""

    make: Callable[[Shard], pa.Table]

    def __call__(self, shard: Shard) -> pa.Table:
        return _nested(self.make(shard))


@dataclass(frozen=True)
class _Copy:
    """Computes a stage for the pairs that an earlier stage has made."""

    kind: str
    original: Stage

    def __call__(self, shard: Shard) -> pa.Table:
        own = derived_shard(shard, self.kind)
        return _nested(self.original.compute(own)) if own else _EMPTY


def derived_stages(pairs: Stage, stages: Sequence[Stage]) -> tuple[Stage, ...]:
    """`pairs` makes a table of pairs, and its name is their kind, such as `disputed`.

    The stages that this returns are then `disputed_pairs`, `disputed_embed` and so on.
    """
    kind = pairs.name
    copies = (
        Stage(
            _name(kind, stage.name),
            stage.version,
            _Copy(kind, stage),
            tuple(_name(kind, name) for name in dict.fromkeys((PAIRS, *stage.needs))),
            stage.parts,
            settings=stage.settings,
        )
        for stage in stages
    )
    return replace(pairs, name=_name(kind, PAIRS), run=_Derive(pairs.run)), *copies
