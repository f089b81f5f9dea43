"""The page of a scored file: its distribution, and a list of its pairs."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable
from html import escape
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pairlens.pages.card import Row, asset, card, legend
from pairlens.pages.chart import Axis, Chart
from pairlens.pages.document import document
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
    notice = (
        f'<p class="notice">The list has the first {len(listed):,} of {len(results):,} pairs, and '
        f"leaves out {len(results) - len(listed):,}. The figures above count them all. To get "
        "every row, write .xlsx, .csv or .parquet, or use <code>pairlens sql</code>.</p>"
    ) * (len(listed) < len(results))
    tags = "".join(f"<option>{tag}</option>" for tag in (_ANY_FLAG, *FLAGS, _NO_FLAG, _UNSCORED))
    body = f"""{_overview(model, results)}{notice}{legend()}
<nav><input id="search" type="search" placeholder="Search the texts" aria-label="Search">
<label>Show <select id="tag"><option value="">all</option>{tags}</select></label>
<label>Sort <select id="order"><option value="file">as in the file</option>
<option value="low">lowest first</option><option value="high">highest first</option>
</select></label>
<span id="count" role="status"></span></nav>
<noscript><p class="notice">The list of pairs needs JavaScript.</p></noscript>
<main id="list"></main><button id="more" hidden>Show more</button>
<script id="pairs" type="application/json">[{",".join(listed)}]</script>"""
    return document(title, body, asset("list.js"))


def _entry(row: Row) -> str:
    ok = row["status"] == "ok"
    tags = [*row["flags"], _ANY_FLAG if row["flags"] else _NO_FLAG] if ok else [_UNSCORED]
    texts = [(row[side] or "")[: None if ok else 200] for side in "ab"]
    text = " ".join([*texts, *(str(value)[:200] for value in row["columns"].values())]).lower()
    entry = {"score": row["similarity"], "tags": tags, "text": text, "card": card(row)}
    # Nothing in a script element may look like its end, or like a comment.
    dumped = json.dumps(entry, ensure_ascii=False, separators=(",", ":"))
    return dumped.replace("</", "<\\/").replace("<!", "\\u003c!")


def _overview(model: str, results: pa.Table) -> str:
    scores = results["similarity"].drop_null().to_numpy()
    counts, edges = np.histogram(scores, 20, (0, 5))
    chart = Chart(Axis("similarity", 0, 5), Axis("pairs", 0, max(counts.max(), 5)), 520, 190)
    for count, start, end in zip(counts, edges, edges[1:], strict=False):
        chart.bar(start, end, count, f"{start:g} to {end:g}: {count:,} pairs")
    facts = {
        "model": escape(model),
        "pairs": _counted(results["status"].to_pylist()),
        "mean": f"{scores.mean():.2f} of 5" if len(scores) else "none",
        "flags": _counted(pc.list_flatten(results["flags"]).to_pylist()),
    }
    table = "".join(f"<tr><th>{name}<td>{value}" for name, value in facts.items())
    picture = chart.svg("The number of pairs at each similarity")
    return f'<div class="beside">{picture}<table class="figures">{table}</table></div>'


def _counted(names: list[str]) -> str:
    return ", ".join(f"{n:,}&nbsp;{name}" for name, n in Counter(names).most_common()) or "none"
