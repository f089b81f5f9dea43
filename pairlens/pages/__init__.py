"""Results as self-contained HTML, from the Jinja2 templates in `templates/`. Internal."""

from __future__ import annotations

import hashlib
import re
from base64 import b64encode
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pairlens.report.relations import LOOKS
from pairlens.text.graphemes import truncated

if TYPE_CHECKING:
    from jinja2 import Environment

_FOLDER = Path(__file__).parent
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


def render(template: str, /, **values: object) -> str:
    """A whole page. Its template extends `base.html`, which needs a `title`."""
    return _environment().get_template(template).render(values)


@cache
def macros(template: str) -> Any:
    """A template's macros, as functions. Templates do not escape again what these return."""
    return _environment().get_template(template).module


@cache
def _environment() -> Environment:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(asset=_asset, LOOKS=LOOKS)
    environment.filters.update(
        formatted=format,
        sha256=_sha256,
        isolated=_isolated,
        direction=_direction,
        truncated=truncated,
    )
    return environment


@cache
def _asset(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def _direction(text: str | None) -> str:
    """By most of the letters. A browser would go by the first, which may be a Latin name's."""
    right = len(RIGHT_TO_LEFT.findall(text or ""))
    return "rtl" if right and 2 * right > sum(map(str.isalpha, text or "")) else "auto"


def _isolated(line: str) -> str:
    """Each quotation keeps its own direction, so Arabic or Hebrew does not reorder the line."""
    from markupsafe import Markup, escape

    return (
        Markup(re.sub("“([^“”]*)”", r"“<bdi>\1</bdi>”", str(escape(line))))
        if RIGHT_TO_LEFT.search(line)
        else line
    )


def _sha256(text: str) -> str:
    return b64encode(hashlib.sha256(text.encode()).digest()).decode()
