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
from pairlens.ragged import Array
from pairlens.storage.reading.numbers import parse_number

# Rewording alone moves the mean support by up to this much, which a large file would prove.
SUPPORT_TOLERANCE = 0.01
# Where the support of a file fell, a row that lost this much is worse though its verdict stands.
_WEAKENED = 0.1


@dataclass(frozen=True)
class Changes:
    """`summary` is what `diff --json` prints. `rows` has each row of both files, worst first."""

    summary: dict[str, Any]
    rows: pa.Table

    @property
    def changed(self) -> pa.Table:
        """The rows whose verdict or similarity differs, as they are written to a table."""
        differs = self.rows["change"].to_numpy() != 0
        return self.rows.filter(differs).drop_columns(["question", "worse"])

    @property
    def listed(self) -> pa.Table:
        """The rows for a person to read: those that changed, or are `worse` in their support."""
        return self.rows.filter(
            (self.rows["change"].to_numpy() != 0) | self.rows["worse"].to_numpy()
        )


def support_change(old: Array, new: Array) -> dict[str, Any]:
    """It shows a loss in rows that failed before, or that pass still, where no verdict flips."""
    interval = mean_interval(new - old, 1)
    means = {"old": old, "new": new, "change": new - old}
    return {key: float(own.mean()) for key, own in means.items()} | {
        "interval": interval,
        "fell": interval[1] < -SUPPORT_TOLERANCE,
    }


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
    supports, gain, fell = {}, np.zeros(len(change)), False
    if checked == "verdict":
        summary["moved"] = _moved(old, new, before, after)
        if all("support" in file.table.columns for file in (old, new)):
            supports = {"old": old.supports()[before], "new": new.supports()[after]}
            summary["support"] = support_change(**supports)
            gain, fell = supports["new"] - supports["old"], summary["support"]["fell"]
    summary["regressed"] = summary["interval"][1] < 0 or fell
    order = np.lexsort([gain, change]).tolist()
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
    columns |= {f"{side}_support": pa.array(own[order]) for side, own in supports.items()}
    columns["question"] = pa.array([asked[0][after[at]] if asked else "" for at in order])
    columns["worse"] = pa.array(((change < 0) | (fell & (gain <= -_WEAKENED)))[order])
    return Changes(summary, pa.table(columns))
