"""One pair as HTML for a notebook. Styles are inline, and suit a light and a dark theme."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING, Literal

from pairlens.records import Alignment
from pairlens.report.pair import UNSCORED_CHARACTERS, facts
from pairlens.report.relations import look, segments

if TYPE_CHECKING:
    from pairlens.result import Result


def pair_html(result: Result) -> str:
    head = [("A", _marked(result, "a")), ("B", _marked(result, "b"))]
    head += [(label, escape(value)) for label, value in facts(result)]
    tables = ["".join(_row("td", f"<b>{label}</b>", value) for label, value in head)]
    if result.alignments:
        rows = [_row("th", "", "A", "B", "relation", "strength")]
        rows += [_link_row(number, link) for number, link in enumerate(result.alignments, 1)]
        tables.append("".join(rows))
    # The classes keep MathJax from reading a user's dollar signs as formulas.
    body = "".join(f'<table style="margin:0 0 .8em 0">{rows}</table>' for rows in tables)
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def _row(tag: str, *cells: str) -> str:
    style = "text-align:left;padding:.25em .6em"
    return "<tr>" + "".join(f'<{tag} style="{style}">{cell}</{tag}>' for cell in cells) + "</tr>"


def _link_row(number: int, link: Alignment) -> str:
    return _row(
        "td",
        str(number),
        _mark(link.a, link) if link.a else "",
        _mark(link.b, link) if link.b else "",
        f"{link.relation}: {look(link).words}",
        "" if link.relation == "NOALI" else f"{link.strength:.1f}",
    )


def _mark(text: str, link: Alignment) -> str:
    shown = look(link)
    style = f"background:{shown.page}33;border-bottom:2px solid {shown.page};padding:0 .15em"
    return f'<span title="{shown.words}" style="{style}">{escape(text)}</span>'


def _marked(result: Result, side: Literal["a", "b"]) -> str:
    """The text with each phrase marked, and numbered as its link is."""
    text, links = getattr(result, side) or "", result.alignments
    if not links:
        return escape(text[:UNSCORED_CHARACTERS])
    return "".join(
        escape(piece) if index is None else f"{_mark(piece, links[index])}<sub>{index + 1}</sub>"
        for piece, index in segments(text, links, side)
    )
