"""The job `match`: the similar pairs in one list, or each row's best matches in a second list."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby, islice
from typing import Any

import pyarrow as pa

from pairlens.duplicates.candidates import Pair
from pairlens.jobs.dedupe import Duplicates
from pairlens.jobs.pairing import Lists, ScoredPairs
from pairlens.jobs.runner import Runner
from pairlens.options import Matching


class Matches:
    """`listed` are the pairs to report. There are `duplicates` within one list, or on request."""

    def __init__(
        self, lists: Lists, runner: Runner, options: Matching, dedupe: bool = False
    ) -> None:
        self.lists, self.scores = lists, ScoredPairs(lists, runner, options)
        self.duplicates = Duplicates(self.scores) if dedupe or len(lists.given) == 1 else None
        self.top, self.least = options.limits(grouping=self.duplicates is not None)
        self.listed = self._similar(self.duplicates) if self.duplicates else self._best()

    def _similar(self, found: Duplicates) -> list[Pair]:
        pairs = {pair for pair in found.neighbours if self.scores[pair].listed_by >= self.least}
        pairs |= {link.pair for link in found.repeats.values()}
        if self.scores.options.min_similarity is None:
            pairs |= {link.pair for link in found.maybes.values()}
        return self.scores.best_first(pairs, lambda scored: scored.listed_by)

    def _best(self) -> list[Pair]:
        pairs = self.lists.search.between(self.lists.items[0], self.top, self.least)
        self.scores.add([*pairs, *self.lists.copies(self.lists.foreign).items()])
        ranked = self.scores.best_first(self.scores, lambda scored: scored.listed_by)
        best = (
            pair for _, own in groupby(ranked, lambda p: p[0]) for pair in islice(own, self.top)
        )
        return [pair for pair in best if self.scores[pair].listed_by >= self.least]

    def table(self, pairs: Sequence[Pair] | None = None) -> pa.Table:
        """The listed pairs, or these scored ones."""
        pairs = self.listed if pairs is None else pairs
        table, found = self.scores.table(pairs), self.duplicates
        if not found:
            return table
        flags, explanations = table["flags"].to_pylist(), table["explanation"].to_pylist()
        for at, pair in enumerate(pairs):
            decision = found.decisions.get(pair)
            if decision and (new := [flag for flag in decision.flags if flag not in flags[at]]):
                flags[at], explanations[at] = flags[at] + new, decision.reason
        for name, values in (("flags", flags), ("explanation", explanations)):
            column = pa.array(values, table[name].type)
            table = table.set_column(table.column_names.index(name), name, column)
        ids = found.group_ids()
        groups = [ids[a] if a in ids and ids[a] == ids.get(b) else None for a, b in pairs]
        return table.append_column("group_id", pa.array(groups, pa.int64()))

    def summary(self) -> dict[str, Any]:
        flagged = sum(bool(self.scores[pair].flags) for pair in self.listed)
        counts = {"scored": len(self.scores), "pairs": len(self.listed), "flagged": flagged}
        if self.duplicates:
            return self.lists.summary() | counts | self.duplicates.summary()
        matched = len({row for row, _ in self.listed})
        return (
            self.lists.summary() | counts | {"unmatched": len(self.lists.given[0].texts) - matched}
        )
