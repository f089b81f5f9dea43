"""The labelled answers that `check` learns from, and their claims."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pairlens.checking.claims import Kind
from pairlens.checking.conversation import Conversation
from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import Judged
from pairlens.models.folder import Model
from pairlens.ragged import Array
from pairlens.recipes import shard_of
from pairlens.records import Span
from pairlens.stages.derive import with_derivations
from pairlens.stages.evidence import described
from pairlens.stages.languages import Router, fixed_router
from pairlens.stages.pairs import number_checks, shard_cuts
from pairlens.stages.stage import Shard
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.training import written
from pairlens.training.edits import edited
from pairlens.training.fitting import SEED
from pairlens.training.generated import generated_twins

# Sources fall into so many folds. The tuned network never sees the first.
FOLDS = 8
_EDITED_SHARE, _GENERATED = 0.3, 300


class Example(NamedTuple):
    """Of an `edited` answer, only the edited claim is learnt from.

    `twins` numbers the pair that it is one of, and `differs` has its spans that the other lacks.
    `contradicts` is whether its fault is a contradiction, if that is known.
    """

    row: Judged
    weight: float
    edited: bool = False
    twins: int = -1
    differs: Sequence[Span] = ()
    contradicts: float = np.nan


def fold_of(row: Judged) -> int:
    return crc32(" ".join(row.against).encode()) % FOLDS


def check_shards(
    model: Model, rows: Sequence[Judged], against: str, router: Router | None = None
) -> Iterator[tuple[int, Shard]]:
    """Each shard, with the number of its first row."""
    answers, texts = [row.answer for row in rows], [row.against for row in rows]
    for cut in shard_cuts(answers, texts, checks=True):
        questions = [row.question for row in rows[cut]]
        pairs = number_checks(
            answers[cut], texts[cut], router or fixed_router(model), against, questions
        )
        yield cut.start, shard_of(model, pairs)


def conversation_shards(model: Model, logs: Sequence[Conversation]) -> Iterator[tuple[int, Shard]]:
    """As `check_shards`."""
    answers, texts = [log.answer for log in logs], [log.sources for log in logs]
    for cut in shard_cuts(answers, texts, checks=True):
        given = answers[cut], texts[cut], fixed_router(model), "source"
        questions = [log.question for log in logs[cut]]
        yield cut.start, shard_of(model, number_checks(*given, questions, conversations=logs[cut]))


def _of_twins(pairs: Sequence[written.Twins]) -> Iterator[Example]:
    for number, (faithful, wrong, differs) in enumerate(pairs):
        yield Example(faithful, 1, False, number, differs)
        yield Example(wrong, 1, False, number, wrong.spans or (), float(wrong.group != "added"))


def _short_sources(rows: Sequence[Judged], count: int) -> list[Judged]:
    """The first rows in the order of their sources' hashes, so that rows share their sources."""
    short = [row for row in rows if len(" ".join(row.against)) < 2500]
    return sorted(short, key=lambda row: crc32(" ".join(row.against).encode()))[:count]


def examples(model: Model, data: Path) -> list[Example]:
    """Rows that share a source follow each other, so that it is encoded once."""
    real, draw = datasets.grounded(data, "ragtruth/train"), Random(SEED)
    found = [
        *(Example(row, 1) for row in real),
        *_of_twins(written.twins("train") + generated_twins(_GENERATED)),
    ]
    for row in (row for row in real if row.passed and draw.random() < _EDITED_SHARE):
        if edit := edited(row.answer, " ".join(row.against), model.load(EnglishLexicon), draw):
            found.append(
                Example(row._replace(answer=edit[0], passed=False, spans=[edit[1]]), 0.7, True)
            )
    inferred = (
        row
        for name in ("base-train", "edit_premise-train")
        for row in datasets.nli(data, name)[::120]
    )
    found += [
        Example(
            Judged(h, [p], label == "entailment", "nli"),
            0.5,
            contradicts={"neutral": 0, "contradiction": 1}.get(label, np.nan),
        )
        for p, h, label in inferred
        if p and h
    ]
    # The terms of BEGIN's part from Topical-Chat do not allow training.
    dialogue = datasets.grounded(data, "begin/dev")[::3]
    pages = datasets.grounded(data, "wice/dev")[::4]
    for weight, rows in (
        (1, written.written_answers()[::2]),
        (1, _short_sources(datasets.grounded(data, "infotabs/train"), 700)),
        (0.5, _short_sources(datasets.grounded(data, "tabfact/train"), 350)),
        (0.7, _short_sources(datasets.grounded(data, "defacto/train"), 450)),
        (1, datasets.summedits(data, "evaluation")),
        (0.7, datasets.frank(data, "valid")[::2]),
        (0.5, [row._replace(question=None) for row in dialogue if row.group != "tc"]),
        (0.3, datasets.grounded(data, "expertqa/dev")[::5]),
        (0.5, [row._replace(against=["\n".join(row.against)]) for row in pages]),
        (0.5, datasets.grounded(data, "factcg/train")[::12]),
    ):
        found += [Example(row, weight) for row in rows]
    return sorted(found, key=lambda example: example.row.against)


def claims_table(model: Model, given: Sequence[Example]) -> pa.Table:
    """The claims about sources, with their evidence and derivations. `row` numbers the examples."""
    tables = []
    for first, shard in check_shards(model, [example.row for example in given], "source"):
        table = with_derivations(shard).filter(pc.field("check") == "source")
        tables.append(table.set_column(0, "row", pc.add(table["row"], first)))
    return pa.concat_tables(tables)


def _overlaps(spans: Sequence[Span], span: Sequence[int], slack: int) -> bool:
    """Whether one of the spans overlaps this one, by more than `slack` characters or wholly."""
    return any(
        min(end, span[1]) - max(start, span[0]) > min(slack, end - start - 1)
        for start, end in spans
    )


class Claims:
    """The claims of these `kinds` that neither their words nor a derivation decide.

    `gold` is 1 for an unsupported claim, and NaN in a failed row whose faults are not marked.
    `is_settled` marks the examples that fail without a judge.
    """

    def __init__(self, table: pa.Table, given: Sequence[Example], kinds: Sequence[Kind]) -> None:
        self.given, self.is_settled = given, np.zeros(len(given), bool)
        failing = (pc.field("outcome") == "refutes") | (pc.field("entailment") == 0)
        self.is_settled[table.filter(failing)["row"].to_numpy()] = True
        is_open = pc.field("entailment").is_null() & pc.field("outcome").is_null()
        table = table.filter(is_open & pc.field("kind").isin([kind.value for kind in kinds]))
        claims = table.select(["row", "span", "word_places"]).to_pylist()
        gold = np.array([self._gold(claim["row"], claim["span"], 3) for claim in claims])
        kept = np.array([not given[claim["row"]].edited for claim in claims]) | (gold == 1)
        # The fault of such a row may well be the claim that is decided.
        kept &= ~(np.isnan(gold) & self.is_settled[table["row"].to_numpy()])
        claims = [claim for claim, is_kept in zip(claims, kept, strict=True) if is_kept]
        self.table, self.gold = table.filter(kept).combine_chunks(), gold[kept]
        self.row, self.described = self.table["row"].to_numpy(), described(self.table)
        self.word_gold = np.array(
            [
                self._gold(claim["row"], place, 0)
                if place
                and (given[claim["row"]].row.spans is not None or given[claim["row"]].row.passed)
                else np.nan
                for claim in claims
                for place in claim["word_places"]
            ]
        )
        self.differs = np.array(
            [_overlaps(given[own["row"]].differs, own["span"], 3) for own in claims]
        )
        self.weight = np.array([example.weight for example in given])[self.row]
        self.fold = np.array([fold_of(example.row) for example in given])[self.row]

    def _gold(self, number: int, span: Sequence[int], slack: int) -> float:
        row = self.given[number].row
        if row.spans is None or not (row.spans or row.passed):
            return 0 if row.passed else np.nan
        return float(_overlaps(row.spans, span, slack))

    def targets(self, risks: Array) -> Array:
        """Where only the row has a label, a claim's is its share of the blame by these risks."""
        faithful = np.exp(np.bincount(self.row, np.log(np.maximum(1 - risks, 1e-4))))
        blame = np.minimum(risks / np.maximum(1 - faithful[self.row], 1e-6), 1)
        return np.asarray(np.where(np.isnan(self.gold), blame, self.gold))
