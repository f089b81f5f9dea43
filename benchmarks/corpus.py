"""Real sentence pairs to measure on."""

from __future__ import annotations

import random
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from pairlens.evaluation import datasets
from pairlens.evaluation.wa import read_lines

Pair = tuple[str, str]


def semeval_rows(data: Path) -> list[list[str]]:
    """The lines of STS 2012 to 2016, scored or not, shuffled."""
    files = sorted((data / "semeval").glob("*/*.tsv"))
    if not files:
        raise SystemExit(f"{data} lacks semeval/. Run `pairlens datasets fetch --data {data}`.")
    rows = [line.split("\t") for file in files for line in read_lines(file)]
    random.Random(0).shuffle(rows)
    return [row for row in rows if len(row) > 2]


def semeval_pairs(data: Path) -> list[Pair]:
    """Those pairs, such that no text stands twice."""
    seen: set[str] = {""}
    pairs = []
    for _, a, b, *_ in semeval_rows(data):
        texts = {a.strip().lower(), b.strip().lower()}
        if len(texts) == 2 and seen.isdisjoint(texts):
            seen |= texts
            pairs.append((a, b))
    return pairs


def german_pairs(data: Path) -> list[Pair]:
    """Those of STS Benchmark's translation and of PAWS-X, shuffled."""
    names = "stsb-multi/train", "stsb-multi/dev", "stsb-multi/test", "pawsx/dev"
    pairs = [(a, b) for name in names for a, b, _ in datasets.in_languages(data, name)["de"]]
    random.Random(0).shuffle(pairs)
    return pairs


def write_pairs(path: Path, pairs: Sequence[Pair]) -> Path:
    pl.DataFrame(pairs, ["text_a", "text_b"], orient="row").write_csv(path)
    return path
