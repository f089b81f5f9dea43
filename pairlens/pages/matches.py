"""The page of matched lists: groups, the pairs outside them, and what was left out."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from pairlens.duplicates.candidates import Pair
from pairlens.jobs.dedupe import Duplicates
from pairlens.jobs.match import Matches
from pairlens.pages import macros, render
from pairlens.pages.card import card, openable
from pairlens.pages.listing import MOST_PAIRS, entries, searched
from pairlens.records import FLAGS
from pairlens.similarity.alignment.explanation import unscored
from pairlens.storage.reading.text_list import TextList

_GROUP, _MAYBE, _PAIR = "groups", "maybe duplicates", "other pairs"
_NAMING = ("row_a", "row_b", "id_a", "id_b", "group_id")
_MOST_NAMED = 200


class _Item(NamedTuple):
    name: str
    text: str
    body: str


def _item(given: TextList, row: int, of_two: bool = False) -> _Item:
    name = f"row {row + 1:,}" + (f" of {given.name}" if of_two else "")
    if given.ids and given.ids[row]:
        name += f", {given.ids[row]}"
    return _Item(name, given.texts[row] or "", given.body(row))


def _groups(found: Duplicates) -> Iterator[dict[str, Any]]:
    """The largest first. Each repeat is shown with its score against the kept row."""
    ours, theirs = found.lists.given[0], found.lists.given[-1]
    numbered = sorted(enumerate(found.groups().items(), 1), key=lambda group: -len(group[1][1]))
    for number, (kept, rows) in numbered:
        items = [_item(theirs, kept, not found.is_within), *(_item(ours, row) for row in rows)]
        pairs = [found.repeats[row].pair for row in rows]
        reasons = [(found.scores[pair].duplicate, found.reason(pair)) for pair in pairs]
        shown = [(item.name, openable(item.text), openable(item.body, 120)) for item in items]
        first = "kept" if found.is_within else "original"
        yield {
            "score": min(score for score, _ in reasons),
            "tags": [_GROUP],
            "text": searched(part for item in items for part in item),
            "card": macros("group.html").group(number, first, shown, reasons),
        }


def _pairs(matches: Matches, pairs: list[Pair]) -> Iterator[dict[str, Any]]:
    lists, found = matches.lists, matches.duplicates
    maybes = {link.pair for link in found.maybes.values()} if found else set()
    for pair, row in zip(pairs, matches.table(pairs).to_pylist(), strict=True):
        row["columns"] = {name: row[name] for name in _NAMING if name in row}
        row["bodies"] = [openable(lists.given[-n].body(at), 300) for n, at in enumerate(pair)]
        searchable = (lists.given[-n].body(at) for n, at in enumerate(pair))
        row["feedback"] = row["confidence"] = None  # These are for pupils' answers.
        row["apart"] = found.reason(pair) if found else None
        score = matches.scores[pair].listed_by
        yield {
            "score": score,
            "tags": [_MAYBE if pair in maybes else _PAIR, *row["flags"]],
            "text": searched([row["a"], row["b"], *searchable, *row["columns"].values()]),
            "card": card(row, headline=(score, _score_name(matches))),
        }


def _score_name(matches: Matches) -> str:
    """Of the score that `--min-similarity` reads."""
    return "duplicate score" if matches.lists.has_bodies else "similarity"


def matches_page(matches: Matches) -> str:
    lists, found = matches.lists, matches.duplicates
    further = matches.listed
    if found:
        ids, links = found.group_ids(), {link.pair for link in found.repeats.values()}
        maybes = {link.pair for link in found.maybes.values()}
        inside = {(a, b) for a, b in further if a in ids and ids[a] == ids.get(b)}
        grouped = inside if found.is_within else links
        further = sorted({*further, *maybes} - grouped, key=lambda p: (p not in maybes, p))
    left_out = [
        (given.name, unscored(status), len(rows), [_item(given, n) for n in rows[:_MOST_NAMED]])
        for given, items in zip(lists.given, lists.items, strict=True)
        for status, rows in items.left_out.items()
    ]
    summary: dict[str, Any] = matches.summary() | {"model": matches.scores.runner.model.name}
    cards = chain(_groups(found) if found else (), _pairs(matches, further[:MOST_PAIRS]))
    return render(
        "matches.html",
        title=" and ".join(given.name for given in lists.given),
        roles="; ".join(f"{given.column!r} of {given.name}" for given in lists.given),
        summary=summary,
        further=len(further),
        least=f"{_score_name(matches)} of {matches.least:g} or more",
        left_out=left_out,
        tags=(_GROUP, _MAYBE, _PAIR, *FLAGS) if found else FLAGS,
        total=summary.get("groups", 0) + len(further),
        entries=entries(cards),
    )
