"""One pair in a terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from pairlens.pages.relations import look, segments
from pairlens.report.console import cell

if TYPE_CHECKING:
    from pairlens.result import Result

UNSCORED_CHARACTERS = 200


def facts(result: Result) -> list[tuple[str, str]]:
    """The result's values as labelled lines."""
    lines: list[tuple[str, object]] = [("status", result.status)]
    if result.similarity is not None:
        lines = [
            ("similarity", f"{result.similarity:.2f} of 5"),
            ("coverage", f"{result.coverage_a:.0%} of A, {result.coverage_b:.0%} of B"),
            ("flags", ", ".join(result.flags) or "none"),
        ]
    lines += [
        ("reference", result.reference_index),
        ("label", result.predicted_label),
        ("probability", result.probability),
        ("why", result.explanation or None),
    ]
    return [(label, str(value)) for label, value in lines if value is not None]


def pair_view(result: Result) -> RenderableType:
    head = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    head.add_row("A", _coloured(result, "a"))
    head.add_row("B", _coloured(result, "b"))
    for label, value in facts(result):
        strong = "bold red" if label == "flags" and result.flags else ""
        head.add_row(label, cell(value, "bold" if label in ("similarity", "status") else strong))
    if not result.alignments:
        return head

    links = Table(box=None, pad_edge=False, header_style="dim")
    for heading in ("A", "", "B", "relation"):
        links.add_column(heading, overflow="fold")
    links.add_column("strength", justify="right")
    for link in result.alignments:
        shown = look(link)
        texts = (cell(text, shown.terminal) for text in (link.a, shown.sign, link.b))
        strength = "" if link.relation == "NOALI" else f"{link.strength:.1f}"
        links.add_row(*texts, f"{link.relation:<5} {shown.words}", strength)
    return Group(head, "", links)


def _coloured(result: Result, side: Literal["a", "b"]) -> Text:
    text = getattr(result, side) or ""
    if not result.alignments:
        return cell(text, limit=UNSCORED_CHARACTERS)
    return Text.assemble(
        *(
            cell(piece, "" if index is None else look(result.alignments[index]).terminal)
            for piece, index in segments(text, result.alignments, side)
        )
    )
