"""The speed of `check` against a network that reads the whole source; and a source's length."""

from __future__ import annotations

import argparse
import json
import shutil
import sys
from itertools import product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.processes import PAIRLENS, Cost, measure
from benchmarks.speed import PEERS
from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import Judged


def run(system: str, rows: list[Judged], folder: Path) -> Cost:
    """From the start of a process, with a cold workspace, to a written `out.parquet`."""
    shutil.rmtree(folder / "pairlens-data", ignore_errors=True)
    frame = pl.DataFrame(
        {"text_a": [row.answer for row in rows], "text_b": [row.against for row in rows]}
    )
    if system == "check":
        frame.with_columns(
            question=pl.Series([row.question for row in rows], dtype=pl.String)
        ).write_ndjson(folder / "rows.jsonl")
        call = "check", "rows.jsonl", "--a", "text_a", "--source", "text_b", "--out", "out.parquet"
        return measure(*PAIRLENS, *call, folder=folder)
    frame.with_columns(pl.col("text_b").list.join("\n")).write_csv(folder / "rows.csv")
    return measure(sys.executable, PEERS, system, "rows.csv", "out.parquet", folder=folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="*", default=["check", "modernbert"])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sample", choices=("distinct", "whole"), action="append")
    args = parser.parse_args()
    every = datasets.grounded(args.data, "ragtruth/test")
    distinct = list({tuple(r.against): r for r in Random(0).sample(every, len(every))}.values())
    # RAGTruth has six answers to each source.
    sources = [row.against for row in distinct[:25]]
    samples = {"distinct": distinct, "whole": [row for row in every if row.against in sources]}
    others = datasets.grounded(args.data, "ragtruth/train")
    articles = (row.against[0] for row in every + others if row.group == "Summary")
    words = " ".join(dict.fromkeys(articles)).split()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for sample, system in product(args.sample or samples, args.systems):
            rows = samples[sample]
            run(system, rows[:1], folder)  # Downloads, and what only a first use costs.
            about = {"system": system, "sample": sample, "rows": len(rows)}
            print(json.dumps(about | _shown(run(system, rows, folder))), flush=True)
        for size in (500, 5000, 50_000):
            cost = run("check", [distinct[0]._replace(against=[" ".join(words[:size])])], folder)
            print(json.dumps({"source_words": size} | _shown(cost)), flush=True)


def _shown(cost: Cost) -> dict[str, float]:
    return {"seconds": round(cost.seconds, 1), "peak_mb": round(cost.total_mb)}


if __name__ == "__main__":
    main()
