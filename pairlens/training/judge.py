"""Fits the screen and the head that give a claim its risk. Learnt features are out of fold."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple
from zlib import crc32

import lightgbm
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.optimize import minimize_scalar
from scipy.special import expit

from pairlens.checking import judge, verdict
from pairlens.checking.claims import Kind
from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import Judged
from pairlens.models.folder import Model, open_model
from pairlens.ragged import Array, Ragged
from pairlens.recipes import shard_of
from pairlens.stages import entail, screen
from pairlens.stages.evidence import described
from pairlens.stages.languages import Router, fixed_router
from pairlens.stages.pairs import number_checks, shard_cuts
from pairlens.stages.stage import Shard
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.training.edits import edited
from pairlens.training.fitting import SEED, boost, joined, save_trees, save_weights, signed_logistic
from pairlens.training.written import EXAMPLES

FOLDS = 4
_RIDGE = 20
_EDITED_SHARE = 0.7
# Most words are supported, so the trees see only this share of those.
_SUPPORTED_WORDS = 0.35


class Example(NamedTuple):
    """Of an `edited` answer, only the edited claim is learnt from."""

    row: Judged
    weight: float
    edited: bool = False


def check_shards(
    model: Model, rows: Sequence[Judged], against: str, router: Router | None = None
) -> Iterator[tuple[int, Shard]]:
    """Each shard, with the number of its first row."""
    answers, texts = [row.answer for row in rows], [row.against for row in rows]
    for cut in shard_cuts(answers, texts, checks=True):
        pairs = number_checks(
            answers[cut],
            texts[cut],
            router or fixed_router(model),
            against,
            [row.question for row in rows[cut]],
        )
        yield cut.start, shard_of(model, pairs)


def written_answers() -> list[Judged]:
    """Short answers to prose, manuals, tables and JSON. A model wrote and labelled them."""
    found = []
    for line in (EXAMPLES / "answers.jsonl").read_text(encoding="utf-8").splitlines():
        given = json.loads(line)
        for own in given["answers"]:
            pieces = re.split("[⟦⟧]", own["answer"])  # The marks are around what is unsupported.
            ends = np.cumsum([len(piece) for piece in pieces]).tolist()
            spans = list(zip(ends[::2], ends[1::2], strict=False))
            found.append(
                Judged(
                    "".join(pieces), given["source"], not spans, "written", own["question"], spans
                )
            )
    return found


def examples(model: Model, data: Path) -> list[Example]:
    """Rows that share a source follow each other, so that it is encoded once."""
    real, draw, lexicon = (
        datasets.grounded(data, "ragtruth/train"),
        Random(SEED),
        model.load(EnglishLexicon),
    )
    found = [Example(row, 1) for row in real]
    for row in real:
        edit = row.passed and edited(row.answer, " ".join(row.against), lexicon, draw)
        if edit and draw.random() < _EDITED_SHARE:
            found.append(
                Example(row._replace(answer=edit[0], passed=False, spans=[edit[1]]), 0.7, True)
            )
    inferred = (
        row
        for name in ("base-train", "edit_premise-train")
        for row in datasets.nli(data, name)[::40]
    )
    # The terms of BEGIN's part from Topical-Chat do not allow training.
    dialogue = datasets.grounded(data, "begin/dev")[::3]
    replies = [row._replace(question=None) for row in dialogue if row.group != "tc"]
    pages = datasets.grounded(data, "wice/dev")[::2]
    for weight, rows in (
        (1.5, written_answers()),
        (1, datasets.summedits(data, "evaluation")),
        (0.7, datasets.frank(data, "valid")),
        (0.5, replies),
        (0.3, datasets.grounded(data, "expertqa/dev")[::3]),
        (0.5, [row._replace(against=["\n".join(row.against)]) for row in pages]),
        (0.5, datasets.grounded(data, "factcg/train")[::7]),
        (
            0.5,
            [Judged(h, [p], label == "entailment", "nli") for p, h, label in inferred if p and h],
        ),
    ):
        found += [Example(row, weight) for row in rows]
    return sorted(found, key=lambda example: example.row.against)


class Claims:
    """The examples' statements that their words alone do not decide, with labels where known.

    `gold` is 1 for an unsupported claim, and NaN in a failed row whose faults are not marked.
    """

    def __init__(self, model: Model, given: Sequence[Example]) -> None:
        self.given, tables = given, []
        for first, shard in check_shards(model, [example.row for example in given], "source"):
            table = shard.table("evidence")
            table = table.filter(
                (pc.field("kind") == Kind.STATEMENT.value) & (pc.field("check") == "source")
            ).filter(pc.field("entailment").is_null())
            tables.append(table.set_column(0, "row", pc.add(table["row"], first)))
        table = pa.concat_tables(tables)
        claims = table.select(["row", "span", "word_places"]).to_pylist()
        gold = np.array([self._gold(claim["row"], claim["span"], 3) for claim in claims])
        kept = np.array([not given[claim["row"]].edited for claim in claims]) | (gold == 1)
        self.table, self.gold = table.filter(kept).combine_chunks(), gold[kept]
        self.row, self.described = self.table["row"].to_numpy(), described(self.table)
        self.word_gold = np.array(
            [
                self._gold(claim["row"], place, 0)
                if place and given[claim["row"]].row.spans is not None
                else np.nan
                for claim, is_kept in zip(claims, kept, strict=True)
                if is_kept
                for place in claim["word_places"]
            ]
        )
        self.weight = np.array([example.weight for example in given])[self.row]
        self.fold = np.array([crc32(" ".join(e.row.against).encode()) % FOLDS for e in given])[
            self.row
        ]

    def _gold(self, number: int, span: Sequence[int], slack: int) -> float:
        """Whether a marked span overlaps this one, by more than `slack` characters or wholly."""
        row = self.given[number].row
        if row.spans is None:
            return 0 if row.passed else np.nan
        overlaps = (
            (min(end, span[1]) - max(start, span[0]), end - start) for start, end in row.spans
        )
        return float(any(overlap > min(slack, size - 1) for overlap, size in overlaps))

    def targets(self, risks: Array) -> Array:
        """Where only the row has a label, a claim's is its share of the blame by these risks."""
        faithful = np.exp(np.bincount(self.row, np.log(np.maximum(1 - risks, 1e-4))))
        blame = np.minimum(risks / np.maximum(1 - faithful[self.row], 1e-6), 1)
        return np.asarray(np.where(np.isnan(self.gold), blame, self.gold))


def _trees(
    rows: Array, gold: Array, weight: Array, fold: Array, path: Path, **settings: Any
) -> Array:
    """Saves trees of all the rows that have a weight, and returns out-of-fold predictions."""

    def fit(used: Array) -> lightgbm.Booster:
        data = lightgbm.Dataset(rows[used], gold[used], weight=weight[used])
        return boost(data, objective="cross_entropy", min_data_in_leaf=40, lambda_l2=10, **settings)

    found = np.zeros(len(rows))
    for n in range(FOLDS):
        found[fold == n] = fit((fold != n) & (weight > 0)).predict(rows[fold == n])
    save_trees(fit(weight > 0), path)
    return found


def fit_screen(folder: Path, claims: Claims) -> tuple[Array, Array]:
    """Returns the out-of-fold risks of the claims and of their words."""
    features, gold = claims.described, claims.word_gold
    owner, sampled = (
        features.of_claim.owner,
        np.random.default_rng(SEED).random(len(gold)) < _SUPPORTED_WORDS,
    )
    weight = claims.weight[owner] * ((gold == 1) + (gold == 0) * sampled / _SUPPORTED_WORDS)
    given = features.word_rows(), gold, weight, claims.fold[owner], folder / judge.WORD_TREES
    words = _trees(*given, rounds=200, learning_rate=0.07, num_leaves=24)
    targets = claims.targets(np.maximum(features.of_claim.max(words), 0.01))
    given = (
        features.claim_rows(words),
        targets,
        claims.weight,
        claims.fold,
        folder / judge.CLAIM_TREES,
    )
    return _trees(*given, rounds=200, learning_rate=0.04, num_leaves=16), words


def fit_judge(folder: Path, given: Sequence[Example]) -> float:
    """Saves the screen and the head, and returns the power that joins the risks of a row."""
    from pairlens.training.head import fit_head  # It needs torch.

    claims = Claims(open_model(folder), given)
    risks, word_risks = fit_screen(folder, claims)
    of_claim = claims.described.of_claim
    words = pa.ListArray.from_arrays(of_claim.offsets, word_risks)
    doubtful = np.flatnonzero(screen.is_doubtful(claims.table, risks)).tolist()
    screened = pa.table({"risk": risks, "word_risks": words})
    read = {
        number: inputs
        for number, _, inputs in entail.head_inputs(
            open_model(folder), claims.table, screened, doubtful
        )
        if inputs
    }
    numbers = np.array(list(read))

    def targets(found: Array | None) -> Array:
        known = risks.copy()
        known[numbers] = risks[numbers] if found is None else found
        return np.asarray(claims.targets(known)[numbers])

    word_gold = claims.word_gold[of_claim.take(numbers).values]
    weights, risks[numbers] = fit_head(
        [*read.values()], targets, word_gold, claims.weight[numbers], claims.fold[numbers]
    )
    save_weights(weights, folder / judge.HEAD)
    return _power(claims, risks)


def fit_linear_judge(
    folder: Path, model: Model, given: Sequence[Example], shift: float = 0, sharpness: float = 1
) -> None:
    """A logistic regression whose weights keep their signs, so that it holds in other languages."""
    claims = Claims(model, given)
    risks = np.full(len(claims.table), 0.5)
    if not model.is_multilingual:
        risks = model.load(judge.Screen).risks(claims.described)[0]
    read = entail.linear_inputs(
        model, claims.table, pa.table({"risk": risks}), [*range(len(risks))]
    )
    columns = joined([inputs for *_, inputs in read if inputs])
    gold = claims.targets(expit(columns["not_entailed"] / 2))
    signs = {name: int(name not in judge.EITHER_WAY) for name in columns}
    fitted = signed_logistic(columns, signs, gold, _RIDGE, claims.weight)
    fitted["1"] += shift
    weights = {name: round(sharpness * weight, 4) for name, weight in fitted.items()}
    (folder / judge.LINEAR).write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")


def _power(claims: Claims, risks: Array) -> float:
    """That under which the rows' labels are likeliest."""
    of_row = Ragged.groups(claims.row, len(claims.given)).lists()
    rows = [
        (1 - risks[own], e)
        for own, e in zip(of_row, claims.given, strict=True)
        if own and not e.edited
    ]

    def loss(power: float) -> float:
        found = np.clip([verdict.joint_support(own.tolist(), power) for own, _ in rows], 0.01, 0.99)
        return -sum(
            e.weight * np.log(p if e.row.passed else 1 - p)
            for p, (_, e) in zip(found, rows, strict=True)
        )

    return round(float(minimize_scalar(loss, bounds=(1, 3), method="bounded").x), 3)
