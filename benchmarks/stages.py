"""Processor time of each stage of a model, and how long the quick commands take."""

from __future__ import annotations

import argparse
import time
from collections import Counter
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pairlens
from benchmarks.corpus import semeval_pairs, write_pairs
from benchmarks.processes import PAIRLENS, measure
from pairlens.models.folder import find_model
from pairlens.recipes import router_of, shard_of, stages_of
from pairlens.stages.pairs import number_pairs, shard_cuts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--pairs", type=int, default=10_000)
    parser.add_argument("--model", default="fast")
    args = parser.parse_args()
    pairs, model = semeval_pairs(args.data)[: args.pairs], find_model(args.model)
    waits = []
    for pair in pairs[:100]:
        start = time.perf_counter()
        pairlens.compare(*pair, model=args.model)
        waits.append(time.perf_counter() - start)
    print(f"warm pairlens.compare: {1000 * median(waits):.1f} ms")

    a, b = zip(*pairs, strict=True)
    spent: Counter[str] = Counter()
    for rows in shard_cuts(a, b):
        last = time.process_time_ns()
        shard = shard_of(model, number_pairs(a[rows], b[rows], router_of(model)))
        for name in ("pairs", *(stage.name for stage in stages_of(model))):
            shard.table(name)
            spent[name] -= last - (last := time.process_time_ns())
    for name, nanoseconds in spent.items():
        print(f"{name}: {nanoseconds / 1e9:.2f} processor seconds")

    with TemporaryDirectory() as scratch:
        file = write_pairs(Path(scratch, "pairs.csv"), pairs)
        for call in (["--help"], ["inspect", file], ["compare", *pairs[0], "--model", args.model]):
            seconds = median(
                measure(*PAIRLENS, *call, folder=file.parent).seconds for _ in range(3)
            )
            print(f"pairlens {call[0]}: {seconds:.2f} s")


if __name__ == "__main__":
    main()
