"""The least sure rows of a graded run, as a file that `train` reads once they have labels."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pyarrow as pa

from pairlens.errors import InputError
from pairlens.jobs.runner import Results
from pairlens.models.folder import Model
from pairlens.options import ScoreFile
from pairlens.recipes import result_schema
from pairlens.storage.locations import Location, locate
from pairlens.storage.reading.input_file import InputFile
from pairlens.storage.writing import check_output, hand_edits, is_page, write_results


def check_review(source: InputFile, model: Model, options: ScoreFile) -> None:
    """Raises if a review file is asked for and cannot be written."""
    if not options.review:
        return
    path, out = locate(options.review), options.out and locate(options.out)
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


def write_review(results: Results, options: ScoreFile) -> dict[str, Any]:
    """Adds an empty column for the labels, unless the rows have it. Returns the summary's entry."""
    path, share = locate(str(options.review)), options.review_share
    confidence = results.columns("confidence")["confidence"].to_numpy()
    count = math.ceil(round(share * int(np.isfinite(confidence).sum()), 6))
    chosen, tables, first = np.argsort(confidence, kind="stable")[:count], [], 0
    for table in results.tables():
        tables.append(table.filter(np.isin(first + np.arange(len(table)), chosen)))
        first += len(table)
    rows = pa.concat_tables(tables).take(np.argsort(np.argsort(chosen)))
    label = results.model.columns.get("label", "label")
    if label.casefold() not in map(str.casefold, rows.column_names):
        rows = rows.add_column(len(results.source.schema), label, pa.nulls(count, pa.string()))
    _check_is_ours(path)
    write_results(path, [rows], guard_formulas=options.guard_formulas)
    hand_edits.record(path)
    return {"review": {"file": str(path), "rows": count}}
