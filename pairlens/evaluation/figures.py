"""A measured figure, beside the published one where there is one."""

from __future__ import annotations

from typing import NamedTuple


class Figure(NamedTuple):
    model: str
    dataset: str
    metric: str
    ours: float
    published: float | None = None
