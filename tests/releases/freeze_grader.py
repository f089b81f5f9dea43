"""Freezes a grader that reads entailment, with its grades. Run it with the release's own code."""

import json
import os
import tarfile
import tempfile
from pathlib import Path

import polars as pl
from freeze import owned_by_nobody

import pairlens
from pairlens.models import folder

HERE = Path(__file__).resolve().parent
QUIZZES = HERE.parents[1] / "pairlens/training/examples/quizzes-dev.jsonl"
SHARES = {"M": 1, "P": 0.5, "D": 0, "-": 0}

if __name__ == "__main__":
    lines = map(json.loads, QUIZZES.read_text("utf-8").splitlines())
    rows = pl.DataFrame(
        {"question": own["question"], "reference": own["points"][0], "answer": answer}
        | {"points": 4.0 * SHARES[outcome]}
        for own in [own for own in lines if len(own["points"]) == 1][:8]
        for answer, outcome, _ in own["answers"]
    )
    is_new = pl.int_range(pl.len()) % 5 < 2
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        columns = {"label": "points", "question": "question"}
        pairlens.train(rows.filter(~is_new), name="mine", model="six-layers", **columns)
        graded = pairlens.score(rows.filter(is_new), model="mine")
        graded.select(*rows.columns, released="predicted_label").write_ndjson("expected.jsonl")
        with tarfile.open(HERE / f"grader-model-{folder.FORMAT}.tar.xz", "x:xz") as archive:
            for name in ("pairlens-data", "expected.jsonl"):
                archive.add(name, filter=owned_by_nobody)
