"""How time, memory and the workspace grow from a file to one ten times its size."""

from __future__ import annotations

import argparse
import json
import random
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corpus import Pair, semeval_pairs, write_pairs
from benchmarks.processes import PAIRLENS, folder_bytes, measure


def repeated(pairs: list[Pair], count: int) -> list[Pair]:
    """The pairs again and again, in a new order each time, so that no shard is a cache hit."""
    rows: list[Pair] = []
    while len(rows) < count:
        rows += random.Random(len(rows)).sample(pairs, len(pairs))
    return rows[:count]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--pairs", type=int, default=20_000, help="rows of the smaller file")
    parser.add_argument("--max-words", type=int, default=10, help="of a text")
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    pairs = [
        pair
        for pair in semeval_pairs(args.data)
        if max(len(text.split()) for text in pair) <= args.max_words
    ]
    words = sum(len(text.split()) for pair in pairs for text in pair) / (2 * len(pairs))
    print(f"{len(pairs):,} distinct pairs, {words:.1f} words a text, {args.workers} workers")
    print("| pairs | seconds | largest process, MB | all processes, MB | workspace, bytes a pair |")
    costs = []
    for count in (args.pairs, 10 * args.pairs):
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            file = write_pairs(folder / "pairs.csv", repeated(pairs, count))
            options = "--out", "scored.parquet", "--workers", args.workers, "--json"
            costs.append(cost := measure(*PAIRLENS, "score", file, *options, folder=folder))
            summary = json.loads(cost.output)
            if summary["cached"] or summary["rows"] != count:
                raise SystemExit(f"The run was not whole and cold: {summary}")
            kept = folder_bytes(folder / "pairlens-data") / count
        cells = count, cost.seconds, cost.largest_mb, cost.total_mb, kept
        print("|", " | ".join(f"{cell:,.0f}" for cell in cells), "|", flush=True)
    small, large = costs
    ratios = (after / before for before, after in zip(small[:3], large[:3], strict=True))
    print("| ratio |", " | ".join(f"{ratio:.2f}" for ratio in ratios), "| |")


if __name__ == "__main__":
    main()
