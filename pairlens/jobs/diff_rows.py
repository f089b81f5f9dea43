"""Which row of one result file is which row of another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from pairlens.errors import InputError
from pairlens.jobs.result_file import ResultFile
from pairlens.storage.reading.layout import listed
from pairlens.storage.reading.names import is_id

Pairing = tuple[list[int], list[int]]
_REMEDY = "Give --id a column that has the same unique value for a row in both files."


class _Key:
    """The values of some columns in two files of one length, and how far they agree."""

    def __init__(self, old: ResultFile, new: ResultFile, columns: Sequence[str]) -> None:
        self.name = listed(columns)
        self.old, self.new = _values(old, columns), _values(new, columns)
        rows = len(self.new)
        in_place = sum(x == y for x, y in zip(self.old, self.new, strict=True))
        in_both = (Counter(self.old) & Counter(self.new)).total()
        self.unique = len({*self.old}) == len({*self.new}) == rows
        self.constant = len({*self.old, *self.new}) == 1 < rows
        self.moved = in_both > in_place
        self.same_values = in_both == rows
        # Some texts may have been edited between the two runs, but not most.
        self.related = 2 * in_both >= rows
        self.in_order = self.related and not self.moved


def _values(file: ResultFile, columns: Sequence[str]) -> list[tuple[str, ...]]:
    cells = ([" ".join(cell.split()) for cell in file.column(name)] for name in columns)
    return list(zip(*cells, strict=True))


def _joined(old: Mapping[Any, int], new: Mapping[Any, int]) -> Pairing:
    shared = [key for key in new if key in old]
    return [old[key] for key in shared], [new[key] for key in shared]


def _texts(old: ResultFile, new: ResultFile, ids_agree: bool) -> _Key | None:
    """The texts that a new version of a system leaves alone. Its sources may well change."""

    def shared(*roles: str) -> list[str]:
        return [n for role in roles for n in new.columns_for(role) if n in old.columns_for(role)]

    def keys(*choices: list[str]) -> list[_Key]:
        found = (_Key(old, new, columns) for columns in choices if columns)
        return [key for key in found if not key.constant]

    if tasks := keys(shared("question"), shared("question", "reference", "points")):
        return next((key for key in tasks if key.unique), tasks[-1])
    phrases = [[c.name] for c in new.inputs if c.holds_phrases and c.name in old.table.columns]
    if kept := [key for key in keys(*phrases) if key.unique and key.same_values]:
        return kept[0]
    return None if ids_agree else next(iter(keys(shared("source"))), None)


def paired_rows(old: ResultFile, new: ResultFile, id_: str | None) -> Pairing:
    """The rows (from 0) that both files have. By order, unless their ids or texts deny that."""
    if id_:
        return _joined(old.rows_by(id_), new.rows_by(id_))
    if len(old.values) != len(new.values):
        raise InputError(
            f"{old.table.name} has {len(old.values):,} rows and {new.table.name} has "
            f"{len(new.values):,}. Pair them by a column, with --id."
        )
    by_order = list(range(len(old.values))), list(range(len(new.values)))
    ids = [_Key(old, new, [n]) for n in new.table.columns if is_id(n) and n in old.table.columns]
    ids_agree = any(key.unique and key.in_order for key in ids)
    texts = _texts(old, new, ids_agree)
    if texts and texts.unique and texts.related:
        if texts.in_order:
            return by_order
        before, after = ({v: at for at, v in enumerate(own)} for own in (texts.old, texts.new))
        return _joined(before, after)
    for key in ids:
        if key.unique and key.moved:
            raise InputError(f"The two files have their rows in other orders. Add --id {key.name}.")
    if texts:
        doubts = [] if texts.in_order else [texts]
    else:
        doubts = [] if ids_agree else [k for k in ids if k.moved or (k.unique and not k.related)]
    if doubts:
        raise InputError(
            f"The two files differ in {doubts[0].name}, so their rows seem to be unrelated or in "
            f"other orders. {_REMEDY}"
        )
    return by_order
