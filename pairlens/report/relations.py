"""How each relation is shown. A sign and words go with each colour, so colour is optional."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from pairlens.records import Alignment


class Look(NamedTuple):
    sign: str
    words: str
    terminal: str


LOOKS = {
    "EQUI": Look("=", "same", "green"),
    "OPPO": Look("!", "opposite", "bold red"),
    "SPE1": Look(">", "A is more specific", "cyan"),
    "SPE2": Look("<", "B is more specific", "cyan"),
    "SIMI": Look("~", "similar", "yellow"),
    "REL": Look(":", "related", "magenta"),
}


def look(link: Alignment) -> Look:
    if link.relation != "NOALI":
        return LOOKS[link.relation]
    return Look("", f"only in {'A' if link.a_spans else 'B'}", "underline")


def segments(
    text: str, links: Sequence[Alignment], side: Literal["a", "b"]
) -> Iterator[tuple[str, int | None]]:
    """The whole text in order, each segment with the index of the link that it belongs to."""
    spans = sorted(
        (start, end, index)
        for index, link in enumerate(links)
        for start, end in (link.a_spans if side == "a" else link.b_spans)
    )
    position = 0
    for start, end, index in spans:
        if start >= position:
            yield text[position:start], None
            yield text[start:end], index
            position = end
    yield text[position:], None
