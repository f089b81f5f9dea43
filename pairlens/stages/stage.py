"""What a stage is."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import pyarrow as pa

if TYPE_CHECKING:
    from pairlens.stages.shard import Shard

PAIRS = "pairs"


@dataclass(frozen=True)
class Stage:
    """One step from a shard's tables to a new table.

    `needs` names the tables that it reads and `parts` the model files. With `version` they
    decide its cache key, so raise `version` whenever the same input gives another output.

    `gives` says how the table is published. A "features" table has a `pair` column and a column
    for each feature. A "results" table has a `row` column and result columns, for each input row
    in order. A "detail" table has a view of its own, or none.
    """

    name: str
    version: int
    run: Callable[[Shard], pa.Table]
    needs: tuple[str, ...] = (PAIRS,)
    parts: tuple[str, ...] = ()
    gives: Literal["detail", "features", "results"] = "detail"

    def compute(self, shard: Shard) -> pa.Table:
        table = self.run(shard)
        shard.model.warn_of_changes(self.parts)
        return table
