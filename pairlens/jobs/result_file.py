"""A file that `score` or `check` wrote, read back: its results, and what its columns were for."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from pairlens.checking.diagnosis import FAULTS
from pairlens.errors import InputError, PairlensError
from pairlens.ragged import Array
from pairlens.records import AGAINST, DIAGNOSIS
from pairlens.storage.cells import as_text
from pairlens.storage.reading import ReadOptions, names, open_table
from pairlens.storage.reading.columns import Column, named_field, sample_columns
from pairlens.storage.reading.numbers import parse_number
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.manifest import Run, readable_runs
from pairlens.storage.workspace.store import StageStore

_TRUTH = {"true": "1", "false": "0"}
_USUAL_NAMES = {
    "question": names.QUESTIONS,
    "reference": names.REFERENCES,
    "points": names.POINTS,
    "source": names.SOURCES,
}


class ResultFile:
    """`values` has 1 for a pass, or the similarity. A row that is not ok has 0."""

    def __init__(self, path: str, options: ReadOptions, workspace: Workspace) -> None:
        self._workspace, self._answer = workspace, options.a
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

    def supports(self) -> Array:
        """A check's support of each row. One that is not ok has 0."""
        return np.array([parse_number(cell) or 0 for cell in self.column("support")], float)

    def rows_by(self, id_: str) -> dict[str, int]:
        ids = self.column(id_)
        if repeated := [name for name, count in Counter(ids).items() if count > 1]:
            raise InputError(
                f"{self.table.name} has the id {repeated[0]!r} more than once, so its rows cannot "
                "be paired. Give --id a column of unique values, or leave it out to pair by order."
            )
        return {name: at for at, name in enumerate(ids)}

    @cached_property
    def inputs(self) -> list[Column]:
        return sample_columns(self.table)

    @cached_property
    def _readings(self) -> list[dict[str, Any]]:
        """How the input was read, in each of the workspace's runs that has just these results."""
        explanations = self.column("explanation")
        runs = [run for run in readable_runs(self._workspace)[0] if run.rows == len(explanations)]
        return [run.reading for run in runs if self._is_from(run, explanations)]

    def _is_from(self, run: Run, explanations: list[str]) -> bool:
        store = StageStore(self._workspace.root)
        tables = [table.name for table in run.giving("results") if "explanation" in table.columns]
        with suppress(PairlensError, OSError):  # A stage file is missing or damaged.
            return bool(tables) and all(
                store.read(tables[-1], shard.keys[tables[-1]])["explanation"].to_pylist()
                == explanations[shard.offset : shard.offset + shard.rows]
                for shard in run.shards
            )
        return False

    def _has_input(self, name: str) -> bool:
        with suppress(InputError):
            return named_field(self.table, name, "--a").index in {c.index for c in self.inputs}
        return False

    @cached_property
    def answer(self) -> str | None:
        """The column of the texts that were judged, unless that is in doubt."""
        if self._answer:
            return self._answer
        found = {str(reading["a"]) for reading in self._readings}
        if found:
            found = set(filter(self._has_input, found))
            return found.pop() if len(found) == 1 else None
        others = frozenset[str]().union(*_USUAL_NAMES.values())
        free = [c for c in self.inputs if names.plain(c.header) not in others and _may_be_answer(c)]
        if len(free) == 1 and names.plain(free[0].header) in names.ANSWERS:
            return free[0].name
        return None

    @cached_property
    def against(self) -> str | None:
        """What a check's answers were checked against, unless that is in doubt."""
        if self.measure != "verdict":
            return None
        if {*DIAGNOSIS} <= {*self.table.columns}:
            return "source and reference"
        kinds = [kind for kind in AGAINST if any(own.get(kind) for own in self._readings)]
        kinds = kinds or [kind for kind in AGAINST if self.columns_for(kind)]
        return kinds[0] if len(kinds) == 1 else None

    def diagnosis(self) -> dict[str, Array]:
        """A check's further measures, each from 0 to 1, and NaN in a row that lacks it."""

        def numbers(name: str) -> Array:
            cells = (_TRUTH.get(cell.lower(), cell) for cell in self.column(name))
            return np.array([parse_number(cell) for cell in cells], float)

        found: dict[str, Array] = {}
        if {*DIAGNOSIS} <= {*self.table.columns}:
            found |= {name: numbers(name) for name in ("grounded", "correct", "context_recall")}
            # Without a reference, nothing tells whose fault a failure is.
            faults, lacks = np.array(self.column("fault")), np.isnan(found["correct"])
            found = {f"{n}_faults": np.where(lacks, np.nan, faults == n) for n in FAULTS} | found
        if "citations_total" in self.table.columns:
            found["relevance"], cited = numbers("relevance"), numbers("citations_total")
            if np.nansum(cited):
                found["wrongly_citing"] = np.sign(cited - numbers("citations_right"))
        return found

    def columns_for(self, role: str) -> list[str]:
        """Those of a `question`, `reference`, `points` or `source`, by use or by a usual name."""
        found = [c.name for c in self.inputs if names.plain(c.header) in _USUAL_NAMES[role]]
        for reading in self._readings[-1:]:
            is_b = role == "reference" and self.measure == "similarity"
            used = reading.get("b" if is_b else role) or []
            found += filter(self._has_input, [used] if isinstance(used, str) else used)
        return [name for name in dict.fromkeys(found) if name != self.answer]


def _may_be_answer(column: Column) -> bool:
    if names.plain(column.header) in names.ANSWERS or column.holds_phrases:
        return True
    if names.is_id(column.header) or names.is_label(column.header):
        return False
    return column.holds_text or any(isinstance(value, list | dict) for value in column.values)
