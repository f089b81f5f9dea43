"""What `diff` found, as a page."""

from __future__ import annotations

from pairlens.jobs.diff import Changes
from pairlens.pages import render
from pairlens.pages.listing import MOST_PAIRS
from pairlens.report.facts import change_facts


def changes_page(title: str, found: Changes) -> str:
    listed, facts = found.listed, change_facts(found.summary)
    rows = listed[:MOST_PAIRS].to_pylist()
    return render("changes.html", title=title, facts=facts, rows=rows, total=len(listed))
