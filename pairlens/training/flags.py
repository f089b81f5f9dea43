"""Fits the model that decides which proposed flags are real, and measures the flags."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

import lightgbm
import numpy as np

from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import Rated
from pairlens.evaluation.measures import Figure
from pairlens.linear import out_of_fold
from pairlens.models.folder import Model, open_model
from pairlens.ragged import Array, Ragged
from pairlens.records import FLAGS
from pairlens.similarity.flags import decision
from pairlens.similarity.flags.find import propose
from pairlens.stages.align_words import aligned_words
from pairlens.stages.canonical import canonical_pairs
from pairlens.stages.flags import raised
from pairlens.text.english import English
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.training.fitting import (
    Columns,
    boost,
    fit_probe,
    joined,
    save_trees,
    save_weights,
    shards_of,
)

_PROBE_STRENGTH = 15
_BOOSTING = {"objective": "cross_entropy", "num_leaves": 24, "min_data_in_leaf": 40}
_BOOSTING |= {"learning_rate": 0.05, "bagging_fraction": 0.7, "bagging_freq": 1}
# Each source's weight. Paraphrases are few, and the nearest thing to users' texts.
_WEIGHTS = {"sts": 5.0, "restated": 20.0, "cannot": 4.0, "claim edits": 3.0, "neutral": 0.5}
# The probabilities from which a proposal is a flag, and from which that caps the score.
_THRESHOLDS = 0.54, 0.62
# In place of the first, beside a wordy sentence, such as a claim's evidence.
_WORDY_THRESHOLD = 0.6


def proposals_of(model: Model, pairs: Sequence[Rated]) -> Columns:
    """Each proposal's features, probe `vectors`, two `words`, `pair` and that pair's `gold`."""
    parts, first = [], 0
    for shard, gold in shards_of(model, pairs):
        aligned = shard.get(aligned_words)
        proposed = propose(aligned, model.load(EnglishLexicon).wordnet)
        proposals = [proposal for own in proposed for proposal in own.proposals]
        rows, vectors = decision.feature_rows(aligned.grid, proposals)
        pair, cells = np.array([p.pair for p in proposals], int), aligned.grid.cells
        firsts = np.column_stack([cells.a.first[pair], cells.b.first[pair]])
        heads = firsts + np.array([p.heads for p in proposals], int).reshape(-1, 2)
        keys = aligned.grid.words.each(lambda form: form.key)[heads]
        words = np.array([" ".join(sorted(two)) for two in keys], str)
        own = {"rows": rows, "vectors": vectors, "words": words, "gold": gold[pair]}
        parts.append(own | {"pair": first + pair})
        first += len(gold)
    return joined(parts)


def _shares(found: Columns, chances: Array) -> Array:
    """A pair's label says that one of its proposals is real, so the likeliest gets it."""
    pairs = Ragged.groups(np.unique(found["pair"], return_inverse=True)[1], 0)
    shares = np.empty(len(chances))
    ordered = chances[pairs.values] + 1e-6
    shares[pairs.values] = (ordered / pairs.max(ordered)[pairs.owner]) ** 2
    return np.where(found["gold"] > 0.5, shares, 1)


def fit_flags(folder: Path, sources: dict[str, Columns]) -> None:
    parts = [
        own
        | {
            "pair": own["pair"] * len(sources) + n,
            "weight": np.full(len(own["gold"]), _WEIGHTS.get(name, 1.0)),
        }
        for n, (name, own) in enumerate(sources.items())
    ]
    found = joined(parts)
    gold, kind = found["gold"], found["rows"][:, decision.FEATURES.index("kind")]
    alone = found["rows"][:, decision.FEATURES.index("proposals")] == 1
    lexical = alone & np.isin(kind, [FLAGS.index(flag) for flag in ("antonym", "conflict")])

    def probe(fitted: Array) -> Array:
        rows = fitted & lexical
        return fit_probe(found["vectors"][rows], gold[rows, None] - 0.5, _PROBE_STRENGTH)

    probed = out_of_fold(
        found["words"], lambda fitted, held: found["vectors"][held] @ probe(fitted)
    )
    limits = {"thresholds": np.array(_THRESHOLDS), "wordy_threshold": np.array([_WORDY_THRESHOLD])}
    save_weights({"weights": probe(lexical), **limits}, folder / decision.PROBE)
    rows = np.hstack([found["rows"], probed])
    chances = 1 / found["rows"][:, decision.FEATURES.index("proposals")]
    shares = np.where(gold > 0.5, chances, 1)
    for rounds in (120, 500):
        data = lightgbm.Dataset(
            rows, gold, weight=found["weight"] * shares, feature_name=decision.FEATURES
        )
        rising = [_MONOTONE.get(name, 0) for name in decision.FEATURES]
        trees = boost(data, rounds, monotone_constraints=rising, **_BOOSTING)
        shares = _shares(found, np.asarray(trees.predict(rows)))
    save_trees(trees, folder / decision.TREES)


_FEWER = ("span_elsewhere", "new_words", "later_new", "later_proposed", "negated")
# Monotone constraints: with 1 a feature can only make a flag likelier, and with -1 less likely.
_MONOTONE = dict.fromkeys(("before", "after", "content_before", "content_after", "linked"), 1)
_MONOTONE |= dict.fromkeys(("same_sentence", "antonyms", "probe", "sign"), 1)
_MONOTONE |= dict.fromkeys(("same_side_of_verb", "same_order"), 1)
_MONOTONE |= {f"{side}_coverage{of}": 1 for side in ("near", "far") for of in ("", "_unproposed")}
_MONOTONE |= {f"{side}_{name}": -1 for side in ("near", "far") for name in _FEWER}


def flags_of(model: Model, pairs: Sequence[Rated]) -> Columns:
    """For each flag, whether each pair has it; and `gold`."""
    parts = []
    for shard, gold in shards_of(model, pairs):
        table, ok = raised(shard.table("flags")), shard.get(canonical_pairs).pair
        names, pair = np.array(table["flag"].to_pylist(), str), table["pair"].to_numpy()
        parts.append({flag: np.isin(ok, pair[names == flag]) for flag in FLAGS} | {"gold": gold})
    return joined(parts)


def _one_word_apart(pair: Rated) -> bool:
    """Whether the texts differ in one word, which is no function word."""
    a, b = (re.findall(r"[\w']+", text.lower()) for text in pair[:2])
    changed = [{x, y} for x, y in zip(a, b, strict=False) if x != y]
    return len(a) == len(b) and len(changed) == 1 and English.FUNCTION_WORDS.isdisjoint(changed[0])


def held_out(data: Path, split: str) -> dict[str, list[Rated]]:
    """Pairs in a `dev` and a `test` half. Neither rules nor model saw the `test` half.

    `gold` is 1 where the two texts really differ.
    """
    half = slice(split == "test", None, 2)
    nli = [
        Rated(a, b, float(label == "contradiction"))
        for name in ("contrast-train", "counterfactual-dev")
        for a, b, label in datasets.nli(data, name)
        if label != "neutral"
    ][half]
    edits, claims = datasets.cannot(data, 0)[half], datasets.fever(data, split)
    seen = [datasets.stsb(data, part) for part in ("train", "dev")]
    paraphrases = datasets.without(datasets.mrpc(data, split), *seen)
    same = [pair._replace(gold=0) for pair in datasets.quora(data, split) if pair.gold]
    same += [pair for pair in nli if not pair.gold]
    return {
        "one-word-contradictions": [p for p in edits + nli if p.gold and _one_word_apart(p)],
        "one-word-paraphrases": list(filter(_one_word_apart, same)),
        "refuted-claims": [pair for pair in claims if pair.gold],
        "supported-claims": [pair for pair in claims if not pair.gold],
        "mrpc-paraphrases": [pair._replace(gold=0) for pair in paraphrases if pair.gold],
        "nli": nli,
        "reordered": [Rated(a, b, 1 - gold) for a, b, gold in datasets.paws(data, "test")][half],
    }


def figures(folder: Path, data: Path, split: str = "test") -> list[Figure]:
    """The flagged share of each set, and each flag's precision and recall on NLI and FEVER.

    Those have hardly a swap, so `swap` is measured on PAWS too.
    """
    model, found = open_model(folder), []
    sets = {name: flags_of(model, pairs) for name, pairs in held_out(data, split).items()}
    for name, own in sets.items():
        own["any"] = np.any([own[flag] for flag in FLAGS], axis=0)
        if name not in ("nli", "reordered"):
            found.append(Figure(model.name, name, "flagged", own["any"].mean()))
    claims = [sets[name] for name in ("nli", "refuted-claims", "supported-claims")]
    for flag in (*FLAGS, "any"):
        both = joined([*claims, sets["reordered"]] if flag == "swap" else claims)
        right = float(both["gold"][both[flag]].sum())
        shares = {"precision": max(both[flag].sum(), 1), "recall": both["gold"].sum()}
        found += [Figure(model.name, f"flag-{flag}", m, right / n) for m, n in shares.items()]
    return found
