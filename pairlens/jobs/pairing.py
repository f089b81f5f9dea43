"""What `match`, `dedupe` and an `Index` share: lists made ready for a search, and scored pairs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from pairlens.differences.respelling import Spellings, compare_spellings
from pairlens.duplicates.candidates import Pair, Search, duplicate_scores
from pairlens.duplicates.items import Items, encoded, item_key, prepare, scored_text
from pairlens.duplicates.passages import without_question_marks
from pairlens.duplicates.templates import find_templates, templates_in
from pairlens.jobs.runner import Runner, public_columns
from pairlens.models.folder import Model
from pairlens.options import Matching
from pairlens.ragged import Array
from pairlens.recipes import result_schema, router_of
from pairlens.stages import embed
from pairlens.stages.pairs import number_texts, shard_cuts
from pairlens.storage.reading.text_list import TextList
from pairlens.storage.writing import with_results
from pairlens.text.english_lexicon import EnglishLexicon


def whole_items(given: TextList) -> list[str]:
    return [f"{text or ''}\n{given.body(row)}" for row, text in enumerate(given.texts)]


def sentence_vectors(runner: Runner, texts: list[str], multilingual: bool) -> Array:
    tables = [
        number_texts(texts[rows], multilingual) for rows in shard_cuts(texts, [None] * len(texts))
    ]
    parts = list(map(embed.sentence_vectors, runner.compute([embed.FOR_SEARCH], tables)))
    return np.concatenate(parts) if parts else np.zeros((0, 1), np.float32)


def items_of(given: TextList, templates: Collection[str], model: Model) -> Items:
    router = router_of(model)
    return prepare(
        given.texts, given.bodies, templates, lambda text: not router.route(text, [text]).is_refused
    )


@dataclass(frozen=True)
class Lists:
    """One list or two. A pair is a row of the first list and a row of the last, from 0."""

    given: Sequence[TextList]
    items: Sequence[Items]
    search: Search
    templates: Collection[str]

    @classmethod
    def prepared(cls, given: Sequence[TextList], runner: Runner, raw: bool) -> Lists:
        templates = set() if raw else find_templates([t for own in given for t in whole_items(own)])
        items = [items_of(own, templates, runner.model) for own in given]
        multilingual = any(own.multilingual for own in items)
        items = [encoded(own, partial(sentence_vectors, runner), multilingual) for own in items]
        return cls(given, items, Search(*items[::-1]), templates)

    @property
    def has_bodies(self) -> bool:
        return self.given[0].bodies is not None

    def copies(self, rows: Iterable[int]) -> dict[int, int]:
        """For those of these rows that have one, the first equal row of the last list."""
        ours, theirs = self.given[0], self.given[-1]
        keys = {row: item_key(ours.texts[row] or "", ours.body(row)) for row in rows}
        if not keys:
            return {}
        first: dict[tuple[str, str], int] = {}
        for row, text in enumerate(theirs.texts):
            if text is not None:
                first.setdefault(item_key(text, theirs.body(row)), row)
        return {row: first[key] for row, key in keys.items() if key in first}

    @property
    def foreign(self) -> list[int]:
        """The first list's rows that cannot be searched for, but may have exact copies."""
        return self.items[0].left_out.get("unsupported_language", [])

    def main_texts(self, pair: Pair) -> list[str]:
        """As they are scored: without the templates that both have, which hide no difference."""
        sides = [(self.given[-n], row) for n, row in enumerate(pair)]
        texts = [(given.texts[row] or "", given.body(row)) for given, row in sides]
        a, b = (templates_in(text.strip() or body, self.templates) for text, body in texts)
        return [scored_text(text, body, a & b) for text, body in texts]

    def table(self, pairs: Sequence[Pair], as_scored: bool = False) -> pa.Table:
        """`row_a` and `row_b` from 1, any ids, and the texts: as given, or as they are scored."""
        rows, ids, texts = {}, {}, {}
        scored = list(map(self.main_texts, pairs))
        for n, side in enumerate("ab"):
            given, at = self.given[-n], [pair[n] for pair in pairs]
            rows[f"row_{side}"] = pa.array([row + 1 for row in at], pa.int64())
            whole = ("" if as_scored else given.texts[row] or "" for row in at)
            shown = [t if t.strip() else both[n] for t, both in zip(whole, scored, strict=True)]
            texts[side] = pa.array(shown, pa.string())
            if given.ids is not None:
                ids[f"id_{side}"] = pa.array([given.ids[row] for row in at], pa.string())
        return pa.table(rows | ids | texts)

    @cached_property
    def template_counts(self) -> dict[str, int]:
        """Each template with the number of rows that hold it, the commonest first."""
        texts = (text for own in self.given for text in whole_items(own))
        found = Counter(key for text in texts for key in sorted(templates_in(text, self.templates)))
        return dict(found.most_common())

    def summary(self) -> dict[str, Any]:
        left_out = [
            {status: [row + 1 for row in rows] for status, rows in items.left_out.items()}
            for items in self.items
        ]
        sizes = [len(given.texts) for given in self.given]
        return {"rows": sizes, "left_out": left_out, "templates": self.template_counts}


class Scored(NamedTuple):
    """`listed_by` is held against the least similarity. `flags` leaves out the ignored ones.

    `cosine` is that of the sentence vectors. `probability` is a trained model's chance of yes.
    """

    at: int
    listed_by: float
    duplicate: float
    cosine: float
    flags: list[str]
    probability: float | None


class ScoredPairs(dict[Pair, Scored]):
    """Each pair is scored once, when it is first added."""

    def __init__(self, lists: Lists, runner: Runner, options: Matching) -> None:
        self.lists, self.runner, self.options = lists, runner, options
        self._results = [result_schema(runner.model).empty_table()]

    def add(self, pairs: Iterable[Pair]) -> None:
        if not (new := [pair for pair in dict.fromkeys(pairs) if pair not in self]):
            return
        parts = self.runner.score(self.lists.table(new, as_scored=True), self.options.raw_text)
        self._results.append(
            results := pa.concat_tables(parts).select(self._results[0].schema.names)
        )
        ignored, raised = self.options.ignored, results["flags"].to_pylist()
        cosines = self._cosines(new)
        similarity = results["similarity"].fill_null(0).to_numpy().copy()
        # A flag has lowered the similarity. If it is ignored, the cosine stands in, or 5 if
        # nothing else differs.
        for at, flags in enumerate(raised):
            if flags and ignored.issuperset(flags):
                links = results["alignments"][at].as_py()
                only_flagged = sum(link["relation"] != "EQUI" for link in links) <= len(flags)
                similarity[at] = 5 if only_flagged else max(similarity[at], 5 * cosines[0, at])
        for at, pair in enumerate(new):
            if self._is_respelt(pair):
                similarity[at], raised[at] = 5, []
        duplicate = duplicate_scores(similarity, cosines, self.lists.has_bodies)
        listed_by = duplicate if self.lists.has_bodies else similarity
        chances: list[float | None] = [None] * len(new)
        if "probability" in results.column_names:
            chances = results["probability"].fill_null(0).to_pylist()
        for at, pair in enumerate(new):
            flags = [flag for flag in raised[at] if flag not in ignored]
            scores = float(listed_by[at]), float(duplicate[at]), float(cosines[0, at])
            self[pair] = Scored(len(self), *scores, flags, chances[at])

    def spellings(self, a: str, b: str) -> Spellings:
        if self.options.raw_text:
            return Spellings(b, [], [])
        return compare_spellings(a, b, self.runner.model.load(EnglishLexicon))

    def _is_respelt(self, pair: Pair) -> bool:
        """Whether the main texts have the same words, of which some are spelt in another way."""
        a, b = self.lists.main_texts(pair)
        respelt = self.spellings(a, b).respelt
        return respelt != b and without_question_marks(a) == without_question_marks(respelt)

    def _cosines(self, pairs: Sequence[Pair]) -> Array:
        """A pair that the search does not know is one of exact copies."""
        ours, theirs = self.lists.items[0], self.lists.items[-1]
        known = [at for at, (a, b) in enumerate(pairs) if a in ours.first and b in theirs.first]
        found = np.ones((3, len(pairs)))
        found[:, known] = self.lists.search.cosines(ours, [pairs[at] for at in known])
        return found

    def best_first(self, pairs: Iterable[Pair], key: Callable[[Scored], float]) -> list[Pair]:
        """By the first list's row, and for each the best first."""
        return sorted(pairs, key=lambda pair: (pair[0], -key(self[pair]), pair[1]))

    def table(self, pairs: Sequence[Pair]) -> pa.Table:
        at = pa.array([self[pair].at for pair in pairs], pa.int64())
        results = public_columns(pa.concat_tables(self._results), self.runner.model).take(at)
        scores = pa.array([self[pair].duplicate for pair in pairs], pa.float64())
        return with_results(self.lists.table(pairs), results).append_column(
            "duplicate_score", scores
        )
