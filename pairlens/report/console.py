"""Consoles that take no text for markup."""

from __future__ import annotations

import io
from collections.abc import Mapping

from rich.console import Console, RenderableType
from rich.text import Text

from pairlens.report.terminal import printable
from pairlens.text.graphemes import truncated

PIPED_WIDTH = 160


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def show(view: RenderableType, stderr: bool = False) -> None:
    """Prints in colour to a terminal. A pipe gets wide lines without padding at their ends."""
    screen = console(stderr)
    if screen.is_terminal:
        screen.print(view)
    else:
        print(plain(view, PIPED_WIDTH), file=screen.file)


def plain(view: RenderableType, width: int = 100) -> str:
    """The view without colour."""
    buffer = io.StringIO()
    Console(file=buffer, width=width, color_system=None, force_jupyter=False).print(view)
    return "\n".join(line.rstrip() for line in buffer.getvalue().splitlines())


def cell(text: str | None, style: str = "", limit: int | None = None) -> Text:
    """A user's text, safe for a terminal, and cut at `limit` characters."""
    text = text or ""
    return Text(printable(truncated(text, limit, "...") if limit else text), style=style)


def facts_view(facts: Mapping[str, str | None]) -> Text:
    """A line for each fact that has a value."""
    width = max(8, *(len(name) + 2 for name in facts))
    return Text("\n").join(
        Text.assemble((name.ljust(width), "dim"), cell(value))
        for name, value in facts.items()
        if value
    )
