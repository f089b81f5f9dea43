"""Candidate pairs as a file for the pipeline, and their results as the rows of `match`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pairlens.matching.candidates import Pair
from pairlens.matching.selection import Selection
from pairlens.models.folder import Model
from pairlens.pages.listing import MOST_PAIRS
from pairlens.pages.scores import scores_page
from pairlens.stages.recipes import result_schema
from pairlens.storage.reading.text_list import TextList
from pairlens.storage.results import overview, page_rows, public_columns, shard_results
from pairlens.storage.workspace.manifest import Run
from pairlens.storage.workspace.store import StageStore
from pairlens.storage.writing import with_results


def pair_table(lists: Sequence[TextList], pairs: Sequence[Pair]) -> pa.Table:
    """`row_a` and `row_b` from 1, the ids if there are any, and the texts."""
    rows, ids, texts = {}, {}, {}
    for n, (side, given) in enumerate(zip("ab", (lists[0], lists[-1]), strict=True)):
        rows[f"row_{side}"] = pa.array([pair[n] + 1 for pair in pairs], pa.int64())
        texts[side] = pa.array([given.texts[pair[n]] for pair in pairs], pa.string())
        if given.ids is not None:
            ids[f"id_{side}"] = pa.array([given.ids[pair[n]] for pair in pairs], pa.string())
    return pa.table(rows | ids | texts)


def write_pairs(path: Path, lists: Sequence[TextList], pairs: Sequence[Pair]) -> Path:
    pq.write_table(pair_table(lists, pairs), path, row_group_size=10_000)
    return path


def matched_rows(
    store: StageStore, run: Run, model: Model, lists: Sequence[TextList], chosen: Selection
) -> Iterator[pa.Table]:
    parts = [shard_results(store, run, shard) for shard in run.shards]
    results = pa.concat_tables(parts or [result_schema(model).empty_table()])
    results = public_columns(results, model)
    table = with_results(pair_table(lists, chosen.pairs), results).take(np.array(chosen.kept, int))
    if (ids := chosen.group_ids()) is not None:
        table = table.append_column("group_id", pa.array(map(ids.get, chosen.kept), pa.int64()))
    yield table


def matches_page(
    store: StageStore, run: Run, model: Model, lists: Sequence[TextList], chosen: Selection
) -> str:
    listed, ids = chosen.kept[:MOST_PAIRS], chosen.group_ids() or {}
    rows = {row.pop("row_no") - 1: row for row in page_rows(store, run, model, listed)}
    for at, row in rows.items():
        row["columns"]["group_id"] = ids.get(at)
    results = overview(store, run).take(np.array(chosen.kept, int))
    title = " and ".join(given.path.name for given in lists)
    return scores_page(title, model, results, (rows[at] for at in listed))
