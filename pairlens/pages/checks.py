"""The page of a checked file: its pass rate, and its rows, worst first."""

from __future__ import annotations

from itertools import starmap
from typing import Any

from pairlens.jobs.check import summary, worst_rows
from pairlens.jobs.runner import Results
from pairlens.pages import render
from pairlens.pages.chart import histogram
from pairlens.pages.claims import check_card
from pairlens.pages.listing import MOST_PAIRS, entries, searched
from pairlens.report.facts import check_facts
from pairlens.report.shown_claims import Row, remarks, standing
from pairlens.stages.verdict import threshold_of

_TAGS = (
    *("fail", "pass", "unsure", "contradicted", "absent", "refused", "not checked"),
    *("retrieval", "generation", "wrong citation", "off topic"),
)


def checks_page(results: Results, title: str) -> str:
    figures = summary(results) | {"rows": len(results)}
    supports = results.columns("support")["support"].drop_null().to_numpy()
    return render(
        "checks.html",
        title=title,
        roles=results.source.layout.describe(),
        facts=check_facts(figures) | {"against": figures["against"]},
        histogram=histogram(supports, "support", "rows", 0, 1),
        threshold=threshold_of(results.model),
        tags=_TAGS,
        total=len(results),
        entries=entries(starmap(_entry, enumerate(worst_rows(results, MOST_PAIRS)))),
    )


def _entry(rank: int, row: Row) -> dict[str, Any]:
    tags = [row["verdict"] or "not checked", *{claim["verdict"] for claim in row["claims"]}]
    texts = [row["a"], row["question"], *row["texts"], *row["references"]]
    texts += [own["text"] for own in row["conversation"] if own["index"] is None][:-1]
    return {
        "score": rank,
        "row": row["row_no"],
        "sure": None if row["error_chance"] is None else 1 - row["error_chance"],
        "tags": [*tags, *standing(row), *remarks(row)],
        "text": searched([*texts, *row["columns"].values()]),
        "card": check_card(row),
    }
