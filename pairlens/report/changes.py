"""What `diff` found, in a terminal."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from rich.console import Group
from rich.table import Column, Table

from pairlens.jobs.diff import Changes
from pairlens.report.console import cell, facts_view
from pairlens.report.facts import change_facts

SHOWN_ROWS, TEXT_CHARACTERS = 10, 300


def transition(row: Mapping[str, Any]) -> str:
    """As in "pass to fail". Where the verdict stands, it is the support that moved."""
    if not row["change"] and "old_support" in row:
        told = "support {old_support:.2f} to {new_support:.2f}".format_map(row)
        return f"{row['new_verdict'] or 'not ok'}, {told}"
    results = (
        row.get(f"{side}_verdict") or row.get(f"{side}_similarity") for side in ("old", "new")
    )
    return " to ".join("not ok" if own is None else str(own) for own in results)


def changes_view(found: Changes) -> Group:
    listed = found.listed
    rows = Table.grid(
        Column(style="dim"), Column(no_wrap=True), Column(overflow="fold"), padding=(0, 2)
    )
    for row in listed[:SHOWN_ROWS].to_pylist():
        lines = [
            cell(f"{side}: {row[f'{side}_answer']}", limit=TEXT_CHARACTERS)
            for side in ("old", "new")
            if f"{side}_answer" in row
        ]
        rows.add_row(
            cell(str(row.get("id", row["row_no"])), limit=30),
            cell(transition(row), "red" if row["worse"] else "green"),
            Group(*lines, cell(row["new_explanation"], "cyan", TEXT_CHARACTERS)),
        )
    more = len(listed) - SHOWN_ROWS
    out = "changed.csv" if all(listed["change"].to_numpy()) else "changed.html"
    rest = f"... and {more:,} more. Write them all with --out {out}.\n" if more > 0 else ""
    facts = facts_view(change_facts(found.summary))
    return Group(rows, rest, facts) if len(listed) else Group(facts)
