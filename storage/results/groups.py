"""What the page of a matched list shows: groups, further pairs, and the rows that were left out."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any

from pairlens.pages.groups import Group, Item, matches_page
from pairlens.pages.listing import MOST_PAIRS
from pairlens.storage.reading.text_list import TextList
from pairlens.storage.results.matches import Matches

_NAMING = ("row_a", "row_b", "id_a", "id_b", "group_id")


def _item(given: TextList, row: int) -> Item:
    name = f"row {row + 1:,}" + (f", {given.ids[row]}" if given.ids and given.ids[row] else "")
    return Item(name, given.texts[row] or "", given.bodies[row] if given.bodies else "")


def _rows(matches: Matches, places: list[int]) -> list[dict[str, Any]]:
    rows = matches.table(places).to_pylist()
    for row in rows:
        row["columns"] = {name: row[name] for name in _NAMING if name in row}
        for side, given in zip("ab", (matches.lists[0], matches.lists[-1]), strict=True):
            row["columns"][f"also_{side}"] = given.bodies and given.bodies[row[f"row_{side}"] - 1]
    return list(rows)


def _groups(matches: Matches) -> Iterator[Group]:
    """Each repeat is shown against the kept row, or else against the row that brought it in."""
    chosen, given = matches.chosen, matches.lists[0]
    groups, members = chosen.groups or {}, matches.groups()
    shown_by: dict[int, int] = {}
    for at, (a, b) in enumerate(chosen.pairs):
        if a in groups and groups[a] == groups.get(b):
            shown_by.setdefault(a, at)
            if b not in shown_by or a == members[groups[a]][0]:
                shown_by[b] = at
    room = MOST_PAIRS
    for number, (kept, *others) in sorted(members.items(), key=lambda group: -len(group[1])):
        pairs = _rows(matches, [shown_by[row] for row in others[:room] if row in shown_by])
        room -= len(pairs)
        yield Group(number, _item(given, kept), [_item(given, row) for row in others], pairs)


def page_of(matches: Matches, model: str) -> str:
    lists, grouped = matches.lists, matches.chosen.group_ids() or {}
    further = [at for at in matches.chosen.kept if at not in grouped]
    left_out = [
        (given.name, status, len(rows), [_item(given, row) for row in islice(rows, 200)])
        for given, items in zip(lists, matches.items, strict=True)
        for status, rows in items.left_out.items()
    ]
    roles = "; ".join(f"{given.column!r} of {given.name}" for given in lists)
    title, summary = " and ".join(given.name for given in lists), matches.summary()
    summary |= {"model": model, "further": len(further)}
    pairs = _rows(matches, further[:MOST_PAIRS])
    return matches_page(title, roles, summary, _groups(matches), pairs, left_out)
