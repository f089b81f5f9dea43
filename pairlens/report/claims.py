"""Checked rows in a terminal."""

from __future__ import annotations

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from pairlens.report.console import cell
from pairlens.report.shown_claims import (
    Pieces,
    Row,
    ShownClaim,
    remarks,
    shown_claims,
    shown_support,
    shown_unchecked,
    standing,
)

_COLOURS = {"supported": "green", "contradicted": "red", "absent": "yellow"}
_DOUBT = "magenta"
_REMARKS = {"retrieval": "retrieval's fault", "generation": "generation's fault"}
_CLAIMS_OF_A_ROW, _TEXT_CHARACTERS = 3, 200


def _text(pieces: Pieces, style: str = "") -> Text:
    return Text.assemble(*(cell(text, "bold underline" if on else style) for text, on in pieces))


def _claims_view(claims: Sequence[ShownClaim]) -> Table:
    table = Table.grid(
        Column(no_wrap=True), Column(no_wrap=True), Column(overflow="fold"), padding=(0, 2)
    )
    for claim in claims:
        remark = cell(f" ({claim.remark})" if claim.remark else "", "cyan")
        doubt = cell(" (unsure)" if claim.unsure else "", _DOUBT)
        verdict = cell(claim.verdict, _COLOURS[claim.verdict])
        turn = cell("" if claim.turn is None else f"turn {claim.turn}: ", "dim")
        said = Text.assemble(turn, _text(claim.text), doubt, remark)
        table.add_row(verdict, shown_support(claim.support), said)
        for name, pieces in claim.evidence:
            table.add_row(cell(f"  {name}", "dim"), "", _text(pieces, "dim"))
        if claim.derivation:
            table.add_row(cell("  worked out", "dim"), "", cell(claim.derivation, "dim"))
    return table


def _verdict(row: Row) -> Text:
    if row["status"] != "ok":
        return cell(row["status"], "bold red")
    counts = "{claims_supported} of {claims_total} claims supported".format_map(row)
    colour = "bold green" if row["verdict"] == "pass" else "bold red"
    told = [_REMARKS.get(remark, remark) for remark in remarks(row)]
    counts = ", ".join([counts, *told] if row["claims"] else told or [counts])
    support = shown_support(row["support"])
    doubt = cell("".join(f", {word}" for word in standing(row)), _DOUBT)
    return Text.assemble((row["verdict"], colour), doubt, f", support {support}, {counts}")


def check_view(row: Row) -> RenderableType:
    head = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    head.add_row("verdict", _verdict(row))
    head.add_row("why", cell(row["explanation"]))
    for number, (reason, text) in enumerate(shown_unchecked(row)):
        head.add_row("" if number else "unchecked", cell(f"{reason}: {text}", "dim"))
    return Group(head, "", _claims_view(shown_claims(row))) if row["claims"] else head


def checked_rows_view(rows: Sequence[Row]) -> RenderableType:
    """Each row with its worst claims."""
    table = Table.grid(
        Column(justify="right", style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2)
    )
    for row in rows:
        label = "" if row.get("label") is None else f", labelled {row['label']}"
        table.add_row(str(row["row_no"]), Text.assemble(_verdict(row), cell(label)))
        if row["question"]:
            table.add_row("", cell(f"question: {row['question']}", "dim", _TEXT_CHARACTERS))
        claims = shown_claims(row)
        failed = [c for c in claims if c.verdict != "supported" or c.cites_wrongly or c.unsure]
        if claims:
            table.add_row("", _claims_view(failed[:_CLAIMS_OF_A_ROW] or claims[:1]))
        if not claims or row["judged_by"] != "pairlens":
            table.add_row("", cell(row["explanation"]))
        if row["a"] and not any(claim.evidence for claim in claims):
            table.add_row("", cell(f"answer: {row['a']}", "dim", _TEXT_CHARACTERS))
    return table
