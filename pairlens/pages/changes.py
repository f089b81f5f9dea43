"""What `diff` found, in words and as a page."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from pairlens.pages import render
from pairlens.pages.listing import MOST_PAIRS


def change_facts(summary: Mapping[str, Any]) -> dict[str, str]:
    low, high = summary["interval"]
    if summary["measure"] == "pass_rate":
        level = "{old:.1%} to {new:.1%}".format_map(summary)
        change = f"{summary['change']:+.1%} (95% interval {low:+.1%} to {high:+.1%})"
    else:
        level = "{old:.3f} to {new:.3f}".format_map(summary)
        change = f"{summary['change']:+.3f} (95% interval {low:+.3f} to {high:+.3f})"
    unclear = "no clear change: chance could explain it"
    return {
        "rows": "{rows:,} ({better:,} better, {worse:,} worse)".format_map(summary),
        summary["measure"].replace("_", " "): level,
        "change": change,
        "result": "worse" if high < 0 else "better" if low > 0 else unclear,
    }


def changes_page(title: str, summary: Mapping[str, Any], changed: pa.Table) -> str:
    rows = changed[:MOST_PAIRS].to_pylist()
    return render("changes.html", title=title, facts=change_facts(summary), rows=rows)
