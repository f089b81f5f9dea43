"""How often `diff --fail-if-worse` alarms, on files that are drawn from the dev twins."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pairlens.evaluation.datasets import Judged
from pairlens.evaluation.intervals import paired_share_interval
from pairlens.jobs.diff import support_change
from pairlens.models.folder import find_model
from pairlens.ragged import Array
from pairlens.training import written
from pairlens.training.claims import check_shards

# Model-written. Each line has a dev twin's number, and its faithful answer in other words.
REWORDINGS = Path(__file__).with_name("rewordings.tsv")
FILES = 2000
# The rows of a file, how many are corrupted, and what becomes of the others.
CHANGES = [
    (24, 24, "unchanged"),
    (24, 6, "unchanged"),
    (200, 20, "unchanged"),
    (200, 20, "reworded"),
    (24, 0, "reworded"),
    (200, 0, "reworded"),
    (24, 0, "reworded either way"),
    (200, 0, "reworded either way"),
]


def checked(rows: Sequence[Judged]) -> Array:
    """For each row, whether it passes, and its support."""
    shards = check_shards(find_model("check"), rows, "source")
    results = (row for _, shard in shards for row in shard.results().to_pylist())
    return np.array([(row["verdict"] == "pass", row["support"] or 0) for row in results])


def versions() -> Array:
    """The results of the faithful, the wrong and the reworded answers."""
    twins = written.twins("dev")
    lines = (line.split("\t") for line in REWORDINGS.read_text("utf-8").splitlines())
    rows = []
    for number, answer in lines:
        faithful, wrong, _ = twins[int(number)]
        rows += [faithful, wrong, faithful._replace(answer=answer.replace(r"\n", "\n"))]
    return checked(rows).reshape(-1, 3, 2).swapaxes(0, 1)


def alarms(results: Array, rows: int, corrupted: int, others: str) -> Array:
    """The shares of files that fail by flipped verdicts, by support, and by either."""
    draw, found = np.random.default_rng(0), []
    for _ in range(FILES):
        old, wrong, reworded = results[:, draw.integers(results.shape[1], size=rows)]
        new = old.copy() if others == "unchanged" else reworded
        if others == "reworded either way":
            swapped = draw.random((rows, 1)) < 0.5
            old, new = np.where(swapped, new, old), np.where(swapped, old, new)
        new[:corrupted] = wrong[:corrupted]
        flips = new[:, 0] - old[:, 0]
        flipped = paired_share_interval(sum(flips > 0), sum(flips < 0), rows)[1] < 0
        fell = support_change(old[:, 1], new[:, 1])["fell"]
        found.append((flipped, fell, flipped or fell))
    return np.asarray(np.mean(found, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="an .npy file that keeps the checks' results")
    cache = parser.parse_args().cache
    results = np.load(cache) if cache and cache.exists() else versions()
    if cache:
        np.save(cache, results)
    flips = results[2, :, 0] - results[0, :, 0]
    print(f"Rewording turns {sum(flips < 0)} passes to fails, and {sum(flips > 0)} the other way.")
    for rows, corrupted, others in CHANGES:
        shares = "flipped verdicts {:.1%}, support {:.1%}, the gate {:.1%}"
        told = shares.format(*alarms(results, rows, corrupted, others))
        print(f"{rows} rows, {corrupted} corrupted, the others {others}: {told}")


if __name__ == "__main__":
    main()
