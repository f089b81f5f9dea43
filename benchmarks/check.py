"""The speed of `check` against a network that reads the whole source, and how it scales."""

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


def side_by_side(systems: list[str], rows: list[Judged], rounds: int, folder: Path) -> None:
    costs: dict[str, list[Cost]] = {system: [] for system in systems}
    for system in systems:
        run(system, rows[:1], folder)  # Downloads, and what only a first use costs.
    for _, system in product(range(rounds), systems):
        costs[system].append(run(system, rows, folder))
    for system, own in costs.items():
        print(json.dumps({"system": system, "rows": len(rows)} | _shown(*own)), flush=True)


def short_rows(count: int) -> list[Judged]:
    """No two are alike. One in 100 is reworded, so that the judge is loaded and read throughout."""
    rows = []
    for number in range(count):
        source = f"Parcel {number} left the depot. It weighs {number % 40 + 1} kg."
        answer = f"Parcel {number} {'left' if number % 100 else 'has gone from'} the depot."
        rows.append(Judged(answer, [source], True, "short"))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="*", default=["check", "modernbert"])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", choices=("speed", "length", "memory"))
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    every = datasets.grounded(args.data, "ragtruth/test")
    distinct = list({tuple(r.against): r for r in Random(0).sample(every, len(every))}.values())
    others = datasets.grounded(args.data, "ragtruth/train")
    articles = (row.against[0] for row in every + others if row.group == "Summary")
    words = " ".join(dict.fromkeys(articles)).split()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if args.only in (None, "speed"):
            side_by_side(args.systems, distinct, args.rounds, folder)
        for size in (500, 5000, 50_000) if args.only in (None, "length") else ():
            cost = run("check", [distinct[0]._replace(against=[" ".join(words[:size])])], folder)
            print(json.dumps({"source_words": size} | _shown(cost)), flush=True)
        for count in (2000, 20_000) if args.only in (None, "memory") else ():
            cost = run("check", short_rows(count), folder)
            print(json.dumps({"short_rows": count} | _shown(cost)), flush=True)


def _shown(*costs: Cost) -> dict[str, object]:
    return {
        "seconds": [round(own.seconds, 1) for own in costs],
        "peak_mb": round(max(own.total_mb for own in costs)),
        "largest_process_mb": round(max(own.largest_mb for own in costs)),
    }


if __name__ == "__main__":
    main()
