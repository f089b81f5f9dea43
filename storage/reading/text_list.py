"""A file read as one list of texts."""

from __future__ import annotations

from dataclasses import dataclass, replace

from pairlens.errors import InputError
from pairlens.storage.cells import as_text
from pairlens.storage.locations import Location, locate
from pairlens.storage.reading.columns import choose_text, resolve
from pairlens.storage.reading.fields import column_field
from pairlens.storage.reading.formats import open_table
from pairlens.storage.reading.layout import ReadOptions
from pairlens.storage.reading.table import Fit


@dataclass(frozen=True)
class TextList:
    """`texts` has None for a row that is malformed. `ids` is None unless an id was asked for."""

    path: Location
    column: str
    texts: list[str | None]
    ids: list[str | None] | None
    notes: tuple[str, ...]


def read_list(path: str | Location, options: ReadOptions, option: str) -> TextList:
    """`options.a` names the column, as the user did with `option`."""
    table = open_table(path, options)
    if table.headers[1:] == ["overflow"] and options.delimiter is None:
        table = open_table(path, replace(options, delimiter="none"))  # Its commas are text.
    if not table.columns:
        raise InputError(f"{table.name} is empty. A column of texts is needed.")
    id_, text = resolve(table, options.id, "--id"), resolve(table, options.a, option)
    text = text or column_field(table, choose_text(table, id_.index if id_ else None, option))
    texts: list[str | None] = []
    ids: list[str | None] = []
    for block in table.blocks():
        for value, fit in zip(text.values(block), block.fits, strict=True):
            whole = fit is not Fit.BROKEN and not isinstance(value, list | dict)
            texts.append(as_text(value) or "" if whole else None)
        ids += map(as_text, id_.values(block)) if id_ else ()
    return TextList(locate(path), text.name, texts, None if id_ is None else ids, table.notes)


def read_lists(paths: list[str], options: ReadOptions) -> list[TextList]:
    """One list, or two. The second has its texts in `options.b`."""
    if len(paths) == 1 and options.b is not None:
        raise InputError("--b is the column of a second file. For one list, give only --a.")
    asked = (options.a, "--a"), (options.b, "--b")
    return [
        read_list(path, replace(options, a=column, b=None), option)
        for path, (column, option) in zip(paths, asked, strict=False)
    ]
