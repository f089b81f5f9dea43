"""The least sure rows of a run, as a file that `train` reads once they have labels."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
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
from pairlens.storage.writing import check_output, hand_edits, is_page, with_results, write_results


def check_review(source: InputFile, model: Model, options: ScoreFile) -> None:
    """Raises if a review file is asked for and cannot be written."""
    if not options.review:
        return
    if "confidence" not in result_schema(model).names:
        raise InputError(
            f"--review needs a model that gives a confidence, and {model.name} gives none. "
            "Give a --model that `pairlens train` has made; train an older one again."
        )
    check_review_file(options.review, options.out, source.inputs)


def check_review_file(
    review: str | Path | None, out: str | None = None, inputs: Sequence[Location] = ()
) -> None:
    """Raises if the file would replace an input, the output, or labels that were filled in."""
    if not review:
        return
    path = locate(str(review))
    if is_page(path) or (out and path == locate(out)):
        raise InputError("--review needs a table of its own to fill in, such as review.xlsx.")
    check_output(path, inputs)
    _check_is_ours(path)


def _check_is_ours(path: Location) -> None:
    if path.exists() and not hand_edits.is_recorded(path):
        raise InputError(
            f"{path} is already there, and may hold your grades or labels. "
            "Give --review a new name."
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
    return _write(path, rows, options.guard_formulas)


def write_unsure(
    checked: Iterable[tuple[pa.Table, pa.Table]], review: str | Path, guard_formulas: bool = True
) -> dict[str, Any]:
    """A check's unsure rows, from its `tables_and_results`. Returns the summary's entry.

    An empty `label` stands just before `verdict`. The user's own becomes `label_input`.
    """
    tables, chances = [], list[float]()
    for table, results in checked:
        tables.append(table.filter(results["unsure"]))
        if len(tables[-1]):
            chances += results["error_chance"].filter(results["unsure"]).to_pylist()
    rows = pa.concat_tables(tables).take(np.argsort(-np.array(chances), kind="stable"))
    given = rows.column_names.index("verdict")
    labels = rows.select(range(given, rows.num_columns))
    labels = labels.add_column(0, "label", pa.nulls(len(rows), pa.string()))
    rows = with_results(rows.select(range(given)), labels, scored=False)
    return _write(locate(str(review)), rows, guard_formulas)


def _write(path: Location, rows: pa.Table, guard_formulas: bool) -> dict[str, Any]:
    _check_is_ours(path)
    write_results(path, [rows], guard_formulas=guard_formulas)
    hand_edits.record(path)
    return {"review": {"file": str(path), "rows": len(rows)}}
