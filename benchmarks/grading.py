"""Grading on SciEntsBank: accuracy beside TF-IDF, the time to train, and fooling answers."""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import pairlens
from benchmarks.fooling import generated
from benchmarks.processes import PAIRLENS, measure
from pairlens.evaluation.measures import classified, review_curve

SPLITS = ("unseen-answers", "unseen-questions", "unseen-domains")


def tf_idf(train: pl.DataFrame, test: pl.DataFrame) -> list[str]:
    """A classifier for each question. For a new one, one of the cosine to the reference."""
    terms = TfidfVectorizer().fit([*train["answer"], *train["reference"]])

    def cosines(rows: pl.DataFrame) -> np.ndarray:
        a, b = (terms.transform(rows[name].to_list()) for name in ("answer", "reference"))
        return np.asarray(a.multiply(b).sum(axis=1))

    found = LogisticRegression().fit(cosines(train), train["label3"]).predict(cosines(test))
    for (question,), own in train.group_by("question_id"):
        asked = (test["question_id"] == question).to_numpy()
        if asked.any() and own["label3"].n_unique() > 1:
            model = make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LogisticRegression(C=30))
            model.fit(own["answer"].to_list(), own["label3"].to_list())
            found[asked] = model.predict(test.filter(asked)["answer"].to_list())
    return list(found)


def figures(predicted: list[str], rows: pl.DataFrame) -> dict[str, float]:
    ours, gold = (
        np.array([own or "incorrect" for own in predicted]),
        np.array(rows["label3"].to_list()),
    )
    two_way = float(np.mean((ours == "correct") == (gold == "correct")))
    return {n: round(v, 3) for n, v in (classified(ours, gold) | {"two_way": two_way}).items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    folder = parser.parse_args().data.resolve() / "semeval2013"
    train = folder / "scientsbank-train.csv"
    with TemporaryDirectory() as scratch:
        columns = "--a answer --b reference --question question --label label3 --name mine".split()
        cost = measure(*PAIRLENS, "train", train, *columns, "--json", folder=Path(scratch))
        print(json.dumps({"seconds": round(cost.seconds)} | json.loads(cost.output)["trained"]))
        model = Path(scratch, "pairlens-data/models/mine")
        for split in SPLITS:
            rows = pl.read_csv(folder / f"scientsbank-test-{split}.csv")
            graded = pairlens.score(rows, model=model)
            right = (graded["predicted_label"] == rows["label3"]).fill_null(False).to_numpy()
            found = {
                "ours": figures(graded["predicted_label"].to_list(), rows),
                "tf_idf": figures(tf_idf(pl.read_csv(train), rows), rows),
                "review": review_curve(right, graded["confidence"].fill_null(0).to_numpy()),
            }
            print(split, json.dumps(found), flush=True)
            if split == SPLITS[0]:
                before = graded.select("id", before="predicted_label")
                made = pairlens.score(generated(rows), model=model).join(before, on="id")
                label = pl.col("predicted_label")
                rates = {
                    "passed": (label == "correct").mean(),
                    "kept": (label == pl.col("before")).mean(),
                }
                print(*made.group_by("kind").agg(pl.len(), **rates).sort("kind").rows(), sep="\n")


if __name__ == "__main__":
    main()
