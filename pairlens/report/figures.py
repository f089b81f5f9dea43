"""Measured figures beside the published ones, as terminal tables."""

from __future__ import annotations

from collections.abc import Sequence

from rich import box
from rich.console import Group
from rich.table import Table

from pairlens.evaluation.measures import Figure


def figure_tables(figures: Sequence[Figure]) -> Group:
    """A table for each set of metrics. A published figure follows ours, in brackets."""
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for figure in figures:
        published = "" if figure.published is None else f" ({figure.published:.4f})"
        cells = rows.setdefault((figure.model, figure.dataset), {})
        cells[figure.metric] = f"{figure.ours:.4f}{published}"
    tables: dict[tuple[str, ...], Table] = {}
    for names, cells in rows.items():
        table = Table("model", "data set", *cells, box=box.SIMPLE_HEAD)
        tables.setdefault(tuple(cells), table).add_row(*names, *cells.values())
    return Group(*tables.values(), "Ours first; the published figure is in brackets.")
