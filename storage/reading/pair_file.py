"""A table with its two text columns chosen."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from pairlens.errors import InputError
from pairlens.storage.cells import as_text
from pairlens.storage.reading.columns import choose_texts, label_candidates, resolve, sample_columns
from pairlens.storage.reading.formats import open_table
from pairlens.storage.reading.layout import Layout, ReadOptions
from pairlens.storage.reading.numbers import looks_numeric
from pairlens.storage.reading.table import Block, Fit, Table

References = str | list[str | None] | None
Usual = Mapping[str, str] | None
_ROLES = ("a", "b", "id", "label")


@dataclass(frozen=True)
class Batch:
    """Some rows: the user's columns unchanged, and beside them the texts to compare."""

    input: pa.Table
    a: list[str | None]
    b: list[References]
    ids: list[str | None]
    malformed: list[bool]


@dataclass(frozen=True)
class PairFile:
    table: Table
    layout: Layout

    @property
    def schema(self) -> pa.Schema:
        return self.table.schema

    def batches(self) -> Iterator[Batch]:
        for block in self.table.blocks():
            a, b, malformed = self.texts(block)
            ids = [as_text(value) for value in self._values(block, self.layout.id)]
            yield Batch(block.to_arrow(), a, b, ids, malformed)

    def labels(self) -> Iterator[Any]:
        """Each row's label, as the file has it."""
        return self.column(self.layout.require_label(), "--label")

    def column(self, name: str, option: str) -> Iterator[Any]:
        """The values of the column that `option` named."""
        index = resolve(self.table, name, option) or 0
        return (value for block in self.table.blocks() for value in block.values(index))

    def headers(self) -> dict[str, str]:
        """The headers of A, B and the label, where the file has any."""
        named = {role: getattr(self.layout, role) for role in ("a", "b", "label")}
        headed = dict(zip(self.table.columns, self.table.headers, strict=True))
        return {role: name for role, name in named.items() if headed.get(name)}

    def texts(self, block: Block) -> tuple[list[str | None], list[References], list[bool]]:
        """A, B and whether each row is malformed."""
        a, b = self._values(block, self.layout.a), self._values(block, self.layout.b)
        malformed = list(map(_is_malformed, a, b, block.fits))
        return list(map(as_text, a)), list(map(self._references, b)), malformed

    def _values(self, block: Block, name: str | None) -> list[Any]:
        if name is None:
            return [None] * len(block.fits)
        return block.values(self.layout.columns.index(name))

    def _references(self, value: Any) -> References:
        if isinstance(value, list):
            return list(map(as_text, value))
        text = as_text(value)
        return [text] if text is not None and self.layout.has_references else text


def _is_malformed(a: Any, b: Any, fit: Fit) -> bool:
    if fit is Fit.SHORT:
        # Leaving out the cells after the texts is harmless. A number in a text's place is a shift.
        return any(text is None or looks_numeric(text) for text in (a, b))
    parts = [a, *b] if isinstance(b, list) else [a, b]
    return fit is Fit.BROKEN or any(isinstance(part, list | dict) for part in parts)


def open_pairs(path: Path, options: ReadOptions, usual: Usual = None) -> PairFile:
    table = open_table(path, options)
    return _with_layout(table, _as_usual(table, options, usual))


def from_frame(frame: Any, options: ReadOptions, usual: Usual = None) -> PairFile:
    """The pairs of a polars, pandas or Arrow table."""
    from pairlens.storage.reading.arrow import open_frame

    table = open_frame(frame)
    return _with_layout(table, _as_usual(table, options, usual))


def _as_usual(table: Table, options: ReadOptions, usual: Usual) -> ReadOptions:
    """Where a role has no column yet, the one of its usual name takes it."""
    if not (usual and table.columns):
        return options
    taken = [resolve(table, getattr(options, role), f"--{role}") for role in _ROLES]
    free = {name.strip().casefold(): n for n, name in enumerate(table.columns) if n not in taken}
    found: dict[str, Any] = {
        role: table.columns[free[name.strip().casefold()]]
        for role, name in usual.items()
        if name.strip().casefold() in free and getattr(options, role) is None
    }
    return replace(options, **found)


def _with_layout(table: Table, options: ReadOptions) -> PairFile:
    columns = table.columns
    if not columns:
        raise InputError(f"{table.name} is empty. Two text columns are needed.")
    a, b = resolve(table, options.a, "--a"), resolve(table, options.b, "--b")
    id_, label = resolve(table, options.id, "--id"), resolve(table, options.label, "--label")
    if a is not None and a == b:
        raise InputError(f"--a and --b both name {columns[a]!r}. Name two different columns.")
    sampled = [column for column in sample_columns(table) if column.index not in (id_, label)]
    a, b = choose_texts(table, sampled, a, b)
    if _is_list(table.schema.types[a]):
        raise InputError(
            f"Column {columns[a]!r} of {table.name} holds lists, and only B may hold several "
            "references. Give it as --b."
        )
    others = [column for column in sampled if column.index not in (a, b)]
    candidates = label_candidates(table, others) if label is None else [columns[label]]
    layout = Layout(
        name=table.name,
        columns=columns,
        a=columns[a],
        b=columns[b],
        id=None if id_ is None else columns[id_],
        label=candidates[0] if len(candidates) == 1 else None,
        label_candidates=candidates,
        encoding=table.encoding,
        delimiter=table.delimiter,
        has_references=_holds_lists(table, b),
        notes=table.notes,
    )
    return PairFile(table, layout)


def _is_list(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def _holds_lists(table: Table, index: int) -> bool:
    kind = table.schema.types[index]
    if not isinstance(kind, pa.JsonType):
        return _is_list(kind)
    return any(isinstance(v, list) for block in table.blocks() for v in block.values(index))
