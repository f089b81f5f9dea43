"""Summaries for Prefect's UI. They name files, and hold none of the scored texts."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from prefect.artifacts import create_markdown_artifact

from pairlens.storage.inbox import Tick

MOST_LISTED = 100


def code(text: str) -> str:
    """A code span, in which Markdown reads no link, image or HTML. Not for a table's cells."""
    line = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}"


def show_run(summary: Mapping[str, Any]) -> None:
    """Of `score-file` or of `check-file`."""
    figures = {"rows": f"{summary['rows']:,}"} | dict([_headline(summary)])
    if "unsure" in summary:
        figures["unsure"] = f"{summary['unsure']:,}"
    if summary.get("sure_pass_rate") is not None:
        figures["pass rate of the sure"] = f"{summary['sure_pass_rate']:.3f}"
    for name, key in (("status", "status"), ("flag", "flags"), ("claims", "claims")):
        figures |= {f"{name} {kind}": f"{n:,}" for kind, n in summary.get(key, {}).items()}
    figures |= {f"stage files {name}": f"{summary[name]:,}" for name in ("computed", "cached")}
    places = {"File": summary["file"], "Output": summary["out"], "Model": summary["model"]}
    lines = [f"- {name}: {code(value)}" for name, value in places.items() if value]
    lines += [f"- In SQL: `run_id = '{summary['run_id']}'`", "", "| figure | value |", "|---|--:|"]
    lines += [f"| {name} | {value} |" for name, value in figures.items()]
    key = "check-file" if "claims" in summary else "score-file"
    create_markdown_artifact("\n".join(lines), key, "The run in figures")


def show_tick(tick: Tick) -> None:
    sections = {
        "Scored": [
            f"{code(name)}: {run['rows']:,} rows, {' '.join(_headline(run))}"
            + (f", {run['unsure']:,} unsure" if "unsure" in run else "")
            for name, run in tick.scored.items()
        ],
        "Unreadable": [f"{code(name)}: {code(why)}" for name, why in tick.unreadable.items()],
        "To be tried again": [f"{code(name)}: {code(why)}" for name, why in tick.failed.items()],
        "Still being written": [code(name) for name in tick.waiting],
    }
    lines = [f"From {code(tick.inbox)} to {code(tick.outbox)}. Unchanged: {tick.unchanged:,}."]
    for title, items in sections.items():
        if items:
            lines += ["", f"### {title}: {len(items):,}", ""]
            lines += [f"- {item}" for item in items[:MOST_LISTED]]
            if len(items) > MOST_LISTED:
                lines.append("- and more")
    create_markdown_artifact("\n".join(lines), "score-inbox", "What the run found in the inbox")


def show_figures(key: str, subject: str, figures: Mapping[str, Mapping[str, object]]) -> None:
    lines = [code(subject), ""]
    for scorer, own in figures.items():
        numbers = (f"{name} {value:.3f}" for name, value in own.items() if isinstance(value, float))
        lines.append(f"- {code(scorer)}: {', '.join(numbers)}")
    create_markdown_artifact("\n".join(lines), key, "Agreement with the labels")


def _headline(summary: Mapping[str, Any]) -> tuple[str, str]:
    name, key = ("pass rate", "pass_rate") if "claims" in summary else ("mean similarity", "mean")
    return name, "none" if summary[key] is None else f"{summary[key]:.3f}"
