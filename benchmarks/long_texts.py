"""Processor time and memory of one long row, each in a process of its own under a memory cap."""

from __future__ import annotations

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import time
from pathlib import Path

import pairlens
from pairlens.evaluation import datasets

# Of private, writable memory. Threads reserve far more of that than they touch.
CAP_BYTES = 2_000_000_000


def rows(data: Path) -> dict[str, tuple[str, str | list[str]]]:
    """Prose is MRPC's paraphrases, one after the other."""
    pairs, chance = [p for p in datasets.mrpc(data, "dev") if p.gold], random.Random(0)

    def prose(words: int, first: int = 0) -> tuple[str, str]:
        count = next(n for n in range(999) if sum(len(p.a.split()) for p in pairs[:n]) >= words)
        taken = pairs[first : first + count]
        return " ".join(p.a for p in taken), " ".join(p.b for p in taken)

    def dense() -> str:
        return json.dumps(
            {f"k{n}": [chance.randrange(99), "v"] for n in range(800)}, separators=(",", ":")
        )

    def names() -> str:
        return " ".join(
            "".join(chance.choices("bcdfgklmnprstaeiou", k=8)).title() for _ in range(9000)
        )

    return {
        "950 words": prose(950),
        "9,500 words": prose(9500),
        "minified JSON": (dense(), dense()),
        "9,000 names": (names(), names()),
        "one word repeated": ("no " * 11_900, "no, " * 5900),
        "10 references of 1,500 words": (prose(1500)[0], [prose(1500, n)[1] for n in range(10)]),
        "10,000 short references": (
            pairs[0].a,
            [f"{pairs[n % 999].b[:60]} {n}" for n in range(10_000)],
        ),
        "past the limit": prose(15_000),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--row", help="measure only this row, in this process")
    args = parser.parse_args()
    every = rows(args.data)
    if not args.row:
        # Arrow's own allocator reserves a gigabyte that it never uses, which the cap would count.
        environment = os.environ | {"ARROW_DEFAULT_MEMORY_POOL": "system"}
        for name in every:
            call = "-m", "benchmarks.long_texts", "--data", args.data, "--row", name
            subprocess.run([sys.executable, *call], check=True, env=environment)
        return
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))
    pairlens.compare("This loads the model, and teh speller.", "So it is not timed. " * 20)
    start, result = time.process_time(), pairlens.compare(*every[args.row])
    found = {"row": args.row, "status": result.status, "similarity": result.similarity}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000
    print(json.dumps(found | {"seconds": round(time.process_time() - start, 2), "peak_mb": peak}))


if __name__ == "__main__":
    main()
