"""Two result files, row by row: what got better, and what got worse."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from pairlens.errors import InputError
from pairlens.evaluation.intervals import mean_interval, paired_share_interval
from pairlens.jobs.diff_rows import paired_rows
from pairlens.jobs.result_file import ResultFile
from pairlens.storage.reading.numbers import parse_number


@dataclass(frozen=True)
class Changes:
    """`summary` is what `diff --json` prints. `changed` has the rows that differ, worst first."""

    summary: dict[str, Any]
    changed: pa.Table
    questions: list[str]  # For each changed row, and empty if there is none.


def _moved(
    old: ResultFile, new: ResultFile, before: list[int], after: list[int]
) -> dict[str, dict[str, Any]]:
    """The change in each further measure of a check, over the rows that have it in both files."""
    moved, theirs = {}, new.diagnosis()
    for name, values in old.diagnosis().items():
        both = (
            np.array([values[before], theirs[name][after]]) if name in theirs else np.zeros((2, 0))
        )
        first, second = both[:, ~np.isnan(both).any(axis=0)]
        if not len(change := second - first):
            continue
        interval = mean_interval(change, 1)
        if np.isin([first, second], (0, 1)).all():
            interval = paired_share_interval(
                int(sum(change > 0)), int(sum(change < 0)), len(change)
            )
        means = {"old": first, "new": second, "change": change}
        moved[name] = {key: float(own.mean()) for key, own in means.items()} | {
            "interval": interval
        }
    return moved


def compare_results(old: ResultFile, new: ResultFile, id_: str | None) -> Changes:
    if old.measure != new.measure:
        raise InputError(
            f"Of {old.table.name} and {new.table.name}, one is from `score` and one from `check`. "
            "Give two of one kind."
        )
    if old.against and new.against and old.against != new.against:
        raise InputError(
            f"{old.table.name} was checked against {old.against} and {new.table.name} against "
            f"{new.against}, so their verdicts answer different questions. Give two of one kind."
        )
    before, after = paired_rows(old, new, id_)
    if not before:
        raise InputError("The two files have no rows in common. Check them, and --id.")
    change = (new.values[after] - old.values[before]).round(3)
    better, worse, checked = int((change > 0).sum()), int((change < 0).sum()), old.measure
    summary: dict[str, Any] = {
        "measure": "pass_rate" if checked == "verdict" else "similarity",
        "rows": len(change),
        "better": better,
        "worse": worse,
        "old": float(old.values[before].mean()),
        "new": float(new.values[after].mean()),
        "change": float(change.mean()),
        "interval": paired_share_interval(better, worse, len(change))
        if checked == "verdict"
        else mean_interval(change, 5),
        "only_old": len(old.values) - len(change),
        "only_new": len(new.values) - len(change),
    }
    if checked == "verdict":
        summary["moved"] = _moved(old, new, before, after)
    order = [at for at in np.argsort(change, kind="stable").tolist() if change[at]]
    columns = {"row_no": pa.array([after[at] + 1 for at in order], pa.int64())}
    if id_:
        ids = new.column(id_)
        columns["id"] = pa.array([ids[after[at]] for at in order], pa.string())
    columns["change"] = pa.array(change[order])
    shown = {old.measure: (old.measure, new.measure), "answer": (old.answer, new.answer)}
    shown["explanation"] = "explanation", "explanation"
    for label, names in shown.items():
        for side, file, rows, name in zip(
            ("old", "new"), (old, new), (before, after), names, strict=True
        ):
            if name is None:
                continue
            values: list[Any] = file.column(name, "--a")
            if label == "similarity":
                values = [parse_number(value) for value in values]
            kind = pa.float64() if label == "similarity" else pa.string()
            columns[f"{side}_{label}"] = pa.array([values[rows[at]] for at in order], kind)
    asked = [new.column(name) for name in new.columns_for("question")[:1]]
    questions = [asked[0][after[at]] if asked else "" for at in order]
    return Changes(summary, pa.table(columns), questions)
