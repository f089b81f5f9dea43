"""What `diff` found, as a page."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from pairlens.pages import render
from pairlens.pages.listing import MOST_PAIRS
from pairlens.report.facts import change_facts


def changes_page(title: str, summary: Mapping[str, Any], changed: pa.Table) -> str:
    rows = changed[:MOST_PAIRS].to_pylist()
    return render("changes.html", title=title, facts=change_facts(summary), rows=rows)
