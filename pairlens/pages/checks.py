"""The page of a checked file: its pass rate, and its rows, worst first."""

from __future__ import annotations

from typing import Any

from pairlens.jobs.check import summary, worst_rows
from pairlens.jobs.runner import Results
from pairlens.pages import render
from pairlens.pages.chart import histogram
from pairlens.pages.claims import check_card
from pairlens.pages.listing import MOST_PAIRS, entries, searched
from pairlens.report.facts import check_facts
from pairlens.report.shown_claims import Row

_TAGS = ("fail", "pass", "contradicted", "absent", "not checked")


def checks_page(results: Results, title: str) -> str:
    figures = summary(results) | {"rows": len(results)}
    supports = results.columns("support")["support"].drop_null().to_numpy()
    return render(
        "checks.html",
        title=title,
        roles=results.source.layout.describe(),
        facts={"against": figures["against"]} | check_facts(figures),
        histogram=histogram(supports, "support", "rows", 0, 1),
        tags=_TAGS,
        total=len(results),
        entries=entries(map(_entry, worst_rows(results, MOST_PAIRS))),
    )


def _entry(row: Row) -> dict[str, Any]:
    texts = [row["a"], row["question"], *(claim["text"] for claim in row["claims"])]
    return {
        "score": row["support"],
        "row": row["row_no"],
        "tags": [row["verdict"] or "not checked", *{c["verdict"] for c in row["claims"]}],
        "text": searched([*texts, *row["columns"].values()]),
        "card": check_card(row),
    }
