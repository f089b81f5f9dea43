"""One pair in a terminal."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from pairlens.records import Alignment
from pairlens.report.console import cell
from pairlens.report.relations import look, segments

UNSCORED_CHARACTERS = 200


def _facts(row: Mapping[str, Any], further: Iterable[str]) -> list[tuple[str, str]]:
    lines: list[tuple[str, object]] = [("status", row["status"])]
    if row["similarity"] is not None:
        lines = [
            ("similarity", f"{row['similarity']:.2f} of 5"),
            ("coverage", f"{row['coverage_a']:.0%} of A, {row['coverage_b']:.0%} of B"),
            ("flags", ", ".join(row["flags"]) or "none"),
        ]
    if {row["language_a"], row["language_b"]} - {"en", None}:
        lines.append(("languages", f"{row['language_a']}, {row['language_b']}"))
    lines += [
        ("reference", row.get("reference_index")),
        ("label", row.get("predicted_label")),
        ("probability", row.get("probability")),
        *((name, row[name]) for name in further),
        ("why", row["explanation"] or None),
    ]
    return [(label, str(value)) for label, value in lines if value is not None]


def pair_view(row: Mapping[str, Any], further: Iterable[str]) -> RenderableType:
    """`row` holds `a`, `b` and the result columns. Those named in `further` get a plain line."""
    alignments = [Alignment.from_row(link) for link in row["alignments"]]
    head = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    head.add_row("A", _coloured(row["a"] or "", alignments, "a"))
    head.add_row("B", _coloured(row["b"] or "", alignments, "b"))
    for label, value in _facts(row, further):
        strong = "bold red" if label == "flags" and row["flags"] else ""
        head.add_row(label, cell(value, "bold" if label in ("similarity", "status") else strong))
    if not alignments:
        return head

    links = Table(box=None, pad_edge=False, header_style="dim")
    for heading in ("A", "", "B", "relation"):
        links.add_column(heading, overflow="fold")
    links.add_column("strength", justify="right")
    for link in alignments:
        shown = look(link)
        texts = (cell(text, shown.terminal) for text in (link.a, shown.sign, link.b))
        strength = "" if link.relation == "NOALI" else f"{link.strength:.1f}"
        links.add_row(*texts, f"{link.relation:<5} {shown.words}", strength)
    return Group(head, "", links)


def _coloured(text: str, alignments: list[Alignment], side: Literal["a", "b"]) -> Text:
    if not alignments:
        return cell(text, limit=UNSCORED_CHARACTERS)
    return Text.assemble(
        *(
            cell(segment, "" if index is None else look(alignments[index]).terminal)
            for segment, index in segments(text, alignments, side)
        )
    )
