"""Runs in a new environment, where `.ci/install` has just written `scored.parquet`."""

import platform
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import polars as pl

import pairlens

way, examples = sys.argv[1], Path(sys.argv[2])
assert Path(pairlens.__file__).is_relative_to(sys.prefix), "this is not the installed copy"
assert find_spec("torch") is None, "a plain install must not need torch"

scored = pl.read_parquet("scored.parquet")
pearson = scored.select(pl.corr("similarity", pl.col("score").cast(pl.Float64))).item()
assert (len(scored), scored["similarity"].null_count()) == (1500, 0)
# The cosine of all-MiniLM-L6-v2 has 0.87 on this split, and pairlens must lead it by 0.02.
assert pearson >= 0.87 + 0.02, pearson
assert pairlens.connect().sql("select count(*) from scores").fetchall() == [(1500,)]

# Between them these use the dependencies that scoring a text file does not.
for call in (
    ["match", examples / "tickets.txt", "--out", "matches.xlsx"],
    ["inspect", "matches.xlsx", "--a", "a", "--b", "b"],
    ["train", examples / "graded.csv", "--name", "mine", "--label", "passed"],
):
    done = subprocess.run([sys.executable, "-m", "pairlens", *call], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
print(f"{way}, Python {platform.python_version()}: 1,500 rows at Pearson {pearson:.4f}")
