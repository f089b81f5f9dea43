"""A scored file in a terminal: its summary, and its first rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from pairlens.report.console import cell, facts_view
from pairlens.report.facts import check_facts
from pairlens.report.terminal import counted

TEXT_CHARACTERS = 200
_LABELS = ("label", "predicted_label", "probability", "confidence")


def summary_view(summary: Mapping[str, Any]) -> RenderableType:
    rows, mean, label, review = (summary[name] for name in ("rows", "mean", "predicted", "review"))
    predicted = "the mean predicted_label" if summary["pass_rate"] is None else "the share of yes"
    lines = {
        "rows": f"{rows:,} ({_counts(summary['status'])})" if rows else "0 (no rows)",
        "mean": None if mean is None else f"{mean:.3f} of 5, in similarity",
        "label": None if label is None else f"{label:g}, {predicted}",
        "labels": _counts(summary["classes"] or {}),
        "flags": _counts(summary["flags"]) or "none",
    }
    reviewed = review and f"{shortest(review['file'])}, the {review['rows']:,} least sure"
    return facts_view(_with_run(summary, lines) | {"review": reviewed})


def check_summary_view(summary: Mapping[str, Any]) -> RenderableType:
    review = summary["review"]
    reviewed = review and f"{shortest(review['file'])}, {counted(review['rows'], 'unsure row')}"
    return facts_view(_with_run(summary, check_facts(summary)) | {"review": reviewed})


def _with_run(summary: Mapping[str, Any], lines: Mapping[str, str | None]) -> dict[str, str | None]:
    run = "{run_id}, model {model}, stage files: {computed:,} computed, {cached:,} cached"
    output = summary["out"] and shortest(summary["out"])
    return {
        "file": shortest(summary["file"]),
        **lines,
        "run": run.format_map(summary),
        "output": output,
    }


def rows_view(rows: Sequence[Mapping[str, Any]]) -> RenderableType:
    """Rows that hold `row_no`, `a`, `b` and the result columns."""
    table = Table.grid(
        Column(justify="right", style="dim", no_wrap=True),
        Column(justify="right", style="bold", no_wrap=True),
        Column(style="dim", no_wrap=True),
        Column(overflow="fold"),
        padding=(0, 2),
    )
    for row in rows:
        similarity = "-" if row["similarity"] is None else f"{row['similarity']:.2f}"
        marks = row["flags"] if row["status"] == "ok" else [row["status"]]
        why = cell(f"[{', '.join(marks)}] " if marks else "", "bold red")
        why = Text.assemble(why, cell(row["explanation"], "cyan", TEXT_CHARACTERS))
        table.add_row(str(row["row_no"]), similarity, "A", cell(row["a"], limit=TEXT_CHARACTERS))
        if "b" in row:
            table.add_row("", "", "B", cell(row["b"], limit=TEXT_CHARACTERS))
        table.add_row("", "", "", why)
        labels = (f"{name} {row[name]}" for name in _LABELS if row.get(name) is not None)
        if line := ", ".join(labels):
            table.add_row("", "", "", cell(line, "bold"))
        if row.get("feedback"):
            table.add_row("", "", "", cell(row["feedback"], limit=2 * TEXT_CHARACTERS))
    return table


def shortest(path: str) -> str:
    """The path from the working folder, if it lies inside it."""
    whole = Path(path)
    return str(whole.relative_to(Path.cwd())) if whole.is_relative_to(Path.cwd()) else path


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())
