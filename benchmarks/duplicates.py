"""`match` and `dedupe` on Hadoop's tickets and Quora's questions, beside plain methods."""

from __future__ import annotations

import argparse
import json
import time
from collections.abc import Sequence
from itertools import combinations, islice, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer

import pairlens
from benchmarks.processes import PAIRLENS, measure
from pairlens.evaluation import datasets
from pairlens.evaluation.measures import yes_or_no
from pairlens.jobs.pairing import sentence_vectors
from pairlens.jobs.runner import InMemory
from pairlens.matching.candidates import duplicate_scores
from pairlens.models.folder import find_model
from pairlens.ragged import Array
from pairlens.text.english_lexicon import EnglishLexicon

Pairs = set[tuple[int, int]]


def encoded(texts: list[str]) -> Array:
    return sentence_vectors(InMemory(find_model("fast")), texts, multilingual=False)


def with_maybes(rows: pl.DataFrame) -> Pairs:
    """The pairs of one group, and each maybe with the group that it points to."""
    kept = rows["duplicate_of"].fill_null(pl.Series(range(1, len(rows) + 1)))
    members: dict[int, list[int]] = {}
    for row, first in enumerate(kept):
        members.setdefault(first, []).append(row)
    marked = ((row, n) for row, n in enumerate(rows["maybe_duplicate_of"]) if n is not None)
    pairs = {(min(row, other), max(row, other)) for row, n in marked for other in members[n]}
    return pairs | grouped(rows["group_id"].to_list())


def grouped(groups: Sequence[int | None]) -> Pairs:
    members: dict[int | None, list[int]] = {}
    for row, group in enumerate(groups):
        members.setdefault(group, []).append(row)
    return {pair for n, rows in members.items() if n is not None for pair in combinations(rows, 2)}


def keep_first(cosines: Array, threshold: float) -> Pairs:
    """SemHash's method: a row repeats the nearest earlier row that is kept, if that is near."""
    groups, kept = list(range(len(cosines))), np.zeros(len(cosines), bool)
    for row, own in enumerate(cosines):
        nearest = int(np.argmax(own * kept))
        kept[row] = not (kept[nearest] and own[nearest] >= threshold)
        groups[row] = row if kept[row] else nearest
    return grouped(groups)


def agreement(found: Pairs, true: Pairs, judged: Pairs | None) -> dict[str, float]:
    """Without `judged`, every pair that is not known to be a duplicate counts as none."""
    right, said = len(found & true), max(len(found & judged if judged else found), 1)
    shares = {"precision": right / said, "recall": right / len(true)}
    return {n: round(v, 3) for n, v in (shares | {"f1": 2 * right / (said + len(true))}).items()}


def baselines(cosines: Array, true: Pairs, judged: Pairs | None) -> None:
    def above(cosines: Array, threshold: float) -> Pairs:
        return {(a, b) for a, b in np.argwhere(np.triu(cosines, 1) >= threshold).tolist()}

    for name, method in (("SemHash's method", keep_first), ("cosine", above)):
        thresholds = np.arange(0.6, 0.995, 0.01).round(2).tolist()
        tried = [agreement(method(cosines, t), true, judged) | {"at": t} for t in thresholds]
        print(" ", name, max(tried, key=lambda figures: figures["f1"]))


def tickets(data: Path) -> None:
    file = data / "gitbugs/hadoop_bugs.csv"
    rows = pl.read_csv(file, infer_schema=False)
    place = {id_: n for n, id_ in enumerate(rows["Issue id"])}
    listed = pl.read_csv(data / "gitbugs/hadoop_bugs-combined.csv", infer_schema=False).rows()
    ends = ((place.get(a), place.get(b.strip())) for a, bs in listed for b in bs.split(","))
    true = {(min(a, b), max(a, b)) for a, b in ends if a is not None and b is not None and a != b}
    with TemporaryDirectory() as scratch:
        folder, given = Path(scratch), (file, "--a", "Summary", "--also", "Description", "--json")
        wide = "--top", 5, "--min-similarity", 0, "--out", "pairs.parquet"
        cost = measure(*PAIRLENS, "match", *given, *wide, folder=folder)
        near = {(a - 1, b - 1) for a, b in pl.read_parquet(folder / "pairs.parquet")[:, :2].rows()}
        cold = "--workspace", "cold", "--out", "rows.parquet"
        seconds = measure(*PAIRLENS, "dedupe", *given, *cold, folder=folder).seconds
        marked = pl.read_parquet(folder / "rows.parquet")
    found = {"seconds": round(cost.seconds), "peak_mb": round(cost.total_mb), "known": len(true)}
    print("tickets", json.dumps(found | {"among_five": round(len(near & true) / len(true), 3)}))
    print(f"  dedupe in {seconds:.0f} s drops", marked["duplicate_of"].count())
    print("  dropped", agreement(grouped(marked["group_id"].to_list()), true, None))
    print("  with maybes", agreement(with_maybes(marked), true, None))
    texts = [f"{a}\n{b or ''}" for a, b in rows["Summary", "Description"].rows()]
    vectors = encoded([" ".join(t.split()[:150])[:1500] for t in texts])
    terms = TfidfVectorizer(sublinear_tf=True).fit_transform(texts)
    for name, alike in (("TF-IDF", (terms @ terms.T).toarray()), ("cosine", vectors @ vectors.T)):
        five = np.argsort(-alike, axis=1)[:, :6]
        print(" ", name, "among five", np.mean([a in five[b] or b in five[a] for a, b in true]))
    baselines(vectors @ vectors.T, true, None)


def questions(data: Path) -> None:
    pairs = datasets.quora(data, "test")
    texts, gold = [text for pair in pairs for text in pair[:2]], np.array([p.gold for p in pairs])
    judged = {(2 * n, 2 * n + 1) for n in range(len(pairs))}
    true, vectors = {p for p in judged if gold[p[0] // 2]}, encoded(texts)
    scored = pairlens.score(pl.DataFrame({"a": texts[::2], "b": texts[1::2]}))
    similarity = scored["similarity"].fill_null(0).to_numpy()
    cosine = (vectors[::2] * vectors[1::2]).sum(axis=1)
    ranked = {"similarity": similarity, "cosine": cosine}
    ranked["duplicate_score"] = duplicate_scores(similarity, cosine, 0 * cosine, bodies=False)
    print("Quora, AUC", {name: round(yes_or_no(v, gold)["auc"], 3) for name, v in ranked.items()})
    marked = pairlens.dedupe(texts)
    print("  dropped", agreement(grouped(marked["group_id"].to_list()), true, judged))
    print("  with maybes", agreement(with_maybes(marked), true, judged))
    baselines(vectors @ vectors.T, true, judged)


def near_identical(_: Path) -> None:
    """Rows that share all but two words, so that each is a candidate for every other."""
    lexicon = find_model("fast").load(EnglishLexicon).wordnet
    nouns = [
        w
        for w, kind, n in zip(lexicon.words, lexicon.classes, lexicon.counts, strict=True)
        if kind == 1 and n > 3 and w.isalpha() and len(w) > 2
    ]
    for count in (750, 1500, 3000):
        texts = [
            f"The nightly backup job failed again on the main server, says the {a} of the {b}."
            for a, b in islice(product(nouns[::7][:60], nouns[3::7][:60]), count)
        ]
        began = time.monotonic()
        kept = len(pairlens.dedupe(texts, drop=True))
        print(f"{count} near-identical rows: {time.monotonic() - began:.0f} s, {kept} kept")


def main() -> None:
    parts = {"tickets": tickets, "questions": questions, "near-identical": near_identical}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", choices=parts)
    args = parser.parse_args()
    for name in [args.only] if args.only else parts:
        parts[name](args.data.resolve())


if __name__ == "__main__":
    main()
