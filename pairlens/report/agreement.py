"""Agreement with a user's labels, and with published figures, in a terminal."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Group
from rich.table import Table

from pairlens.evaluation.measures import Figure
from pairlens.report.console import cell, facts_view
from pairlens.report.facts import decided, judge_facts, reviewed, scorers_of, set_aside
from pairlens.report.run import rows_view, shortest
from pairlens.report.shown_claims import shown_support

_FIGURES = ("pearson", "spearman", "rmse", "auc", "f1", "threshold", "accuracy", "macro_f1")


def _table(scorers: Mapping[str, Mapping[str, Any]], figures: Sequence[str] = _FIGURES) -> Table:
    names = [name for name in figures if name in list(scorers.values())[-1]]
    table = Table("", *names, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for scorer, own in scorers.items():
        cells = [f"{own[name]:.3f}" for name in names]
        if spans := own.get("intervals"):
            ends = (" ({:.3f} to {:.3f})".format(*spans[name]) for name in names)
            cells = [value + end for value, end in zip(cells, ends, strict=True)]
        table.add_row(cell(scorer), *cells)
    return table


def training_view(found: Mapping[str, Any]) -> Group:
    scorers = {f"{found['name']}, trained": found["trained"]}
    scorers |= {f"{found['base']}, untrained": found["untrained"], "bare cosine": found["cosine"]}
    folds = f"in folds by {found['group']!r}" if found["group"] else "in random folds"
    (low, *_, high), in_use = found["scale"], found["in_use"]
    if found["classes"] and found["threshold"] is None:
        gives = f"one of {', '.join(found['scale'])}."
    elif found["threshold"] is None:
        gives = f"on your scale of {low:g} to {high:g}. On these rows it runs from "
        gives += f"{in_use['least']:.3g} to {in_use['greatest']:.3g}."
    else:
        gives = f"{high} or {low}. {decided(in_use)}"
    return Group(
        cell(f"Cross-validated on {found['rows']:,} rows, {folds}:"),
        "",
        _table(scorers),
        "",
        cell(reviewed(found["review"], in_use.get("tolerance"))),
        "",
        cell(f"Saved in {shortest(found['folder'])}."),
        *(["It holds the texts and labels of the graded answers."] if found["remembers"] else []),
        cell(f"With --model {found['name']}, predicted_label is {gives}"),
    )


def check_training_view(found: Mapping[str, Any]) -> Group:
    scorers = {f"{found['name']}, trained": found["trained"]}
    scorers |= {
        f"{found['base']}, untrained": found["untrained"],
        "word overlap": found["word_overlap"],
    }
    return Group(
        cell(f"Cross-validated on {found['rows']:,} rows:"),
        "",
        _table(scorers, ("auc", "accuracy", "balanced_accuracy")),
        "",
        cell(f"Saved in {shortest(found['folder'])}."),
        cell(f"With --model {found['name']}, the threshold is {found['threshold']:g}."),
    )


def _as_scored(row: Mapping[str, Any]) -> dict[str, Any]:
    support = row["support"] and float(shown_support(row["support"]))
    return {**row, "similarity": support, "flags": ["unsure"] if row["unsure"] else []}


def evaluation_view(found: Mapping[str, Any]) -> Group:
    checked = found["measured"] == "support"
    return Group(
        f"{found['measured']} against {found['rows']:,} labels, with 95% intervals:",
        "",
        _table(scorers_of(found)),
        f"\n{decided(found['in_use'])}\n" if "in_use" in found else "",
        *([f"{set_aside(found)}\n"] if "unsure" in found else []),
        *([f"{reviewed(found['review'], found.get('tolerance'))}\n"] if "review" in found else []),
        *([facts_view(judge_facts(found)) + "\n"] if "judge" in found else []),
        f"The worst disagreements, by row and {'support' if checked else 'similarity'}:"
        if found["worst"]
        else "No disagreements.",
        rows_view([_as_scored(row) if checked else row for row in found["worst"]]),
    )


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
