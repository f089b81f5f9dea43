"""Markdown for a pull request."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import count

from pairlens.report.ci.case import Case
from pairlens.report.terminal import one_line
from pairlens.text.graphemes import truncated

# These keep a report well within the 65,536 characters of a comment on GitHub.
MOST_CASES, _MOST_CHARACTERS = 20, 300
_FROM_A_JUDGE = ("judge", "warning")


def _code(text: str) -> str:
    """A code span: the one place where GitHub reads no markup, link, mention or emoji."""
    text = truncated(one_line(" ".join(text.split())), _MOST_CHARACTERS)
    runs = {*map(len, re.findall("`+", text))}
    fence = "`" * next(length for length in count(1) if length not in runs)
    return f"{fence} {text} {fence}" if runs or not text else f"`{text}`"


def markdown(
    command: str, title: str, facts: Mapping[str, str | None], cases: Sequence[Case], total: int
) -> str:
    """`cases` are the worst of `total`. It has lists, since a pipe would end a table's cell."""
    lines = [f"## pairlens {command}: {_code(title)}", ""]
    for name, value in facts.items():
        if value:
            lines.append(f"- **{name}**: {_code(value) if name in _FROM_A_JUDGE else value}")
    for case in cases:
        lines += ["", f"#### {_code(case.name)}: {case.outcome}", ""]
        texts = case.texts | {"why": case.why}
        lines += [f"- {label}: {_code(text)}" for label, text in texts.items() if text]
    if total > len(cases):
        lines += ["", f"These are the worst {len(cases)} of {total:,}."]
    return "\n".join(lines) + "\n"
