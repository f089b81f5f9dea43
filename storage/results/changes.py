"""Two result files, row by row: what got better, and what got worse."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from pairlens.errors import InputError
from pairlens.evaluation.intervals import mean_interval, paired_share_interval
from pairlens.storage.cells import as_text
from pairlens.storage.reading import ReadOptions, open_table
from pairlens.storage.reading.columns import named_field
from pairlens.storage.reading.names import ANSWERS, is_id, plain
from pairlens.storage.reading.numbers import parse_number


class ResultFile:
    """`values` has 1 for a pass, or the similarity. A row that is not ok has 0."""

    def __init__(self, path: str, options: ReadOptions) -> None:
        self.table = table = open_table(path, options)
        if not {"status", "explanation"} <= {*table.columns} or {
            "verdict",
            "similarity",
        }.isdisjoint(table.columns):
            raise InputError(
                f"{table.name} holds no results. Give a file that `pairlens score --out` or "
                "`pairlens check --out` wrote."
            )
        # A file that was both scored and checked has the later results last.
        checked = "claims_total" in table.columns
        both = checked and "similarity" in table.columns
        if both:
            checked = table.columns.index("claims_total") > table.columns.index("similarity")
        self.measure = "verdict" if checked else "similarity"
        self.shown = self.column(self.measure)
        numbers = (v == "pass" if checked else parse_number(v) or 0 for v in self.shown)
        self.values = np.fromiter(numbers, float)

    def column(self, name: str, option: str = "--id") -> list[str]:
        field = named_field(self.table, name, option)
        return [as_text(v) or "" for block in self.table.blocks() for v in field.values(block)]

    def rows_by(self, id_: str) -> dict[str, int]:
        ids = self.column(id_)
        if repeated := [name for name, count in Counter(ids).items() if count > 1]:
            raise InputError(
                f"{self.table.name} has the id {repeated[0]!r} more than once, so its rows cannot "
                "be paired. Give --id a column of unique values, or leave it out to pair by order."
            )
        return {name: at for at, name in enumerate(ids)}


@dataclass(frozen=True)
class Changes:
    """`summary` is what `diff --json` prints. `changed` has the rows that differ, worst first."""

    summary: dict[str, Any]
    changed: pa.Table


def compare_results(old: ResultFile, new: ResultFile, id_: str | None) -> Changes:
    if old.measure != new.measure:
        raise InputError(
            f"Of {old.table.name} and {new.table.name}, one is from `score` and one from `check`. "
            "Give two of one kind."
        )
    ids, before, after = _paired(old, new, id_)
    if not before:
        raise InputError("The two files have no rows in common. Check them, and --id.")
    change = (new.values[after] - old.values[before]).round(3)
    better, worse, checked = int((change > 0).sum()), int((change < 0).sum()), old.measure
    summary = {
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
    order = [at for at in np.argsort(change, kind="stable").tolist() if change[at]]
    columns = {"row_no": pa.array([after[at] + 1 for at in order], pa.int64())}
    columns |= {"id": pa.array([ids[at] for at in order], pa.string())} if id_ else {}
    columns["change"] = pa.array(change[order])
    answers = [n for n in new.table.columns if plain(n) in ANSWERS and n in old.table.columns]
    for name in (old.measure, *answers[:1], "explanation"):
        for side, file, rows in (("old", old, before), ("new", new, after)):
            values: list[Any] = file.column(name)
            if name == "similarity":
                values = [parse_number(value) for value in values]
            kind = pa.float64() if name == "similarity" else pa.string()
            label = "answer" if name in answers else name
            columns[f"{side}_{label}"] = pa.array([values[rows[at]] for at in order], kind)
    return Changes(summary, pa.table(columns))


def _paired(
    old: ResultFile, new: ResultFile, id_: str | None
) -> tuple[list[str], list[int], list[int]]:
    """The ids that both files have, and their rows in each."""
    if id_:
        before, after = old.rows_by(id_), new.rows_by(id_)
        ids = [name for name in after if name in before]
        return ids, [before[name] for name in ids], [after[name] for name in ids]
    if len(old.values) != len(new.values):
        raise InputError(
            f"{old.table.name} has {len(old.values):,} rows and {new.table.name} has "
            f"{len(new.values):,}. Pair them by a column, with --id."
        )
    for name in (n for n in new.table.columns if is_id(n) and n in old.table.columns):
        ours, theirs = old.column(name), new.column(name)
        if ours != theirs and sorted(ours) == sorted(theirs) and len(set(ours)) == len(ours):
            raise InputError(f"The two files have their rows in other orders. Add --id {name!r}.")
    return [], list(range(len(old.values))), list(range(len(new.values)))
