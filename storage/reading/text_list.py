"""A table read as one list of items."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import TypeVar

import pyarrow as pa

from pairlens.errors import InputError
from pairlens.options import Pairing, listed
from pairlens.storage.cells import as_text
from pairlens.storage.locations import Location
from pairlens.storage.reading.columns import choose_text, named_field, resolve
from pairlens.storage.reading.fields import Field, column_field, decoded
from pairlens.storage.reading.formats import open_table
from pairlens.storage.reading.input_file import read_options
from pairlens.storage.reading.layout import ReadOptions
from pairlens.storage.reading.table import Fit, Table

T = TypeVar("T")


@dataclass(frozen=True)
class TextList:
    """`texts` has None for a row that is malformed. `ids` and `bodies` are None unless asked for.

    `rows` are the user's own columns.
    """

    name: str
    column: str
    texts: list[str | None]
    ids: list[str | None] | None = None
    bodies: list[str] | None = None
    notes: tuple[str, ...] = ()
    rows: pa.Table = None

    def body(self, row: int) -> str:
        return self.bodies[row] if self.bodies else ""


def list_of(
    table: Table, options: ReadOptions, also: Sequence[str], side: str = "a", usual: str = ""
) -> TextList:
    """`options.a` names the column, as the user did for this side. Else it may be the `usual` one.

    Side B may lack `also`.
    """
    if not table.columns:
        raise InputError(f"{table.name} is empty. A column of texts is needed.")
    id_ = resolve(table, options.id, "--id" if side == "a" else "--id-b")
    more: list[Field] = []
    for name in also:
        with suppress(InputError) if side == "b" else nullcontext():
            more.append(named_field(table, name, "--also"))
    text = resolve(table, options.a, f"--{side}")
    if not text and usual in table.columns:
        text = resolve(table, usual, f"--{side}")
    taken = {field.index for field in (id_, *more) if field}
    text = text or column_field(table, choose_text(table, taken, f"--{side}"))
    texts: list[str | None] = []
    ids: list[str | None] = []
    bodies, rows = [], []
    for block in table.blocks():
        for value, fit, *others in zip(
            text.values(block), block.fits, *(field.values(block) for field in more), strict=True
        ):
            if not options.raw_text:
                value, others = decoded(value), decoded(others)
            whole = fit is not Fit.BROKEN and not isinstance(value, list | dict)
            texts.append(as_text(value) or "" if whole else None)
            parts = (p for own in others for p in (own if isinstance(own, list) else [own]))
            bodies.append("\n".join(filter(None, map(as_text, parts))))
        ids += map(as_text, id_.values(block)) if id_ else ()
        rows.append(block.to_arrow())
    found = texts, ids if id_ else None, bodies if also else None, table.notes
    return TextList(
        PurePath(table.name).name,
        text.name,
        *found,
        pa.concat_tables(rows or [table.schema.empty_table()]),
    )


def read_list(
    path: str | Location,
    options: ReadOptions,
    also: Sequence[str] = (),
    side: str = "a",
    usual: str = "",
) -> TextList:
    table = open_table(path, options)
    if table.headers[1:] == ["overflow"] and options.delimiter is None:
        table = open_table(path, replace(options, delimiter="none"))  # Its commas are text.
    return list_of(table, options, also, side, usual)


def lists_of(
    inputs: Sequence[T],
    options: Pairing,
    read: Callable[[T, ReadOptions, Sequence[str], str, str], TextList],
) -> list[TextList]:
    """One list, or two. `read` is `list_of` for tables, or `read_list` for files."""
    if len(inputs) == 1 and (options.b is not None or options.id_b is not None):
        raise InputError("--b and --id-b are columns of a second list. For one, give --a and --id.")
    reading, also = read_options(options), listed(options.also)
    lists = [read(inputs[0], replace(reading, b=None), also, "a", "")]
    if len(inputs) > 1:
        id_ = reading.id if options.id_b is None else str(options.id_b)
        second = replace(reading, a=reading.b, b=None, id=id_)
        lists.append(read(inputs[1], second, also, "b", lists[0].column))
    return lists


def read_lists(paths: Sequence[str], options: Pairing) -> list[TextList]:
    return lists_of(paths, options, read_list)
