"""The steps that make `check` from a finished `fast`, and its figures."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from pairlens.checking import relevance, speech_acts, verdict
from pairlens.checking.claims import Kind
from pairlens.checking.derivation import sums
from pairlens.checking.judge import CLAIM_TREES, LINEAR, WORD_TREES
from pairlens.embedding import entailment, tuned
from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import Judged
from pairlens.evaluation.measures import Figure, pass_or_fail, without_unsure
from pairlens.linear import minimise
from pairlens.models.folder import Model, open_model
from pairlens.models.gmm import stacked
from pairlens.models.regressor import logistic
from pairlens.ragged import Array
from pairlens.recipes import router_of
from pairlens.stages.embed import lexicon_of
from pairlens.stages.verdict import claim_columns
from pairlens.training import calculations, judge, written
from pairlens.training.adaptation import Grouping
from pairlens.training.claims import check_shards, conversation_shards, examples
from pairlens.training.encoder import measure_ranges, write_pin
from pairlens.training.fitting import SEED, Columns, joined
from pairlens.training.relevance import fit_relevance
from pairlens.training.roles import fit_roles
from pairlens.training.steps import writes

DEBERTA = {
    "repository": "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "revision": "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    "files": ["config.json", "model.safetensors", "tokenizer.json"],
}
_RIDGE, _SURE = 2, 0.9
# The features of a short reference, with the sign of their weights.
_SIGNS = (
    dict.fromkeys(("entailment_over_neutral", "log_entailment", "coverage", "cosine"), 1)
    | dict.fromkeys(("word_overlap", "bigram_overlap", "letter_overlap", "nothing_else"), 1)
    | dict.fromkeys(("contradiction_odds", "missing_number", "other_number", "in_passing"), -1)
)
DATA = {
    "as in six-layers": "the encoder, the lexicon and the chunker",
    "roles": "model-labelled sentences and twins, and claims from RAGTruth's train split",
    "calculations": "the model-written twins of arithmetic",
    "statements": "model-written and generated twins; parts of the train splits of TabFact, "
    "InfoTabS and DeFacto; RAGTruth, our train split; FRANK, valid; SummEdits, evaluation; "
    "parts of "
    "BEGIN, ExpertQA, WiCE, FactCG and the NLI pairs of Bowman et al. 2020; model-labelled answers",
    "replies": "model-written conversations as twins, and model-written calls of tools",
    "relevance": "questions of RAGTruth's train split, of EVOUNA and of the model-written twins",
    "uncertainty": "those rows of the same sets that the tuned network never saw; the dev twins",
    "short answers": "EVOUNA's TriviaQA part, without every third question",
}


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


@writes(*speech_acts.PARTS)
def roles_step(folder: Path, data: Path) -> None:
    fit_roles(folder, open_model(folder), data)


@writes(*entailment.PARTS)
def entailment_step(folder: Path, data: Path) -> None:
    write_pin(folder / entailment.PIN, DEBERTA)
    summaries = datasets.frank(data, "valid") + datasets.summedits(data, "evaluation")
    model, pairs = open_model(folder), []
    for rows, against in ((summaries[::30], "source"), (short_answers(data)[::150], "reference")):
        for _, shard in check_shards(model, rows, against):
            claims = shard.table("evidence").to_pylist()
            pairs += [
                (claim["premise"], claim["hypothesis"]) for claim in claims if claim["premise"]
            ]
    network = entailment.Entailment(folder)
    measure_ranges(network.checkpoint, network.token_ids(pairs), folder / entailment.RANGES)


@writes(sums.PART)
def calculations_step(folder: Path, data: Path) -> None:
    rows = [own.faithful for own in written.twins("train") if own.faithful.group == "arithmetic"]
    calculations.fit_calculations(
        folder, calculations.examples(rows, open_model(folder).load(lexicon_of))
    )


@writes(WORD_TREES, CLAIM_TREES, LINEAR, *tuned.PARTS, verdict.PART)
def judge_step(folder: Path, data: Path) -> None:
    _store(folder, {"power": judge.fit_judge(folder, examples(open_model(folder), data))})


@writes(tuned.REPLY_ADAPTERS)
def replies_step(folder: Path, _: Path) -> None:
    from pairlens.training.replies import tune_on_replies  # It needs torch.

    given = written.traces("train"), written.calls(), (folder / tuned.ADAPTERS).read_bytes()
    tune_on_replies(folder, judge.work_folder(open_model(folder), given))


def _store(folder: Path, learnt: dict[str, object]) -> None:
    path = folder / verdict.PART
    known = json.loads(path.read_bytes()) if path.exists() else {}
    path.write_text(json.dumps(known | learnt, indent=1) + "\n", encoding="utf-8")


@writes(verdict.PART)
def short_answer_step(folder: Path, data: Path) -> None:
    """A logistic regression of claims, learnt from labels of rows. Each weight keeps its sign."""
    rows = short_answers(data)[::3]
    shards = check_shards(open_model(folder), rows, "reference")
    claims = joined(
        [(own := claim_columns(shard)) | {"row": own["row"] + first} for first, shard in shards]
    )
    claims = {name: values[~np.isnan(claims["alternative"])] for name, values in claims.items()}
    learnt = (claims["kind"] == Kind.SHORT_ANSWER) & ~claims["decided"]
    others = np.where(
        claims["decided"], verdict.decided_support(claims["entailment"]), 1 - claims["risk"]
    )
    signs, passed = {"1": 0} | _SIGNS, np.array([row.passed for row in rows])
    columns = verdict.short_answer_features(claims) | {"1": np.ones(len(learnt))}
    features = np.nan_to_num(stacked(columns, list(signs)).astype(float))
    spread, grouping = features[learnt].std(axis=0), Grouping(claims, 1, np.zeros(len(rows)))

    def loss(weights: Array) -> float:
        supports = np.where(learnt, logistic(features @ weights), others)
        found = np.clip(grouping.rows(supports), 0.01, 0.99)
        return float(-np.log(np.where(passed, found, 1 - found)).sum())

    fitted = minimise(loss, _RIDGE * spread**2, [*signs.values()]).round(4)
    _store(folder, {"short answer": dict(zip(signs, fitted.tolist(), strict=True))})


@writes(*relevance.PARTS)
def relevance_step(folder: Path, data: Path) -> None:
    fit_relevance(folder, open_model(folder), data)


STEPS = (
    roles_step,
    calculations_step,
    entailment_step,
    judge_step,
    replies_step,
    short_answer_step,
    relevance_step,
)


def has_data(data: Path) -> bool:
    names = "ragtruth begin expertqa wice factcg frank summedits nli evouna".split()
    names += ["infotabs", "tabfact", "defacto"]
    return all((data / name).exists() for name in names)


def _results(model: Model, rows: Sequence[Judged], against: str) -> Columns:
    """For each row: its `support`, the baseline, and the characters that are marked as at fault."""
    shards = check_shards(
        model.with_settings({**model.settings, "refusal": "pass"}), rows, against, router_of(model)
    )
    results = [row for _, shard in shards for row in shard.table("verdict").to_pylist()]
    names = "support", "word_overlap", "unsure"
    found = {name: np.array([row[name] or 0 for row in results]) for name in names}
    counts = []
    for row, result in zip(rows, results, strict=True):
        ours = {
            n for claim in result["claims"] for span in claim["unsupported"] for n in range(*span)
        }
        theirs = {n for span in row.spans or () for n in range(*span)}
        counts.append((len(ours & theirs), len(ours) + len(theirs)))
    return found | {
        "marked": np.array(counts),
        "gold": np.array([row.passed for row in rows], float),
    }


def measured(model: Model, dataset: str, rows: Sequence[Judged], against: str) -> Iterator[Figure]:
    """Overall and by group. SummEdits's figures are means over its domains, as in its paper."""
    results, groups = _results(model, rows, against), np.array([row.group for row in rows])
    parts = {f"{dataset}-{group}": groups == group for group in np.unique(groups)}
    for name, column in ((model.name, "support"), ("word overlap", "word_overlap")):
        own = {
            part: _measures(results[column][at], results["gold"][at]) for part, at in parts.items()
        }
        whole = _measures(results[column], results["gold"])
        if dataset.startswith("summedits"):
            whole = {m: float(np.mean([each[m] for each in own.values()])) for m in whole}
        if name == model.name:
            whole |= _set_aside(results)
        if rows[0].spans is not None and name == model.name:
            shared, marked = results["marked"].sum(axis=0)
            whole["span_f1"] = float(2 * shared / marked)
        for part, values in ({dataset: whole} | own).items():
            yield from (Figure(name, part, metric, value) for metric, value in values.items())


def of_traces(model: Model, split: str) -> Iterator[Figure]:
    """Whole conversations as twins. The baselines check the last reply alone, or count words."""
    traces = written.traces(split)
    logs = [log.up_to_last_reply() for own in traces for log in (own.faithful, own.wrong)]
    gold = np.tile([1.0, 0.0], len(traces))
    for turns in ("all", "last"):
        shards = conversation_shards(model.with_settings({"turns": turns}), logs)
        rows = [row for _, shard in shards for row in shard.table("verdict").to_pylist()]
        found = {
            n: np.array([row[n] or 0 for row in rows])
            for n in ("support", "word_overlap", "unsure")
        }
        own = _measures(found["support"], gold) | _set_aside(found | {"gold": gold})
        yield from (Figure(model.name, f"traces-{split}-{turns}", *item) for item in own.items())
        own = _measures(found["word_overlap"], gold)
        yield from (
            Figure("word overlap", f"traces-{split}-{turns}", *item) for item in own.items()
        )


def figures(folder: Path, data: Path) -> list[Figure]:
    """On the test splits, or on samples of the large ones."""
    model = open_model(folder)
    everyday = [row for own in written.twins("test") for row in own[:2]]
    return [
        *measured(model, "twins-test", everyday, "source"),
        *of_traces(model, "test"),
        *measured(model, "ragtruth-test", datasets.grounded(data, "ragtruth/test"), "source"),
        *measured(model, "frank-test", datasets.frank(data, "test")[::5], "source"),
        *measured(model, "summedits-test", datasets.summedits(data, "test")[::8], "source"),
        *measured(model, "evouna-test", datasets.evouna(data, "test")[::3], "reference"),
    ]


def _measures(scores: Array, gold: Array) -> dict[str, float]:
    """`f1` is of finding the answers that people failed."""
    failed, wrong = scores < verdict.THRESHOLD, gold == 0
    rates = {"pass_rate": 1 - failed.mean(), "human_pass_rate": gold.mean()}
    rates |= {"f1": 2 * (failed & wrong).sum() / (failed.sum() + wrong.sum())}
    rates |= {"faithful_failed": failed[~wrong].mean(), "wrong_passed": 1 - failed[wrong].mean()}
    rates |= {"wrong_if_sure": wrong[scores > _SURE].mean() if (scores > _SURE).any() else 0}
    return pass_or_fail(scores, gold, verdict.THRESHOLD) | {n: float(r) for n, r in rates.items()}


def _set_aside(results: Columns) -> dict[str, float]:
    margins, is_unsure = results["support"] - verdict.THRESHOLD, results["unsure"] > 0
    found = without_unsure((margins >= 0) == (results["gold"] > 0), is_unsure, margins)
    found["wrong_passed_as_sure"] = ((margins >= 0) & ~is_unsure)[results["gold"] == 0].mean()
    return {name: float(value) for name, value in found.items() if value is not None}
