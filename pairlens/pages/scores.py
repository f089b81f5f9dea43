"""The page of a scored file: its distribution, and a list of its pairs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pairlens.pages import render
from pairlens.pages.card import Row, card
from pairlens.pages.chart import histogram
from pairlens.pages.listing import entries
from pairlens.records import FLAGS

_ANY_FLAG, _NO_FLAG, _UNSCORED = "any flag", "no flag", "not scored"


def scores_page(title: str, model: str, results: pa.Table, rows: Iterable[Row]) -> str:
    """`results` has `similarity`, `status` and `flags` of all pairs, and `rows` the listed ones."""
    scores = results["similarity"].drop_null().to_numpy()
    return render(
        "scores.html",
        title=title,
        model=model,
        histogram=histogram(scores, "similarity", "pairs", 0, 5),
        mean=scores.mean() if len(scores) else None,
        statuses=Counter(results["status"].to_pylist()),
        flags=Counter(pc.list_flatten(results["flags"]).to_pylist()),
        tags=(_ANY_FLAG, *FLAGS, _NO_FLAG, _UNSCORED),
        total=len(results),
        entries=entries(map(_entry, rows)),
    )


def _entry(row: Row) -> dict[str, Any]:
    ok = row["status"] == "ok"
    tags = [*row["flags"], _ANY_FLAG if row["flags"] else _NO_FLAG] if ok else [_UNSCORED]
    texts = [(row[side] or "")[: None if ok else 200] for side in "ab"]
    text = " ".join([*texts, *(str(value)[:200] for value in row["columns"].values())]).lower()
    return {"score": row["similarity"], "tags": tags, "text": text, "card": card(row)}
