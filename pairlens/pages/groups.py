"""The page of a matched list: its groups, the pairs outside them, and the rows left out."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from pairlens.alignment.explanation import unscored
from pairlens.pages import macros, render
from pairlens.pages.card import Row, card, openable
from pairlens.pages.listing import entries, searched
from pairlens.records import FLAGS

_GROUP, _PAIR = "groups", "pairs outside groups"


class Item(NamedTuple):
    name: str
    text: str
    body: str


class Group(NamedTuple):
    """`pairs` has, for each of the `others`, the scored pair that shows what differs."""

    number: int
    kept: Item
    others: Sequence[Item]
    pairs: Sequence[Row]


def _of_group(group: Group) -> dict[str, Any]:
    items = [group.kept, *group.others]
    shown = [(item.name, openable(item.text), openable(item.body, 120)) for item in items]
    return {
        "score": min((pair["duplicate_score"] for pair in group.pairs), default=None),
        "tags": [_GROUP],
        "text": searched(part for item in items for part in item),
        "card": macros("group.html").group(group.number, shown, group.pairs),
    }


def _of_pair(row: Row) -> dict[str, Any]:
    text = searched([row["a"], row["b"], *row["columns"].values()])
    tags = [_PAIR, *row["flags"]]
    shown = card({**row, "predicted_label": row["duplicate_score"]}, scale="of 5")
    return {"score": row["duplicate_score"], "tags": tags, "text": text, "card": shown}


def matches_page(
    title: str,
    roles: str,
    summary: Mapping[str, Any],
    groups: Iterable[Group],
    pairs: Iterable[Row],
    left_out: Sequence[tuple[str, str, int, Sequence[Item]]],
) -> str:
    """`left_out` has a list's name, a status, the number of such rows, and the first of them."""
    return render(
        "matches.html",
        title=title,
        roles=roles,
        summary=summary,
        left_out=[(name, unscored(status), n, items) for name, status, n, items in left_out],
        tags=(_GROUP, _PAIR, *FLAGS) if "groups" in summary else FLAGS,
        total=summary.get("groups", 0) + summary["further"],
        entries=entries(chain(map(_of_group, groups), map(_of_pair, pairs))),
    )
