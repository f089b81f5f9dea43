"""One pair: its texts with linked phrases, and what raised and lowered its score."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal

from pairlens.pages import macros
from pairlens.records import Alignment
from pairlens.report.relations import Look, look, segments, whole_end

# A row holds `a`, `b` and the result columns, and perhaps `row_no`, `reasons` and `columns`.
Row = Mapping[str, Any]

# A longer text opens at a click, and is cut only where it would slow the page.
_MOST_CHARACTERS, MOST_OPENED = 200, 50_000
_FACTS = (
    "label",
    "probability",
    "confidence",
    "reference_index",
    "nearest_answer",
    "nearest_label",
)
_LEAST_REASON = 0.02


def in_notebook(row: Row) -> str:
    return str(macros("card.html").notebook(card(row, opened=True), bool(row["alignments"])))


def card(
    row: Row, opened: bool = False, scale: str = "", headline: tuple[float, str] | None = None
) -> str:
    """`scale` follows a predicted label, as in "of 10".

    `headline` is a score from 0 to 5 with its name, to stand first in place of the usual one.
    """
    links = [Alignment.from_row(link) for link in row["alignments"] or ()]
    label = row.get("predicted_label")
    html: str = macros("card.html").card(
        row,
        None if label is None else shortened(f"{label:.3g}" if isinstance(label, float) else label),
        scale,
        [("A", _marked(row["a"], links, "a")), ("B", _marked(row["b"], links, "b"))],
        facts(row, _FACTS),
        _reasons(row) if row["status"] == "ok" and row.get("reasons") else None,
        opened,
        headline,
    )
    return html


def as_shown(value: object) -> str:
    """A cell's value: text as it is, and anything else as JSON."""
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def facts(row: Row, results: Sequence[str]) -> list[tuple[str, str]]:
    """The names and HTML of these results, and of the user's own columns."""
    ours = {name: row[name] for name in results if row.get(name) is not None}
    theirs = row.get("columns", {}).items()
    named = [*ours.items(), *((f"{k} (input)" if k in ours else k, v) for k, v in theirs)]
    return [(shortened(k), openable(as_shown(v))) for k, v in named if as_shown(v)]


def openable(text: str | None, limit: int = _MOST_CHARACTERS) -> str:
    text = text or ""
    limit = whole_end(text, limit) if len(text) > limit else limit
    html: str = macros("card.html").openable(text[:limit], shortened(text[limit:], MOST_OPENED))
    return html


def shortened(value: object, limit: int = _MOST_CHARACTERS) -> str:
    text = "" if value is None else str(value)
    return f"{text[:limit]}… ({len(text):,} characters)" if len(text) > limit else text


@lru_cache(maxsize=4096)
def _mark(relation: str, shown: Look, strength: float, number: int | None) -> tuple[str, str]:
    """The tags around a phrase. They repeat from card to card, so each is rendered once."""
    card_macros = macros("card.html")
    return card_macros.mark(relation, shown, strength, number), card_macros.endmark(shown, number)


def _marked(
    text: str | None, links: Sequence[Alignment], side: Literal["a", "b"]
) -> Iterator[tuple[str, str, str]]:
    """A text's segments, each between its tags. Links with two phrases are numbered from 1."""
    if not links:
        yield openable(text), "", ""
        return
    numbers = {at: n for n, at in enumerate((at for at, x in enumerate(links) if x.a and x.b), 1)}
    for segment, at in segments(text or "", links, side):
        if at is not None:
            link = links[at]
            start, end = _mark(link.relation, look(link), link.strength, numbers.get(at))
            yield start, segment, end
        elif segment:
            yield "", segment, ""


def _reasons(row: Row) -> tuple[str, float, list[tuple[str, float]], float]:
    """The baseline's name and score, the sizeable contributions to the score, and the rest."""
    (start, base), *others = row["reasons"].items()
    shown = sorted((r for r in others if abs(r[1]) >= _LEAST_REASON), key=lambda r: -r[1])
    # The rest is that of the rounded amounts, so that the table adds up as it is read.
    rest = round(row["similarity"], 2) - round(base, 2) - sum(round(by, 2) for _, by in shown)
    return start, base, shown, round(rest, 2)
