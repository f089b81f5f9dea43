"""`check` against the same entailment model reading the whole source; and a source's length."""

from __future__ import annotations

import argparse
import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.processes import PAIRLENS, Cost, measure
from benchmarks.speed import PEERS
from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import Judged
from pairlens.evaluation.measures import yes_or_no


def run(system: str, rows: list[Judged], folder: Path) -> Cost:
    """From the start of a process, with a cold workspace, to a written `out.parquet`."""
    shutil.rmtree(folder / "pairlens-data", ignore_errors=True)
    texts = {"text_a": [row.answer for row in rows], "text_b": [row.against[0] for row in rows]}
    pl.DataFrame(texts).write_csv(folder / "rows.csv")
    if system == "check":
        call = "check", "rows.csv", "--a", "text_a", "--source", "text_b", "--out", "out.parquet"
        return measure(*PAIRLENS, *call, folder=folder)
    return measure(sys.executable, PEERS, system, "rows.csv", "out.parquet", folder=folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="*", default=["check", "entailment"])
    parser.add_argument("--data", type=Path, required=True)
    args = parser.parse_args()
    every = datasets.frank(args.data, "test")
    rows = [every[at] for at in np.random.default_rng(0).permutation(len(every))[:200]]
    gold = np.array([row.passed for row in rows], float)
    words = " ".join(dict.fromkeys(row.against[0] for row in every)).split()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for system in args.systems:
            run(system, rows[:1], folder)  # Downloads, and what only a first use costs.
            cost = run(system, rows, folder)
            scores = pl.read_parquet(folder / "out.parquet")
            column = scores["support" if system == "check" else "similarity"].fill_null(0)
            auc = round(yes_or_no(column.to_numpy(), gold)["auc"], 3)
            print(json.dumps({"system": system, "auc": auc} | _shown(cost)), flush=True)
        for size in (500, 5000, 50_000):
            cost = run("check", [every[0]._replace(against=[" ".join(words[:size])])], folder)
            print(json.dumps({"source_words": size} | _shown(cost)), flush=True)


def _shown(cost: Cost) -> dict[str, float]:
    return {"seconds": round(cost.seconds, 1), "peak_mb": round(cost.total_mb)}


if __name__ == "__main__":
    main()
