"""What a document is made of: statements, each with its place and its context."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple


class Layout(StrEnum):
    SENTENCE = "sentence"
    HEADING = "heading"  # Also a line or a list item that introduces what follows it.
    ROW = "row"  # Of a table, with each cell after its header.
    FIELD = "field"  # Of a JSON object, with its key.
    CODE = "code"  # A fenced block. A long one is followed by statements for its later parts.


class Statement(NamedTuple):
    """A span of the given text, and its `words` without markup.

    `context` is what it stands under, outermost first: headings, parent items, a speaker, or a
    record's name and keys. A row or a field has `cells`: each key with its value, as in `words`.
    """

    start: int
    end: int
    words: str
    context: tuple[str, ...] = ()
    layout: Layout = Layout.SENTENCE
    cells: tuple[tuple[str, str], ...] = ()
