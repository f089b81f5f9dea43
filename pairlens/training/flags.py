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
from pairlens.flags import decision
from pairlens.flags.find import read_pairs
from pairlens.models.folder import Model, open_model
from pairlens.ragged import Array, Ragged
from pairlens.records import FLAGS
from pairlens.stages.align_words import aligned_words
from pairlens.stages.canonical import canonical_pairs
from pairlens.stages.flags import raised
from pairlens.text.english import English
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.training.fitting import (
    Columns,
    boost,
    joined,
    out_of_fold,
    ridge,
    save_trees,
    save_weights,
    shards_of,
)
from pairlens.training.word_edits import word_edits

NLI_FILES = ("base-train", "edit_premise-train", "edit_other-train", "counterfactual-train")
_EDITS, _CLAIM_EDITS, _PROBE_STRENGTH = 30_000, 7000, 15
# Each source's weight. Paraphrases are few, and the nearest thing to users' texts.
_WEIGHTS = {"claims": 5.0, "sts": 4.0}
# At this STS rating or above, people say that only unimportant details differ.
_PARAPHRASE = 3.6


def has_data(data: Path) -> bool:
    needed = "nli", "cannot", datasets.PAWS, datasets.FEVER
    return all((data / name).exists() for name in needed)


def labelled_pairs(model: Model, data: Path, rated: Sequence[Rated]) -> dict[str, list[Rated]]:
    """By source. `gold` is the chance that a pair has a real difference. `rated` is STS's."""
    nli = [row for name in NLI_FILES for row in datasets.nli(data, name) if all(row)]
    sentences = {text: text for row in nli for text in row[:2]}
    entailed = {b: a for a, b, label in nli if label == "entailment" and len(a.split()) <= 45}
    return {
        "nli": [Rated(a, b, float(label == "contradiction")) for a, b, label in nli],
        "edits": word_edits(model, sentences, _EDITS),
        "claim edits": word_edits(model, entailed, _CLAIM_EDITS),
        "cannot": datasets.cannot(data, 1),
        "claims": datasets.fever(data, "dev"),
        "sts": [Rated(a, b, 0) for a, b, gold in rated if gold >= _PARAPHRASE],
        "paws": [Rated(a, b, 1 - gold) for a, b, gold in datasets.paws(data, "train")],
    }


def proposals_of(model: Model, pairs: Sequence[Rated]) -> Columns:
    """Each proposal's features, probe `vectors`, two `words`, `pair` and that pair's `gold`."""
    parts, first = [], 0
    for shard, gold in shards_of(model, pairs):
        aligned = shard.get(aligned_words)
        readings = read_pairs(aligned, model.load(EnglishLexicon).wordnet)
        proposals = [proposal for reading in readings for proposal in reading.proposals]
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
        return ridge(found["vectors"][rows], gold[rows, None] - 0.5, _PROBE_STRENGTH)

    probed = out_of_fold(
        found["words"], lambda fitted, held: found["vectors"][held] @ probe(fitted)
    )
    save_weights({"weights": probe(lexical)}, folder / decision.PROBE)
    rows = np.hstack([found["rows"], probed])
    chances = 1 / found["rows"][:, decision.FEATURES.index("proposals")]
    shares = np.where(gold > 0.5, chances, 1)
    for rounds in (80, 300):
        data = lightgbm.Dataset(
            rows, gold, weight=found["weight"] * shares, feature_name=decision.FEATURES
        )
        settings = {"objective": "cross_entropy", "min_data_in_leaf": 40, "feature_fraction": 0.5}
        rising = [_MONOTONE.get(name, 0) for name in decision.FEATURES]
        trees = boost(data, rounds, num_leaves=24, monotone_constraints=rising, **settings)
        shares = _shares(found, np.asarray(trees.predict(rows)))
    save_trees(trees, folder / decision.TREES)


_FEWER = ("new_words", "later_new", "later_proposed", "negated")
# Monotone constraints: with 1 a feature can only make a flag likelier, and with -1 less likely.
_MONOTONE = dict.fromkeys(("before", "after", "content_before", "content_after", "linked"), 1)
_MONOTONE |= dict.fromkeys(("same_sentence", "antonyms", "probe"), 1)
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
    }


def figures(folder: Path, data: Path, split: str = "test") -> list[Figure]:
    """The flagged share of each set, and each flag's precision and recall on NLI and FEVER."""
    model, found = open_model(folder), []
    sets = {name: flags_of(model, pairs) for name, pairs in held_out(data, split).items()}
    for name, own in sets.items():
        own["any"] = np.any([own[flag] for flag in FLAGS], axis=0)
        if name != "nli":
            found.append(Figure(model.name, name, "flagged", own["any"].mean()))
    both = joined([sets[name] for name in ("nli", "refuted-claims", "supported-claims")])
    for flag in (*FLAGS, "any"):
        right = float(both["gold"][both[flag]].sum())
        shares = {"precision": max(both[flag].sum(), 1), "recall": both["gold"].sum()}
        found += [Figure(model.name, f"flag-{flag}", m, right / n) for m, n in shares.items()]
    return found
