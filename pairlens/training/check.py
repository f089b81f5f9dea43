"""The steps that make `check` from a finished `fast`, and its figures."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from pairlens.checking import verdict
from pairlens.checking.claims import Kind
from pairlens.embedding import entailment
from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import Judged
from pairlens.evaluation.measures import Figure, pass_or_fail
from pairlens.models.folder import Model, open_model
from pairlens.models.gmm import stacked
from pairlens.models.regressor import logistic
from pairlens.ragged import Array
from pairlens.stages.pairs import number_checks, shard_cuts
from pairlens.stages.recipes import shard_of
from pairlens.stages.stage import Shard
from pairlens.stages.verdict import claim_features
from pairlens.training.encoder import measure_ranges
from pairlens.training.fitting import SEED, Columns, joined, rows_of

DEBERTA = {
    "repository": "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "revision": "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    "files": ["config.json", "model.safetensors", "tokenizer.json"],
}
NLI_FILES = ("base-train", "edit_premise-train")
_RIDGE = 2
# The features of each factor, with the sign of their weights.
_SIGNS = {
    Kind.STATEMENT: [
        {"contradiction_odds": -1, "flagged": -1, "bigram_overlap": 1},
        dict.fromkeys(("entailment_over_neutral", "log_entailment", "word_overlap", "coverage"), 1)
        | {"missing_number": -1},
    ],
    Kind.SHORT_ANSWER: [
        dict.fromkeys(("entailment_over_neutral", "log_entailment", "coverage", "cosine"), 1)
        | dict.fromkeys(("word_overlap", "bigram_overlap", "letter_overlap", "nothing_else"), 1)
        | dict.fromkeys(("contradiction_odds", "missing_number", "other_number", "flagged"), -1)
    ],
}
DATA = {
    "as in fast": "the encoder, the lexicon and the chunker",
    "statements": "FRANK, valid; SummEdits, evaluation; 1,216 NLI pairs of Bowman et al. 2020",
    "short answers": "EVOUNA's TriviaQA part, without every third question",
}


def shards_of(model: Model, rows: Sequence[Judged], against: str) -> Iterator[tuple[int, Shard]]:
    """Each shard, with the number of its first row."""
    answers, texts, _, _, questions = zip(*rows, strict=True)
    for cut in shard_cuts(answers, texts, checks=True):
        pairs = number_checks(answers[cut], texts[cut], against, questions[cut])
        yield cut.start, shard_of(model, pairs)


def claims_of(model: Model, rows: Sequence[Judged], against: str) -> Columns:
    parts = [(first, claim_features(shard)) for first, shard in shards_of(model, rows, against)]
    return joined([columns | {"row": columns["row"] + first} for first, columns in parts])


def summaries(data: Path) -> list[Judged]:
    return datasets.frank(data, "valid") + datasets.summedits(data, "evaluation")


def inferences(data: Path) -> list[Judged]:
    """Summaries seldom add a plausible fact, as answers do. NLI's neutral pairs teach that."""
    rows = [row for name in NLI_FILES for row in datasets.nli(data, name)[::14]]
    return [Judged(h, [p], label == "entailment", "nli") for p, h, label in rows if p and h]


def short_answers(data: Path) -> list[Judged]:
    """Users often have no question, and one reference in place of TriviaQA's many aliases."""
    random, found = np.random.default_rng(SEED), []
    for _, group in groupby(datasets.evouna(data, "train"), lambda row: row.question):
        rows = list(group)
        aliases, said = rows[0].against, " ".join(row.answer for row in rows if row.passed).lower()
        if random.random() < 0.6:
            aliases = [max(aliases, key=lambda alias: (alias.lower() in said) * len(alias))]
        question = rows[0].question if random.random() < 0.6 else None
        found += [row._replace(against=aliases, question=question) for row in rows]
    return found


def entailment_step(folder: Path, data: Path) -> None:
    (folder / entailment.PIN).write_text(json.dumps(DEBERTA, indent=2) + "\n", encoding="utf-8")
    model, pairs = open_model(folder), []
    for rows, against in (
        (summaries(data)[::30], "source"),
        (short_answers(data)[::150], "reference"),
    ):
        for _, shard in shards_of(model, rows, against):
            claims = shard.table("evidence").to_pylist()
            pairs += [(claim["premise"], claim["hypothesis"]) for claim in claims]
    network = entailment.Entailment(folder)
    measure_ranges(network.checkpoint, network.token_ids(pairs), folder / entailment.RANGES)


def row_supports(claims: Columns, supports: Array, count: int) -> Array:
    """Each row's worst claim, in its best alternative. A row without claims has 0."""
    alternatives, number = np.unique(
        np.column_stack([claims["row"], claims["alternative"]]), axis=0, return_inverse=True
    )
    worst, found = np.ones(len(alternatives)), np.zeros(count)
    np.minimum.at(worst, number.ravel(), supports)
    np.maximum.at(found, alternatives[:, 0], worst)
    return found


def fit_factors(
    claims: Columns, passed: Array, weights: Array, kind: Kind
) -> list[dict[str, float]]:
    """Logistic regressions of claims, learnt from labels of rows. Each weight keeps its sign."""
    learnt = (claims["kind"] == kind) & (claims["decided"] == 0)
    fixed, ones = verdict.decided_support(claims["entailment"]), np.ones(len(learnt))
    signs = [{"1": 0} | factor for factor in _SIGNS[kind]]
    features = [stacked(claims | {"1": ones}, list(factor)).astype(float) for factor in signs]
    spread = np.concatenate([matrix[learnt].std(axis=0) for matrix in features])
    cuts = np.cumsum([len(factor) for factor in signs])[:-1]

    def loss(found: Array) -> float:
        chances = [logistic(x @ w) for x, w in zip(features, np.split(found, cuts), strict=True)]
        supports = np.where(learnt, np.prod(chances, axis=0), fixed)
        rows = np.clip(row_supports(claims, supports, len(passed)), 0.01, 0.99)
        likelihood = weights @ np.log(np.where(passed, rows, 1 - rows))
        return float(_RIDGE * np.sum((found * spread) ** 2) - likelihood)

    start = np.array([sign for factor in signs for sign in factor.values()])
    bounds = [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in start]
    fitted = minimize(loss, start / 10 + (start == 0), method="L-BFGS-B", bounds=bounds).x.round(4)
    return [
        dict(zip(factor, own.tolist(), strict=True))
        for factor, own in zip(signs, np.split(fitted, cuts), strict=True)
    ]


def _balanced(rows: Sequence[Judged]) -> Array:
    """Weights under which a domain's passes and fails count alike, so the domain tells nothing."""
    counts = Counter((row.group, row.passed) for row in rows)
    rarer = {group: min(counts[group, False], counts[group, True]) for group, _ in counts}
    weights = np.array([rarer[row.group] / counts[row.group, row.passed] for row in rows])
    return np.asarray(weights / weights.mean())


def verdict_step(folder: Path, data: Path) -> None:
    model, frank = open_model(folder), datasets.frank(data, "valid")
    edits, made = datasets.summedits(data, "evaluation"), inferences(data)
    # In FRANK, one domain is copied and mostly right, and the other reworded and mostly wrong.
    # Half of that is taken as a lesson about copying.
    pooled = _balanced([row._replace(group="") for row in frank])
    weights = np.concatenate(
        [(_balanced(frank) + pooled) / 2, _balanced(edits), _balanced(made) / 2]
    )
    answers, factors = short_answers(data), {}
    for kind, rows, against, own in (
        (Kind.STATEMENT, frank + edits + made, "source", weights),
        (Kind.SHORT_ANSWER, answers, "reference", np.ones(len(answers))),
    ):
        passed = np.array([row.passed for row in rows])
        factors[kind] = fit_factors(claims_of(model, rows, against), passed, own, kind)
    (folder / verdict.PART).write_text(json.dumps(factors, indent=1) + "\n", encoding="utf-8")


STEPS = (entailment_step, verdict_step)


def has_data(data: Path) -> bool:
    names = datasets.FRANK, datasets.EVOUNA, "summedits", "nli"
    return all((data / name).exists() for name in names)


def results_of(model: Model, rows: Sequence[Judged], against: str) -> Columns:
    """Each row's `support`, its baseline `word_overlap`, its `gold` and its `group`."""
    tables = [shard.table("verdict") for _, shard in shards_of(model, rows, against)]
    found = joined([{n: t[n].to_numpy() for n in ("support", "word_overlap")} for t in tables])
    labels = {"gold": [float(row.passed) for row in rows], "group": [row.group for row in rows]}
    return {name: np.nan_to_num(values) for name, values in found.items()} | {
        name: np.array(values) for name, values in labels.items()
    }


def figures(folder: Path, data: Path) -> list[Figure]:
    """On the test splits. SummEdits's figures are means over its domains, as in its paper."""
    model, found = open_model(folder), []
    for dataset, rows, against in (
        ("frank-test", datasets.frank(data, "test"), "source"),
        ("summedits-test", datasets.summedits(data, "test"), "source"),
        ("evouna-test", datasets.evouna(data, "test"), "reference"),
    ):
        results = results_of(model, rows, against)
        groups = {
            name: rows_of(results, results["group"] == name) for name in np.unique(results["group"])
        }
        for name, column in ((model.name, "support"), ("word overlap", "word_overlap")):
            own = {
                f"{dataset}-{group}": _measured(part[column], part["gold"])
                for group, part in groups.items()
            }
            whole = _measured(results[column], results["gold"])
            if dataset == "summedits-test":
                whole = {m: float(np.mean([each[m] for each in own.values()])) for m in whole}
            for part, values in ({dataset: whole} | own).items():
                found += [Figure(name, part, metric, value) for metric, value in values.items()]
    return found


def _measured(scores: Array, gold: Array) -> dict[str, float]:
    rates = {"pass_rate": (scores >= verdict.THRESHOLD).mean(), "human_pass_rate": gold.mean()}
    return pass_or_fail(scores, gold, verdict.THRESHOLD) | {n: float(r) for n, r in rates.items()}
