"""The least sure rows of a graded run, as a file that `train` reads once they have labels."""

from __future__ import annotations

import math

import numpy as np
import pyarrow as pa

from pairlens.errors import InputError
from pairlens.models.folder import Model
from pairlens.stages.recipes import result_schema
from pairlens.storage.locations import Location
from pairlens.storage.reading.input_file import InputFile
from pairlens.storage.results import scored_rows, shard_results
from pairlens.storage.workspace.manifest import Run
from pairlens.storage.workspace.store import StageStore
from pairlens.storage.writing import check_output, hand_edits, is_page, write_results

SHARE = 0.2


def check_review(path: Location, model: Model, source: InputFile, out: Location | None) -> None:
    if "confidence" not in result_schema(model).names:
        raise InputError(
            f"--review needs a model that gives a confidence, and {model.name} gives none. "
            "Give a --model that `pairlens train` has made; train an older one again."
        )
    if is_page(path) or path == out:
        raise InputError("--review needs a table of its own to fill in, such as review.xlsx.")
    check_output(path, source.inputs)
    _check_is_ours(path)


def _check_is_ours(path: Location) -> None:
    if path.exists() and not hand_edits.is_recorded(path):
        raise InputError(
            f"{path} is already there, and may hold your grades. Give --review a new name."
        )


def write_review(
    path: Location,
    share: float,
    store: StageStore,
    run: Run,
    source: InputFile,
    model: Model,
    guard_formulas: bool,
) -> int:
    """Adds an empty column for the labels, unless the rows have it. Returns their number."""
    parts = [shard_results(store, run, shard, ["confidence"])["confidence"] for shard in run.shards]
    confidence = np.concatenate([part.to_numpy() for part in parts] or [np.zeros(0)])
    count = math.ceil(round(share * int(np.isfinite(confidence).sum()), 6))
    chosen, tables, first = np.argsort(confidence, kind="stable")[:count], [], 0
    for table in scored_rows(store, run, source, model):
        tables.append(table.filter(np.isin(first + np.arange(len(table)), chosen)))
        first += len(table)
    rows = pa.concat_tables(tables).take(np.argsort(np.argsort(chosen)))
    label = model.columns.get("label", "label")
    if label.casefold() not in map(str.casefold, rows.column_names):
        rows = rows.add_column(len(source.file.schema), label, pa.nulls(count, pa.string()))
    _check_is_ours(path)
    write_results(path, [rows], guard_formulas=guard_formulas)
    hand_edits.record(path)
    return count
