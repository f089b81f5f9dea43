"""What `diff` found, in a terminal."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import pyarrow as pa
from rich.console import Group
from rich.table import Column, Table

from pairlens.report.console import cell, facts_view
from pairlens.report.facts import change_facts

SHOWN_ROWS, TEXT_CHARACTERS = 10, 300


def changes_view(summary: Mapping[str, Any], changed: pa.Table) -> Group:
    rows = Table.grid(
        Column(style="dim"), Column(no_wrap=True), Column(overflow="fold"), padding=(0, 2)
    )
    for row in changed[:SHOWN_ROWS].to_pylist():
        old, new = (
            row.get(f"{side}_verdict") or row.get(f"{side}_similarity") for side in ("old", "new")
        )
        old, new = ("not ok" if value is None else value for value in (old, new))
        lines = [
            cell(f"{side}: {row[f'{side}_answer']}", limit=TEXT_CHARACTERS)
            for side in ("old", "new")
            if f"{side}_answer" in row
        ]
        rows.add_row(
            cell(str(row.get("id", row["row_no"])), limit=30),
            cell(f"{old} to {new}", "red" if row["change"] < 0 else "green"),
            Group(*lines, cell(row["new_explanation"], "cyan", TEXT_CHARACTERS)),
        )
    more = len(changed) - SHOWN_ROWS
    rest = f"... and {more:,} more. Write them all with --out changed.csv.\n" if more > 0 else ""
    facts = facts_view(change_facts(summary))
    return Group(rows, rest, facts) if len(changed) else Group(facts)
