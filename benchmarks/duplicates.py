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
from pairlens.duplicates.candidates import WORDS_SHARE_IF_LONG, duplicate_scores
from pairlens.duplicates.items import TITLE_SHARE, Items, with_bodies
from pairlens.duplicates.templates import find_templates
from pairlens.duplicates.terms import inverse_frequencies, tf_idf
from pairlens.evaluation import datasets
from pairlens.evaluation.measures import yes_or_no
from pairlens.jobs.pairing import items_of, sentence_vectors, whole_items
from pairlens.jobs.runner import InMemory
from pairlens.models.folder import find_model
from pairlens.ragged import Array
from pairlens.storage.reading.text_list import TextList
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


def baselines(cosines: Array, true: Pairs, judged: Pairs | None, recall: float) -> None:
    """Each at the highest threshold at which it has this recall."""

    def above(cosines: Array, threshold: float) -> Pairs:
        return {(a, b) for a, b in np.argwhere(np.triu(cosines >= threshold, 1)).tolist()}

    thresholds = sorted((cosines[pair] for pair in true), reverse=True)
    for name, method in (("SemHash's method", keep_first), ("cosine", above)):
        for threshold in thresholds[max(round(recall * len(true)) - 1, 0) :]:
            if (figures := agreement(method(cosines, threshold), true, judged))["recall"] >= recall:
                print(f"    {name} at {threshold:.3f}", figures)
                break
        else:
            print(f"    {name} never has this recall")


def beside_baselines(rows: pl.DataFrame, cosines: Array, true: Pairs, judged: Pairs | None) -> None:
    dropped = grouped(rows["group_id"].to_list())
    for name, found in (("dropped", dropped), ("with maybes", with_maybes(rows))):
        print(" ", name, figures := agreement(found, true, judged))
        baselines(cosines, true, judged, figures["recall"])


def cross_validate_blend(items: Items, titles: Array, starts: Array, true: Pairs) -> None:
    """How often a ticket has its duplicate among its five nearest, by the shares of the blend.

    Each round draws pairs with replacement, chooses the best blend on them, and tries it on the
    pairs that were not drawn. A fixed blend from a broad optimum should do as well as that choice.
    """
    pairs = np.searchsorted(items.distinct, [[items.first[row] for row in p] for p in sorted(true)])
    asked, wanted = np.concatenate([pairs, pairs[:, ::-1]]).T
    terms = tf_idf(items.counts, inverse_frequencies(items.counts))
    words, queries = (terms[asked] @ terms.T).toarray(), np.arange(len(asked))

    def among_five(title_share: float, words_share: float) -> Array:
        vectors = with_bodies(titles, starts, title_share)
        mix = (1 - words_share) * vectors[asked] @ vectors.T + words_share * words
        own = mix[queries, wanted, None]
        mix[queries, asked] = -1
        return np.asarray(((mix > own).sum(axis=1) < 5).reshape(2, -1).mean(axis=0))

    title_shares, words_shares = (0, 0.15, 0.3, 0.5, 0.7), np.arange(11) / 10
    hits = np.array([among_five(*shares) for shares in product(title_shares, words_shares)])
    print("  among five, by the share of TF-IDF:", words_shares)
    for share, found in zip(title_shares, hits.mean(axis=1).reshape(5, -1), strict=True):
        print(f"    with {share} of the title:", found.round(2))
    shipped, rounds = among_five(TITLE_SHARE, WORDS_SHARE_IF_LONG), []
    for drawn in np.random.default_rng(0).integers(len(pairs), size=(1000, len(pairs))):
        best, unseen = hits[:, drawn].mean(axis=1).argmax(), np.setdiff1d(range(len(pairs)), drawn)
        rounds.append((hits[best, unseen].mean(), shipped[unseen].mean()))
    for name, found in zip(("the peak", "the shipped blend"), np.transpose(rounds), strict=True):
        print(f"  on pairs left out, {name}: {found.mean():.3f} ± {found.std():.3f}")


def tickets(data: Path) -> None:
    file = data / "gitbugs/hadoop_bugs.csv"
    rows = pl.read_csv(file, infer_schema=False)
    place = {id_: n for n, id_ in enumerate(rows["Issue id"])}
    listed = pl.read_csv(data / "gitbugs/hadoop_bugs-combined.csv", infer_schema=False).rows()
    ends = ((place.get(a), place.get(b.strip())) for a, bs in listed for b in bs.split(","))
    true = {(min(a, b), max(a, b)) for a, b in ends if a is not None and b is not None and a != b}
    with TemporaryDirectory() as scratch:
        folder, options = Path(scratch), (file, "--a", "Summary", "--also", "Description", "--json")
        wide = "--top", 5, "--min-similarity", 0, "--out", "pairs.parquet"
        cost = measure(*PAIRLENS, "match", *options, *wide, folder=folder)
        near = {(a - 1, b - 1) for a, b in pl.read_parquet(folder / "pairs.parquet")[:, :2].rows()}
        cold = "--workspace", "cold", "--out", "rows.parquet"
        seconds = measure(*PAIRLENS, "dedupe", *options, *cold, folder=folder).seconds
        marked = pl.read_parquet(folder / "rows.parquet")
    found = {"seconds": round(cost.seconds), "peak_mb": round(cost.total_mb), "known": len(true)}
    print("tickets", json.dumps(found | {"among_five": round(len(near & true) / len(true), 3)}))
    print(f"  dedupe in {seconds:.0f} s drops", marked["duplicate_of"].count())
    texts = [f"{a}\n{b or ''}" for a, b in rows["Summary", "Description"].rows()]
    vectors = encoded([" ".join(t.split()[:150])[:1500] for t in texts])
    terms = TfidfVectorizer(sublinear_tf=True).fit_transform(texts)
    for name, alike in (("TF-IDF", (terms @ terms.T).toarray()), ("cosine", vectors @ vectors.T)):
        five = np.argsort(-alike, axis=1)[:, :6]
        print(" ", name, "among five", np.mean([a in five[b] or b in five[a] for a, b in true]))
    beside_baselines(marked, vectors @ vectors.T, true, None)
    bodies = rows["Description"].fill_null("").to_list()
    given = TextList("tickets", "Summary", rows["Summary"].to_list(), None, bodies)
    items = items_of(given, find_templates(whole_items(given)), find_model("fast"))
    titles = encoded([items.texts[row] for row in items.distinct])
    cross_validate_blend(items, titles, encoded(items.starts or []), true)


def questions(data: Path) -> None:
    pairs = [*datasets.quora(data, "dev"), *datasets.quora(data, "test")]
    texts, gold = [text for pair in pairs for text in pair[:2]], np.array([p.gold for p in pairs])
    judged = {(2 * n, 2 * n + 1) for n in range(len(pairs))}
    true, vectors = {p for p in judged if gold[p[0] // 2]}, encoded(texts)
    scored = pairlens.score(pl.DataFrame({"a": texts[::2], "b": texts[1::2]}))
    similarity = scored["similarity"].fill_null(0).to_numpy()
    cosine = (vectors[::2] * vectors[1::2]).sum(axis=1)
    ranked = {"similarity": similarity, "cosine": cosine}
    ranked["duplicate_score"] = duplicate_scores(similarity, np.outer([1, 0, 0], cosine), False)
    print("Quora, AUC", {name: round(yes_or_no(v, gold)["auc"], 3) for name, v in ranked.items()})
    beside_baselines(pairlens.dedupe(texts), vectors @ vectors.T, true, judged)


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
