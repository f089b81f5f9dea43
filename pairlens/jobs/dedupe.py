"""The job `dedupe`. A row is dropped only on evidence that it says nothing else."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain, filterfalse
from typing import Any, NamedTuple

import pyarrow as pa

from pairlens.duplicates.candidates import Pair
from pairlens.duplicates.merging import clusters, merges
from pairlens.duplicates.passages import differing_passages, hidden_marks
from pairlens.jobs.pairing import Scored, ScoredPairs
from pairlens.options import DUPLICATE_SIMILARITY
from pairlens.recipes import router_of
from pairlens.similarity.alignment.explanation import quoted
from pairlens.stages import confirm
from pairlens.stages.pairs import number_pairs, shard_cuts
from pairlens.storage.writing import with_results

# Each text must follow from the other with this chance, or with the lower one if their duplicate
# score is very high. The entailment model gives about 0.001 to a text that adds a fact.
_ENTAILED, _ENTAILED_IF_CLOSE, _CLOSE = 0.2, 0.08, 4.5
# That model learnt from statements, and doubts most questions. Two that ask alike need little of
# its yes. But it must see next to no contradiction, and their cosine must be high beyond what
# their shared words explain. These were chosen by cross-validation on Quora's pairs.
_ENTAILED_IF_ASKED, _CONTRADICTED, _COSINE, _COSINE_OF_OVERLAP = 0.01, 0.02, 0.7, 0.2
# A kept row is marked for review if its score is at most this far under the bar.
_MAYBE_MARGIN = 0.3
# Clusters are offered to their nearest others this many times.
_ROUNDS, _ACROSS, _ACROSS_COSINE = 4, 3, 0.7
_EQUAL = "The texts are equal, apart from letter case, spelling, spacing and markup."


class Decision(NamedTuple):
    """Whether two items are the same, and why. `flags` are those of their differing passages.

    `by_model` marks a yes that rests on a trained model, where the default would say no.
    """

    same: bool
    reason: str
    flags: Sequence[str] = ()
    by_model: bool = False


def _where(is_main: bool) -> str:
    return "Not confirmed" if is_main else "Not confirmed in the further text"


def _doubt(found: dict[str, Any], scored: Scored, is_main: bool) -> str | None:
    """Why a passage without a difference is not confirmed, if it is not."""
    least = _ENTAILED_IF_CLOSE if scored.duplicate >= _CLOSE else _ENTAILED
    are_questions = is_main and found["asks_alike"] is not None and found["doubted"]
    if found["entailment"] < (
        _ENTAILED_IF_ASKED if are_questions and found["asks_alike"] else least
    ):
        return f"{quoted(found['doubted'])} does not follow from the other row"
    is_far = scored.cosine < _COSINE + _COSINE_OF_OVERLAP * found["overlap"]
    if are_questions and (is_far or found["contradiction"] > _CONTRADICTED):
        return f"{quoted(found['doubted'])} may ask something else"
    return None


class Decisions(dict[Pair, Decision]):
    """Only the pairs that their scores make candidates pay for a confirmation."""

    def __init__(self, scores: ScoredPairs) -> None:
        self.scores, self._options = scores, scores.options
        self._labels = scores.runner.model.card.get("labels", {})
        # Present if a model's own labels showed that its yes is precise enough to drop a row.
        self.trusted = self._labels.get("duplicates")

    def objection(self, pair: Pair) -> str | None:
        """Why a scored pair is no candidate, if it is none."""
        scored, bar = self.scores[pair], self._options.bar
        excused = self.trusted["flags"] if self.trusted else ()
        if flags := [flag for flag in scored.flags if flag not in excused]:
            return f"They differ in a flag: {', '.join(flags)}."
        if scored.probability is not None:
            if scored.probability < (self.trusted or self._labels)["threshold"]:
                return f"The model's chance of yes is only {scored.probability:.2f}."
            if self.trusted and self._options.duplicate_similarity is None:
                return None
        if scored.duplicate < bar:
            return f"The duplicate score is under {bar:g}."
        return None

    def are_same(self, pairs: Sequence[Pair]) -> list[bool]:
        self.scores.add(pairs)
        asked: list[tuple[Pair, bool, tuple[str, str]]] = []
        for pair in (pair for pair in dict.fromkeys(pairs) if pair not in self):
            if objection := self.objection(pair):
                self[pair] = Decision(False, objection)
            else:
                asked += [(pair, *passage) for passage in self._passages(pair)]
        for (pair, is_main, _), found in zip(asked, self._confirmations(asked), strict=True):
            if self[pair].same:
                self[pair] = self._decision(pair, found, is_main)
        return [self[pair].same for pair in pairs]

    def _passages(self, pair: Pair) -> list[tuple[bool, tuple[str, str]]]:
        """What is left to confirm, and whether it is in the main text. Starts the decision."""
        lists, raw = self.scores.lists, self._options.raw_text
        ours, theirs = lists.given[0], lists.given[-1]
        self[pair], found = Decision(True, _EQUAL), []
        for is_main, a, b in (
            (True, ours.texts[pair[0]] or "", theirs.texts[pair[1]] or ""),
            (False, ours.body(pair[0]), theirs.body(pair[1])),
        ):
            b, other_words, names = self.scores.spellings(a, b)
            if alike := other_words + ([] if "entity" in self._options.ignored else names):
                words = " and ".join(map(quoted, alike[0]))
                self[pair] = Decision(False, f"{_where(is_main)}: {words} may be two words.")
                return []
            if (passages := differing_passages(a, b, raw)) is None:
                self[pair] = Decision(False, f"{_where(is_main)}: too much differs, or the order.")
                return []
            if not raw and hidden_marks(a) != hidden_marks(b):
                self[pair] = Decision(False, f"{_where(is_main)}: a link, a sign or code differs.")
                return []
            found += [(is_main, passage) for passage in passages]
        return found

    def _confirmations(
        self, asked: Sequence[tuple[Pair, bool, tuple[str, str]]]
    ) -> Iterable[dict[str, Any]]:
        a, b = ([passage[n] for *_, passage in asked] for n in (0, 1))
        learnt = set(self.trusted["flags"] if self.trusted else ())
        ignored = self._options.ignored
        excused = [ignored | learnt if is_main else ignored for _, is_main, _ in asked]
        router = router_of(self.scores.runner.model, confirm.STAGES)
        tables = [
            confirm.with_ignored(
                number_pairs(a[at], b[at], router, raw=self._options.raw_text), excused[at]
            )
            for at in shard_cuts(a, b, checks=True)
        ]
        for shard in self.scores.runner.compute(confirm.STAGES, tables):
            yield from shard.table(confirm.STAGE.name).to_pylist()

    def _decision(self, pair: Pair, found: dict[str, Any], is_main: bool) -> Decision:
        where = _where(is_main)
        if found["difference"]:
            return Decision(False, f"{where}: {found['difference']}.", found["flags"])
        scored = self.scores[pair]
        doubt = _doubt(found, scored, is_main)
        if is_main and self.trusted:
            by_default = not doubt and not scored.flags and scored.duplicate >= DUPLICATE_SIMILARITY
            if not by_default:
                reason = f"The model says yes, with a chance of {scored.probability:.2f}."
                return Decision(True, reason, by_model=True)
        if doubt:
            return Decision(False, f"{where}: {doubt}.")
        if self[pair].by_model:
            return self[pair]
        return Decision(True, "Each says what the other says, with the same names and numbers.")


class Link(NamedTuple):
    """A row's tie to a row of the last list, and the scored `pair` that shows it."""

    row: int
    pair: Pair


class Duplicates:
    """The `repeats` of the first list, and its kept rows that are `maybes`, each with its link.

    With one list, a row repeats an earlier one. With two, it repeats a row of the second.
    `neighbours` are the pairs that the search found.
    """

    def __init__(self, scores: ScoredPairs) -> None:
        self.scores, self.lists, self.decisions = scores, scores.lists, Decisions(scores)
        self.is_within = len(self.lists.given) == 1
        self.top, self.least = scores.options.limits(grouping=True)
        self._reach = min(self.least, scores.options.bar - _MAYBE_MARGIN)
        self.repeats: dict[int, Link] = {}
        self.neighbours = self._within() if self.is_within else self._against()
        self.maybes = self._maybes()

    def _candidates(self, pairs: Iterable[Pair]) -> list[Pair]:
        """The best first."""
        found = (pair for pair in pairs if not self.decisions.objection(pair))
        return sorted(found, key=lambda pair: -self.scores[pair].duplicate)

    def _is_english(self, pair: Pair) -> bool:
        return self.lists.search.is_english(self.lists.items[0], pair)

    def _links(self, pairs: Iterable[Pair]) -> tuple[list[Pair], list[Pair]]:
        """The candidates between English rows, and the others."""
        found = self._candidates(pairs)
        return [*filter(self._is_english, found)], [*filterfalse(self._is_english, found)]

    def _add_copies(self, pairs: Sequence[Pair]) -> None:
        self.scores.add(pairs)
        self.decisions.update(dict.fromkeys(pairs, Decision(True, _EQUAL)))

    def _within(self) -> list[Pair]:
        search, first = self.lists.search, self.lists.items[0].first
        pairs = search.within(self.top, self._reach)
        first = first | self.lists.copies(self.lists.foreign)
        copies = [(original, row) for row, original in first.items() if row != original]
        self.scores.add([*pairs, *copies])
        for _ in range(_ROUNDS):
            firsts = sorted({rows[0] for links in self._links(pairs) for rows in clusters(links)})
            across = search.across(firsts, _ACROSS, _ACROSS_COSINE)
            if not (more := [pair for pair in across if pair not in self.scores]):
                break
            self.scores.add(more)
            pairs += more
        for links in self._links(pairs):
            self._merge(links)
        self._add_copies(copies)
        for original, row in copies:
            self.repeats[row] = self.repeats.get(original, Link(original, (original, row)))
        return [*pairs, *copies]

    def _merge(self, links: Sequence[Pair]) -> None:
        """Leaves what is settled: a row that another repeats stays kept."""
        repeated = {link.row for link in self.repeats.values()}

        def can_drop(pairs: Sequence[Pair]) -> list[bool]:
            found = zip(pairs, self.decisions.are_same(pairs), strict=True)
            return [same and row not in repeated for (_, row), same in found]

        unsettled = [pair for pair in links if self.repeats.keys().isdisjoint(pair)]
        for row, kept in merges(unsettled, can_drop).items():
            self.repeats[row] = Link(kept, (kept, row))

    def _against(self) -> list[Pair]:
        ours = self.lists.items[0]
        copies = list(self.lists.copies([*ours.first, *self.lists.foreign]).items())
        self._add_copies(copies)
        self.repeats = {row: Link(other, (row, other)) for row, other in copies}
        near = self.lists.search.neighbours(ours, self.top, self._reach)
        pairs = [(row, other) for row in near if row not in self.repeats for other in near[row]]
        self.scores.add(pairs)
        waiting = [*chain(*self._links(pairs))]
        while waiting:
            best = list({pair[0]: pair for pair in reversed(waiting)}.values())
            for pair, same in zip(best, self.decisions.are_same(best), strict=True):
                if same:
                    self.repeats[pair[0]] = Link(pair[1], pair)
            waiting = [p for p in waiting if p[0] not in self.repeats and p not in self.decisions]
        self.repeats |= {row: self.repeats[n] for row, n in ours.first.items() if n in self.repeats}
        return [*pairs, *copies]

    def _maybes(self) -> dict[int, Link]:
        found: dict[int, Link] = {}
        least = self.scores.options.bar - _MAYBE_MARGIN
        best_first = sorted(self.scores, key=lambda pair: -self.scores[pair].duplicate)
        for pair in sorted(best_first, key=self._is_english, reverse=True):
            row, other = pair[::-1] if self.is_within else pair
            if self.is_within and other in self.repeats:
                other = self.repeats[other].row
            is_close = self.scores[pair].duplicate >= least or not self.decisions.objection(pair)
            if is_close and row not in self.repeats:
                found.setdefault(row, Link(other, pair))
        if not self.is_within:
            first = self.lists.items[0].first
            found |= {row: found[n] for row, n in first.items() if n in found}
        return found

    def reason(self, pair: Pair) -> str:
        if pair in self.decisions:
            return self.decisions[pair].reason
        return self.decisions.objection(pair) or "One of the two is in another group."

    def groups(self) -> dict[int, list[int]]:
        """By the row that they repeat, in its order, the rows that can be dropped."""
        members: dict[int, list[int]] = {}
        for row, link in sorted(self.repeats.items(), key=lambda own: (own[1].row, own[0])):
            members.setdefault(link.row, []).append(row)
        return members

    def group_ids(self) -> dict[int, int]:
        """By row of the first list, from 1."""
        return {
            row: number
            for number, (kept, rows) in enumerate(self.groups().items(), 1)
            for row in ([kept, *rows] if self.is_within else rows)
        }

    def table(self, drop: bool) -> pa.Table:
        """The user's rows, each with its group and the row that it repeats, or may repeat."""
        given, last = self.lists.given[0], self.lists.given[-1]
        every, links = range(len(given.texts)), self.repeats | self.maybes
        names = pa.array(range(1, len(last.texts) + 1), pa.int64())
        if last.ids is not None:  # A row without an id is named by its number.
            names = pa.array([id_ or f"row {n}" for n, id_ in enumerate(last.ids, 1)], pa.string())

        def named(chosen: dict[int, Link]) -> pa.Array:
            rows = [chosen[row].row if row in chosen else None for row in every]
            return names.take(pa.array(rows, pa.int64()))

        pairs = [links[row].pair if row in links else None for row in every]
        added = {
            "group_id": pa.array(map(self.group_ids().get, every), pa.int64()),
            "duplicate_of": named(self.repeats),
            "duplicate_score": pa.array(
                [p and self.scores[p].duplicate for p in pairs], pa.float64()
            ),
            "reason": pa.array([pair and self.reason(pair) for pair in pairs], pa.string()),
            "maybe_duplicate_of": named(self.maybes),
        }
        table = with_results(given.rows, pa.table(added), scored=False)
        return table.filter(added["duplicate_of"].is_null()) if drop else table

    def notes(self) -> list[str]:
        """How a trained yes/no model changed the result."""
        model = self.scores.runner.model
        if model.card.get("labels", {}).get("threshold") is None:
            return []
        if not self.decisions.trusted:
            return [
                f"The labels of {model.name} do not show that its yes is safe to drop a row on, so "
                "a repeat needs that yes and the usual confirmation. Train it on more pairs."
            ]
        alone = sum(self.decisions[link.pair].by_model for link in self.repeats.values())
        told = (
            f"{alone:,} of {len(self.repeats):,} repeats rest on {model.name} alone, and the "
            "default would keep them. In cross-validation, "
            f"{self.decisions.trusted['precision']:.0%} of such yeses were right."
        )
        return [told] if alone else []

    def summary(self) -> dict[str, Any]:
        rows, count = len(self.lists.given[0].texts), len(self.repeats)
        counts: dict[str, Any] = {
            "groups": len(self.groups()),
            "grouped_rows": len(self.group_ids()),
        }
        counts |= {"duplicates": count, "kept": rows - count, "maybes": len(self.maybes)}
        if not self.is_within:
            counts["share"] = count / rows if rows else 0.0
        return counts | {"notes": self.notes()}
