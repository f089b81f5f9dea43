"""A row whose computation raises gets the status `error`, and the other rows are computed."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from pairlens.errors import cause_in_row
from pairlens.models.folder import Model
from pairlens.stages.slices import renumbered, selected
from pairlens.stages.stage import Shard, Stage


def computed_shard(model: Model, pairs: pa.Table, stages: Sequence[Stage]) -> Shard:
    """A shard with all its tables, in memory."""
    try:
        return _computed(model, pairs, stages)
    except Exception as error:
        return _computed(model, with_failures_marked(model, pairs, stages, error), stages)


def with_failures_marked(
    model: Model, pairs: pa.Table, stages: Sequence[Stage], error: Exception
) -> pa.Table:
    """The pairs, with the status `error` in each row that raises when it is computed alone.

    `error` is what computing them all raised. It is raised again if no row is to blame.
    """
    causes = _causes(model, pairs, stages, error)
    if not causes:
        raise error
    rows = pairs.to_pylist()
    for pair in rows:
        if pair["row"] in causes:
            pair.update(status="error", error=causes[pair["row"]], a_text=None, b_text=None)
    return renumbered(pa.Table.from_pylist(rows, pairs.schema))[0]


def _computed(model: Model, pairs: pa.Table, stages: Sequence[Stage]) -> Shard:
    shard = Shard(model, pairs, stages)
    for stage in stages:
        shard.table(stage.name)
    return shard


def _causes(
    model: Model, pairs: pa.Table, stages: Sequence[Stage], error: Exception
) -> dict[int, str]:
    """By row, what it raises. Each half of the rows is tried, and so on where one raises."""
    cause = cause_in_row(error)
    rows = pairs["row"].to_numpy()
    if not len(rows):
        return {}
    if rows[0] == rows[-1]:
        return {int(rows[0]): cause}
    middle = int(np.searchsorted(rows, (rows[0] + rows[-1] + 1) // 2))
    causes: dict[int, str] = {}
    for half in (pairs[:middle], pairs[middle:]):
        try:
            _computed(model, selected(half, np.ones(len(half), bool))[0], stages)
        except Exception as of_half:
            causes |= _causes(model, half, stages, of_half)
    return causes
