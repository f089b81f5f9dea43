"""Time, memory and recall of `pairlens match` on a long list with planted duplicates, and the
time of a query to an `Index` of that list."""

from __future__ import annotations

import argparse
import json
import random
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import polars as pl

import pairlens
from benchmarks.corpus import semeval_rows
from benchmarks.processes import PAIRLENS, measure
from pairlens.evaluation import datasets


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--texts", type=int, default=50_000)
    args = parser.parse_args()
    planted = [pair[:2] for pair in datasets.stsb(args.data, "dev") if pair.gold >= 4.5]
    others = [row[1:3] for row in semeval_rows(args.data)]
    sets = [datasets.stsb(args.data, split) for split in ("train", "dev", "test")]
    if (args.data / datasets.PAWS).is_file():  # SemEval's sets alone have too few texts.
        sets += [datasets.paws(args.data, split) for split in ("train", "test")]
    others += [[pair.a, pair.b] for pairs in sets for pair in pairs]
    for split in ("train", "test"):
        others += [[pair.a, pair.b] for pair in datasets.ists(args.data, split)]
    texts = list(dict.fromkeys(text for pair in (*planted, *others) for text in pair))[: args.texts]
    random.Random(0).shuffle(texts)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        pl.DataFrame({"text": texts}).write_parquet(folder / "texts.parquet")
        options = "--top", 2, "--out", "pairs.parquet", "--json"
        cost = measure(*PAIRLENS, "match", "texts.parquet", *options, folder=folder)
        found = set(map(frozenset, pl.read_parquet(folder / "pairs.parquet")["a", "b"].rows()))
    recall = sum(frozenset(pair) in found for pair in planted) / len(planted)
    figures = {"texts": len(texts), "seconds": round(cost.seconds), "peak_mb": round(cost.total_mb)}
    counts = {name: json.loads(cost.output)[name] for name in ("scored", "pairs", "groups")}
    print(json.dumps(figures | counts | {"planted": len(planted), "found": round(recall, 3)}))
    index, waits = pairlens.Index(texts), []
    for pair in datasets.mrpc(args.data, "dev")[:200]:
        start = time.perf_counter()
        index.query(" ".join(pair.a.split()[:13]))
        waits.append(1000 * (time.perf_counter() - start))
    print(json.dumps({"query_ms": round(median(waits)), "95th": round(sorted(waits)[190])}))


if __name__ == "__main__":
    main()
