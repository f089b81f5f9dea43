"""Speed and accuracy of our models and their peers: whole processes, taking turns."""

from __future__ import annotations

import argparse
import json
import shutil
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.corpus import german_pairs, semeval_pairs, write_pairs
from benchmarks.processes import PAIRLENS, Cost, measure
from pairlens.evaluation import datasets

OURS = ("fast", "six-layers", "accurate")
PEERS = Path(__file__).with_name("peers.py").resolve()


def run(system: str, file: Path, onnx_python: str, cold: bool = True) -> Cost:
    """From the start of a process to a written `scored.parquet`."""
    if cold:
        shutil.rmtree(file.parent / "pairlens-data", ignore_errors=True)
    if system in OURS:
        options = "--model", system, "--out", "scored.parquet", "--json"
        return measure(*PAIRLENS, "score", file, *options, folder=file.parent)
    python = onnx_python if "onnx" in system else sys.executable
    return measure(python, PEERS, system, file, "scored.parquet", folder=file.parent)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="+", help="a shipped model, or a name in peers.py")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--pairs", type=int, default=10_000)
    parser.add_argument("--stsb", action="store_true", help="use STS Benchmark's test split")
    parser.add_argument("--german", action="store_true", help="use German pairs")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--onnx-python", default=sys.executable, help="one that has optimum-onnx")
    args = parser.parse_args()
    rated = datasets.stsb(args.data, "test") if args.stsb else []
    pairs = [(p.a, p.b) for p in rated] or (german_pairs if args.german else semeval_pairs)(
        args.data
    )[: args.pairs]
    costs: dict[str, list[Cost]] = {system: [] for system in args.systems}
    found: dict[str, dict[str, float]] = {system: {} for system in args.systems}
    with TemporaryDirectory() as scratch:
        few = write_pairs(Path(scratch, "few.csv"), pairs[:2])
        file = write_pairs(Path(scratch, "pairs.csv"), pairs)
        for system in costs:  # Downloads, and what only a first use costs.
            run(system, few, args.onnx_python)
        for _ in range(args.rounds):
            for system in costs:
                costs[system].append(run(system, file, args.onnx_python))
                scores = pl.read_parquet(Path(scratch, "scored.parquet"))["similarity"]
                if rated:
                    both = pl.DataFrame({"score": scores, "gold": [pair.gold for pair in rated]})
                    found[system]["pearson"] = round(
                        both.select(pl.corr("score", "gold")).item(), 4
                    )
                if system == "fast":
                    for name, again in (("rerun", file), ("two_pairs", few)):
                        found[system][name] = round(run(system, again, "", cold=False).seconds, 1)
    for system, own in costs.items():
        seconds = [round(cost.seconds, 1) for cost in own]
        speed = {"seconds": seconds, "pairs_a_second": round(len(pairs) / median(seconds))}
        memory = {"peak_mb": round(max(cost.total_mb for cost in own))}
        print(json.dumps({"system": system} | speed | memory | found[system]))


if __name__ == "__main__":
    main()
