"""Matching lists: from their rows to scored pairs, to groups, and to the tables that users get.

The flow and the Python API both use this, each with its own way to encode and to score.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from pairlens.errors import InputError
from pairlens.matching.candidates import Pair, Search
from pairlens.matching.items import Encode, Items, prepare
from pairlens.matching.selection import (
    Scores,
    Selection,
    best_matches,
    duplicate_scores,
    duplicates,
)
from pairlens.matching.templates import find_templates, without_templates
from pairlens.models.folder import Model
from pairlens.ragged import Array
from pairlens.records import FLAGS
from pairlens.stages.recipes import result_schema
from pairlens.storage.reading.text_list import TextList
from pairlens.storage.results import public_columns
from pairlens.storage.writing import with_results

# Bodies of up to so many words are compared for flags.
_SHORT_BODY = 40
# Gives the result columns for a table with `a` and `b`, in parts.
Score = Callable[[pa.Table], list[pa.Table]]


@dataclass(frozen=True)
class Settings:
    """`top` and `least` are None for their defaults, which differ between one list and two."""

    top: int | None = None
    least: float | None = None
    duplicate: float = 4
    ignored: Sequence[str] = ()
    raw: bool = False

    def __post_init__(self) -> None:
        if unknown := set(self.ignored) - {*FLAGS, "all"}:
            raise InputError(
                f"There is no flag {min(unknown)!r}. Give --ignore-flags some of "
                f"{', '.join(FLAGS)}, or all."
            )
        if self.top is not None and self.top < 1:
            raise InputError("--top must be a whole number above 0.")
        if not 0 <= (self.least or 0) <= 5 or not 0 <= self.duplicate <= 5:
            raise InputError("--min-similarity and --duplicate-similarity must be from 0 to 5.")

    def limits(self, lists: int) -> tuple[int, float]:
        top, least = (3, min(3, self.duplicate)) if lists == 1 else (1, 0)
        return self.top or top, least if self.least is None else self.least


def templates_of(lists: Sequence[TextList]) -> set[str]:
    texts = [
        f"{text or ''}\n{body}"
        for given in lists
        for text, body in zip(given.texts, given.bodies or [""] * len(given.texts), strict=True)
    ]
    return find_templates(texts)


class Matches:
    """The scored pairs within one list, or of the first list's rows with the second's."""

    def __init__(
        self,
        lists: Sequence[TextList],
        items: Sequence[Items],
        search: Search,
        model: Model,
        score: Score,
        settings: Settings,
        templates: Collection[str] = (),
    ) -> None:
        self._templates = templates
        self.lists, self.items, self._search = lists, items, search
        self._model, self._score, self._settings = model, score, settings
        self._pairs: list[Pair] = []
        self._results: list[pa.Table] = []
        # By place in the pairs: the result of two short bodies, where that has a flag.
        self._of_bodies: dict[int, dict[str, Any]] = {}
        self.top, self.least = top, least = settings.limits(len(lists))
        self.chosen: Selection = (
            duplicates(self._scores, search, top, least, settings.duplicate)
            if len(lists) == 1
            else best_matches(self._scores, search.between(items[0], top, least), least, top)
        )
        self._group_copies()

    @classmethod
    def of(
        cls, lists: Sequence[TextList], model: Model, encode: Encode, score: Score, asked: Settings
    ) -> Matches:
        templates = set() if asked.raw else templates_of(lists)
        items = [prepare(given.texts, given.bodies, templates, encode) for given in lists]
        return cls(lists, items, Search(*items[::-1]), model, score, asked, templates)

    def _scores(self, more: list[Pair]) -> Scores:
        self._pairs += more
        self._results += self._score(self.pair_table(more, as_scored=True))
        results, ignored = self._all_results(), set(self._settings.ignored)
        similarity, bodies = results["similarity"].to_numpy(), self.lists[0].bodies is not None
        cosines = self._search.cosines(self.items[0], self._pairs)
        ignored = set(FLAGS) if "all" in ignored else ignored
        raised = results["flags"].to_pylist()
        # A flag has lowered the similarity. If it is ignored, the cosine stands in, or 5 if
        # nothing else differs.
        excused = np.array([bool(own) and ignored.issuperset(own) for own in raised], bool)
        similarity = np.where(excused, np.maximum(similarity, 5 * cosines[0]), similarity)
        for at in np.flatnonzero(excused).tolist():
            differing = sum(
                link["relation"] != "EQUI" for link in results["alignments"][at].as_py()
            )
            similarity[at] = 5 if differing <= len(raised[at]) else similarity[at]
        duplicate = duplicate_scores(similarity, *cosines, bodies)
        self._compare_bodies(duplicate, len(more))
        flagged = np.array([not ignored.issuperset(own) for own in self._flags(raised)], bool)
        same = None
        if "probability" in results.column_names and self._pairs:
            same = results["predicted_number"].to_numpy() == 1
        return Scores(duplicate if bodies else similarity, duplicate, flagged, same)

    def _compare_bodies(self, duplicate: Array, new: int) -> None:
        """Under one title, "order 12" and "order 98" are two items. Long bodies always differ."""
        bodies = self.lists[0].bodies
        if not bodies or len(self.lists) > 1:
            return
        both = {
            at: [without_templates(bodies[row], self._templates) for row in self._pairs[at]]
            for at in range(len(duplicate) - new, len(duplicate))
            if duplicate[at] >= self._settings.duplicate
        }
        short = {
            at: texts
            for at, texts in both.items()
            if all(0 < len(text.split()) <= _SHORT_BODY for text in texts)
        }
        if short:
            pairs = self.pair_table([self._pairs[at] for at in short]).drop_columns(["a", "b"])
            for side, texts in zip("ab", zip(*short.values(), strict=True), strict=True):
                pairs = pairs.append_column(side, pa.array(texts))
            rows = pa.concat_tables(self._score(pairs)).select(["flags", "explanation"]).to_pylist()
            self._of_bodies |= {
                at: row for at, row in zip(short, rows, strict=True) if row["flags"]
            }

    def _flags(self, of_texts: list[list[str]]) -> list[list[str]]:
        return [
            [*dict.fromkeys(own + self._of_bodies[at]["flags"])] if at in self._of_bodies else own
            for at, own in enumerate(of_texts)
        ]

    def _group_copies(self) -> None:
        """Exact copies are duplicates in any language, though they cannot be scored."""
        given, groups, copies = self.lists[0], self.chosen.groups, dict[str, list[int]]()
        for row in self.items[0].left_out.get("unsupported_language", ()):
            text = f"{given.texts[row]} {given.bodies[row] if given.bodies else ''}"
            copies.setdefault(" ".join(text.casefold().split()), []).append(row)
        if groups is not None:
            repeated = (rows for rows in copies.values() if len(rows) > 1)
            for number, rows in enumerate(repeated, max(groups.values(), default=0) + 1):
                groups.update(dict.fromkeys(rows, number))

    def _all_results(self) -> pa.Table:
        return pa.concat_tables(self._results or [result_schema(self._model).empty_table()])

    def pair_table(self, pairs: Sequence[Pair], as_scored: bool = False) -> pa.Table:
        """`row_a` and `row_b` from 1, any ids, and the texts: as given, or without templates."""
        rows, ids, texts = {}, {}, {}
        for n, side in enumerate("ab"):
            given, scored, at = self.lists[-n], self.items[-n].texts, [pair[n] for pair in pairs]
            rows[f"row_{side}"] = pa.array([row + 1 for row in at], pa.int64())
            whole = ("" if as_scored else given.texts[row] or "" for row in at)
            shown = [t if t.strip() else scored[row] for t, row in zip(whole, at, strict=True)]
            texts[side] = pa.array(shown, pa.string())
            if given.ids is not None:
                ids[f"id_{side}"] = pa.array([given.ids[row] for row in at], pa.string())
        return pa.table(rows | ids | texts)

    def table(self, places: Sequence[int] | None = None) -> pa.Table:
        """The listed pairs, or the scored ones in these places."""
        chosen = self.chosen
        places = np.array(chosen.kept if places is None else places, int).tolist()
        at = pa.array(places, pa.int64())
        results = public_columns(self._all_results(), self._model).take(at)
        if self._of_bodies:
            rows = results.to_pylist()
            for row, body in zip(rows, map(self._of_bodies.get, places), strict=True):
                if body:
                    row["flags"] = [*dict.fromkeys(row["flags"] + body["flags"])]
                    row["explanation"] = f"In the further text, {body['explanation']}"
            results = pa.Table.from_pylist(rows, results.schema)
        table = with_results(self.pair_table([chosen.pairs[n] for n in places]), results)
        table = table.append_column("duplicate_score", pa.array(chosen.scores.duplicate[places]))
        if (ids := chosen.group_ids()) is not None:
            table = table.append_column("group_id", pa.array(map(ids.get, places), pa.int64()))
        return table

    def groups(self) -> dict[int, list[int]]:
        """The rows of each group. The first is the one that is kept."""
        members: dict[int, list[int]] = {}
        for row, number in sorted((self.chosen.groups or {}).items()):
            members.setdefault(number, []).append(row)
        return members

    def deduplicated(self, drop: bool) -> pa.Table:
        """The user's rows, each with its group and the kept row that it repeats."""
        (given,), groups = self.lists, self.chosen.groups or {}
        kept = {row: rows[0] for rows in self.groups().values() for row in rows[1:]}
        every = range(len(given.texts))
        repeats = pa.array([kept.get(row) for row in every], pa.int64())
        names = pa.array([row + 1 for row in every], pa.int64())
        if given.ids is not None:  # A row without an id is named by its number.
            names = pa.array([id_ or f"row {n}" for n, id_ in enumerate(given.ids, 1)], pa.string())
        added = {"group_id": pa.array(map(groups.get, every), pa.int64())}
        added["duplicate_of"] = names.take(repeats)
        table = with_results(given.rows, pa.table(added), scored=False)
        return table.filter(repeats.is_null()) if drop else table

    def summary(self) -> dict[str, Any]:
        left_out = [
            {status: [row + 1 for row in rows] for status, rows in items.left_out.items()}
            for items in self.items
        ]
        counts, sizes = self.chosen.counts(), [len(given.texts) for given in self.lists]
        if "groups" in counts:
            counts["duplicates"] = counts["grouped_rows"] - counts["groups"]
            counts["kept"] = sizes[0] - counts["duplicates"]
        return {"rows": sizes, **counts, "left_out": left_out}
