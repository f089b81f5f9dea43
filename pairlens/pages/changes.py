"""What `diff` found, as a page."""

from __future__ import annotations

from pairlens.jobs.diff import Changes
from pairlens.pages import render
from pairlens.pages.listing import MOST_PAIRS
from pairlens.report.facts import change_facts


def changes_page(title: str, found: Changes) -> str:
    rows = list(zip(found.changed[:MOST_PAIRS].to_pylist(), found.questions, strict=False))
    facts = change_facts(found.summary)
    return render("changes.html", title=title, facts=facts, rows=rows, total=len(found.changed))
