"""The page of a checked file: its pass rate, and its rows, worst first."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from pairlens.pages import render
from pairlens.pages.chart import histogram
from pairlens.pages.claims import Row, check_card
from pairlens.pages.listing import entries, searched
from pairlens.ragged import Array

_TAGS = ("fail", "pass", "contradicted", "absent", "not checked")


def check_facts(summary: Mapping[str, Any]) -> dict[str, str | None]:
    def counts(name: str) -> str:
        return ", ".join(f"{count:,} {kind}" for kind, count in summary[name].items())

    if not summary["rows"]:
        return {"rows": "0 (no rows)"}
    passed = "{passed:,} of {rows:,}: {pass_rate:.1%}".format_map(summary)
    return {
        "rows": f"{summary['rows']:,} ({counts('status')})",
        "passed": passed + " (95% interval {:.1%} to {:.1%})".format(*summary["interval"]),
        "claims": counts("claims") or "none",
    }


def checks_page(
    title: str, summary: Mapping[str, Any], supports: Array, rows: Iterable[Row], roles: str
) -> str:
    return render(
        "checks.html",
        title=title,
        roles=roles,
        facts={"against": summary["against"]} | check_facts(summary),
        histogram=histogram(supports[~np.isnan(supports)], "support", "rows", 0, 1),
        tags=_TAGS,
        total=summary["rows"],
        entries=entries(map(_entry, rows)),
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
