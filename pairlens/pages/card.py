"""One pair: its texts with linked phrases, and what raised and lowered its score."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal

import regex

from pairlens.pages import RIGHT_TO_LEFT, macros
from pairlens.records import Alignment
from pairlens.report.relations import Look, look, segments, whole_end
from pairlens.text.graphemes import head
from pairlens.text.screening import MAX_SOURCE_CHARACTERS

# A row holds `a`, `b` and the result columns, and perhaps `row_no`, `reasons`, `columns` and
# `question`.
Row = Mapping[str, Any]

# A longer text opens at a click, and is cut only if it is too long to be checked.
_MOST_CHARACTERS, MOST_OPENED = 200, MAX_SOURCE_CHARACTERS
_FACTS = (
    "label",
    "probability",
    "confidence",
    "reference_index",
    "nearest_answer",
    "nearest_label",
)
_LEAST_REASON = 0.02
# What right-to-left text keeps in one piece, such as "10:30" or "5%".
_NUMBER = regex.compile(r"\p{bc=ET}*\d+(?:[\p{bc=CS}\p{bc=ES}\u066b\u066c]\d+)*\p{bc=ET}*")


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
        openable(row.get("question")),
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


def with_question(row: Row, column: str | None) -> Row:
    """The row with this one of the user's columns as its `question`."""
    columns = dict(row["columns"])
    return {**row, "question": as_shown(columns.pop(column, None)), "columns": columns}


def openable(text: str | None, limit: int = _MOST_CHARACTERS) -> str:
    text = text or ""
    limit = whole_end(text, limit) if len(text) > limit else limit
    end = len(head(text, MOST_OPENED))
    html: str = macros("card.html").openable(text[:limit], text[limit:end], len(text) - end)
    return html


def shortened(value: object, limit: int = _MOST_CHARACTERS) -> str:
    text = "" if value is None else str(value)
    return f"{head(text, limit)}… ({len(text):,} characters)" if len(text) > limit else text


@lru_cache(maxsize=4096)
def _mark(relation: str, shown: Look, strength: float, number: int | None) -> tuple[str, str]:
    """A phrase's opening tag and its subscript. They repeat, so each is rendered once."""
    card_macros = macros("card.html")
    start = card_macros.mark(relation, shown, strength, number)
    return str(start), str(card_macros.subscript(shown, number))


def _marked(
    text: str | None, links: Sequence[Alignment], side: Literal["a", "b"]
) -> Iterator[tuple[str, str, str]]:
    """A text's segments, each between its tags. Links with two phrases are numbered from 1.

    A subscript inside "10:30" would turn it into "30:10" in Arabic, so it waits for the end.
    """
    if not (links and text):
        yield openable(text), "", ""
        return
    numbers = {at: n for n, at in enumerate((at for at, x in enumerate(links) if x.a and x.b), 1)}
    unbroken = _NUMBER.finditer(text) if RIGHT_TO_LEFT.search(text) else ()
    ends = {at: found.end() for found in unbroken for at in range(found.start() + 1, found.end())}
    done, waiting = 0, ""
    for segment, at in segments(text, links, side):
        start = subscript = ""
        if at is not None:
            link = links[at]
            start, subscript = _mark(link.relation, look(link), link.strength, numbers.get(at))
        rest = ends.get(done, done) - done  # Of a number that began in an earlier segment.
        done += len(segment)
        if waiting and rest < len(segment):
            yield start, segment[:rest], waiting
            start, segment, waiting = "", segment[rest:], ""
        waiting += subscript
        end = ""
        if done not in ends:
            end, waiting = waiting, ""
        yield start, segment, end if at is None else f"{end}</mark>"


def _reasons(row: Row) -> tuple[str, float, list[tuple[str, float]], float]:
    """The baseline's name and score, the sizeable contributions to the score, and the rest."""
    (start, base), *others = row["reasons"].items()
    shown = sorted((r for r in others if abs(r[1]) >= _LEAST_REASON), key=lambda r: -r[1])
    # The rest is that of the rounded amounts, so that the table adds up as it is read.
    rest = round(row["similarity"], 2) - round(base, 2) - sum(round(by, 2) for _, by in shown)
    return start, base, shown, round(rest, 2)
