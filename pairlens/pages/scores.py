"""The page of a scored file: its distribution, and a list of its pairs."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pairlens.pages import render
from pairlens.pages.card import Row, card
from pairlens.pages.chart import Axis, Chart
from pairlens.ragged import Array
from pairlens.records import FLAGS

MOST_PAIRS = 10_000
MOST_CHARACTERS = 40_000_000
_ANY_FLAG, _NO_FLAG, _UNSCORED = "any flag", "no flag", "not scored"


def scores_page(title: str, model: str, results: pa.Table, rows: Iterable[Row]) -> str:
    """`results` has `similarity`, `status` and `flags` of all pairs, and `rows` the listed ones."""
    listed, size = [], 0
    for row in islice(rows, MOST_PAIRS):
        listed.append(_entry(row))
        size += len(listed[-1])
        if size > MOST_CHARACTERS:
            break
    scores = results["similarity"].drop_null().to_numpy()
    return render(
        "scores.html",
        title=title,
        model=model,
        histogram=_histogram(scores),
        mean=scores.mean() if len(scores) else None,
        statuses=Counter(results["status"].to_pylist()),
        flags=Counter(pc.list_flatten(results["flags"]).to_pylist()),
        tags=(_ANY_FLAG, *FLAGS, _NO_FLAG, _UNSCORED),
        total=len(results),
        entries=listed,
    )


def _entry(row: Row) -> str:
    """A pair for `list.js`, as JSON that is safe inside a script element."""
    ok = row["status"] == "ok"
    tags = [*row["flags"], _ANY_FLAG if row["flags"] else _NO_FLAG] if ok else [_UNSCORED]
    texts = [(row[side] or "")[: None if ok else 200] for side in "ab"]
    text = " ".join([*texts, *(str(value)[:200] for value in row["columns"].values())]).lower()
    entry = {"score": row["similarity"], "tags": tags, "text": text, "card": card(row)}
    # Nothing in a script element may look like its end, or like a comment.
    dumped = json.dumps(entry, ensure_ascii=False, separators=(",", ":"))
    return dumped.replace("</", "<\\/").replace("<!", "\\u003c!")


def _histogram(scores: Array) -> Chart:
    counts, edges = np.histogram(scores, 20, (0, 5))
    chart = Chart(Axis("similarity", 0, 5), Axis("pairs", 0, max(counts.max(), 5)), 520, 190)
    for count, start, end in zip(counts, edges, edges[1:], strict=False):
        chart.bar(start, end, count, f"{start:g} to {end:g}: {count:,} pairs")
    return chart
