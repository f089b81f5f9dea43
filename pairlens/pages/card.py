"""One pair: its texts with linked phrases, and what raised and lowered its score."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from html import escape
from pathlib import Path
from typing import Any, Literal

from pairlens.pages.relations import LOOKS, look, segments
from pairlens.records import Alignment

# A row holds `a`, `b` and the result columns, and perhaps `row_no`, `reasons` and `columns`.
Row = Mapping[str, Any]

_UNSCORED_CHARACTERS = 200
_LEAST_REASON = 0.02


@cache
def asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def brief(value: object, limit: int = _UNSCORED_CHARACTERS) -> str:
    text = "" if value is None else str(value)
    return escape(text if len(text) <= limit else f"{text[:limit]}… ({len(text):,} characters)")


def legend() -> str:
    marks = [f'<mark class="{r}">{own.words} {escape(own.sign)}</mark>' for r, own in LOOKS.items()]
    marks.append('<mark class="NOALI">on one side only</mark>')
    return f'<p class="legend">Phrases with one number are linked: {" ".join(marks)}</p>'


def in_notebook(row: Row) -> str:
    # The classes keep MathJax from reading a user's dollar signs as formulas.
    body = card(row, opened=True) + legend() * bool(row["alignments"])
    style = f"<style>{asset('card.css')}</style>"
    return f'<div class="pairlens tex2jax_ignore mathjax_ignore">{style}{body}</div>'


def card(row: Row, opened: bool = False) -> str:
    links = [Alignment.from_row(link) for link in row["alignments"] or ()]
    ok = row["status"] == "ok"
    tags = "".join(
        f'<b class="flag">{tag}</b>'
        for tag in (row["flags"] if ok else [row["status"].replace("_", " ")])
    )
    score = f"{row['similarity']:.2f}" if ok else "–"
    place = f"<small>row {row['row_no']:,}</small>" if "row_no" in row else "<small>of 5</small>"
    label = row.get("predicted_label")
    label = "" if label is None else f'<b class="label"><small>predicted</small> {brief(label)}</b>'
    own = {name: row.get(name) for name in ("label", "probability")}
    own |= {"reference_index": row.get("reference_index"), **row.get("columns", {})}
    facts = (f"<i>{brief(k)}</i> {brief(v)}" for k, v in own.items() if v not in (None, ""))
    return (
        f'<article><header><strong>{score}</strong>{place}{tags}{label}</header><div class="texts">'
        f"{_text(row['a'], links, 'a')}{_text(row['b'], links, 'b')}"
        f'<p class="why">{escape(row["explanation"] or "")}</p>'
        f'<p class="facts">{" · ".join(facts)}</p>'
        f"{_details(row, opened) if ok else ''}</div></article>"
    )


def _text(text: str | None, links: Sequence[Alignment], side: Literal["a", "b"]) -> str:
    numbers = {at: n for n, at in enumerate((at for at, x in enumerate(links) if x.a and x.b), 1)}
    pieces = [
        escape(piece) if at is None else _mark(piece, links[at], numbers.get(at))
        for piece, at in segments(text or "", links, side)
    ]
    shown = "".join(pieces) if links else brief(text)
    return f'<p class="text"><i>{side.upper()}</i><bdi>{shown}</bdi></p>'


def _mark(piece: str, link: Alignment, number: int | None) -> str:
    shown = look(link)
    if number is None:
        return f'<mark class="NOALI" title="{shown.words}">{escape(piece)}</mark>'
    title = f"{shown.words}, {link.strength:g} of 5"
    return (
        f'<mark class="{link.relation}" data-link="{number}" title="{title}">{escape(piece)}'
        f"<sub>{number}{escape(shown.sign)}</sub></mark>"
    )


def _details(row: Row, opened: bool) -> str:
    covered = f"B says {row['coverage_a']:.0%} of A, and A says {row['coverage_b']:.0%} of B."
    if not row.get("reasons"):
        return f'<p class="facts">{covered}</p>'
    (start, base), *others = row["reasons"].items()
    shown = sorted((r for r in others if abs(r[1]) >= _LEAST_REASON), key=lambda r: -r[1])
    lines = [f"<tr><td>{start}<td>{base:.2f}<td>"]
    for name, amount in shown:
        bar = f'<u class="{"up" if amount > 0 else "down"}" style="--by:{abs(amount):.2f}"></u>'
        lines.append(f"<tr><td>{name}<td>{amount:+.2f}<td>{bar}")
    if rest := round(row["similarity"] - base - sum(amount for _, amount in shown), 2):
        lines.append(f"<tr><td>All else<td>{rest:+.2f}<td>")
    lines.append(f"<tr><th>Similarity<th>{row['similarity']:.2f}<td>")
    return (
        f"<details{' open' * opened}><summary>What raised and lowered the score</summary>"
        f'<table class="reasons">{"".join(lines)}</table><p class="facts">{covered}</p></details>'
    )
