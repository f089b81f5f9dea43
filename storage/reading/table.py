"""A table of any format: named columns, and rows streamed in blocks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

import pyarrow as pa

from pairlens.checking.conversation import Conversation
from pairlens.storage.cells import as_json, python_values, well_formed

BLOCK_ROWS = 1000
BLOCK_CHARACTERS = 2_000_000


class Fit(Enum):
    """How a row fits the table's columns."""

    WHOLE = "whole"
    SHORT = "short"  # Its last cells are missing, and are None.
    BROKEN = "broken"


Row = tuple[Sequence[Any], Fit]


@dataclass(frozen=True)
class Block:
    """A batch of rows, by column. Python values become Arrow only on demand: it imports pandas.

    `conversations` keeps those of a column and path, since several fields are taken from them.
    """

    schema: pa.Schema
    columns: Sequence[Sequence[Any] | pa.Array]
    fits: list[Fit]
    conversations: dict[tuple[int, str], list[Conversation]] = field(default_factory=dict)

    def values(self, index: int) -> list[Any]:
        column = self.columns[index]
        return python_values(column) if isinstance(column, pa.Array) else list(column)

    def to_arrow(self) -> pa.Table:
        arrays = map(_to_arrow, self.columns, self.schema.types)
        return pa.Table.from_arrays(list(arrays), schema=self.schema)


def _to_arrow(column: Sequence[Any] | pa.Array, kind: pa.DataType) -> pa.Array:
    if isinstance(column, pa.Array):
        return column
    if isinstance(kind, pa.JsonType):
        texts = [None if value is None else as_json(value) for value in column]
        return pa.ExtensionArray.from_storage(kind, pa.array(texts, pa.string()))
    return pa.array(column, kind)


@dataclass(frozen=True)
class Table:
    """`blocks()` starts again from the first row at each call.

    `headers` are the names as the file spells them, blank where it has none; `schema` has them
    made unique. `notes` say what was assumed or skipped.
    """

    name: str
    headers: list[str]
    schema: pa.Schema
    blocks: Callable[[], Iterator[Block]]
    encoding: str | None = None
    delimiter: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def columns(self) -> list[str]:
        return list(self.schema.names)


def unique_names(headers: Sequence[str]) -> list[str]:
    """A name for each column: `column_3` for a blank header, `text_2` for a second `text`."""
    names: dict[str, None] = {}
    original = set(headers)
    for number, header in enumerate(headers, 1):
        name = stem = well_formed(header) or f"column_{number}"
        copy = 1
        while name in names or (name != header and name in original):
            copy += 1
            name = f"{stem}_{copy}"
        names[name] = None
    return list(names)


def in_blocks(rows: Iterable[Row], schema: pa.Schema) -> Iterator[Block]:
    """Group rows into blocks, each limited in rows and in characters."""
    pending: list[Sequence[Any]] = []
    fits: list[Fit] = []
    characters = 0
    for cells, fit in rows:
        pending.append(cells)
        fits.append(fit)
        characters += sum(len(cell) for cell in cells if isinstance(cell, str))
        if len(pending) == BLOCK_ROWS or characters > BLOCK_CHARACTERS:
            yield Block(schema, list(zip(*pending, strict=True)), fits)
            pending, fits, characters = [], [], 0
    if pending:
        yield Block(schema, list(zip(*pending, strict=True)), fits)
