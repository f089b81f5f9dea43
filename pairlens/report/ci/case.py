"""A row as a report for CI tells it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Case:
    """`outcome` is in our words. `name`, `why` and the values of `texts` may hold a user's."""

    name: str
    fault: Literal["failure", "error"] | None
    outcome: str
    why: str
    texts: dict[str, str | None]
