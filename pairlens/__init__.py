"""Tells how two texts relate, and why. All that `__all__` does not name is internal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pairlens.api import check, compare, connect, evaluate, grade, score, train, verify

if TYPE_CHECKING:
    from pairlens.lists import Index, dedupe, match

__all__ = [
    "Index",
    "check",
    "compare",
    "connect",
    "dedupe",
    "evaluate",
    "grade",
    "match",
    "score",
    "train",
    "verify",
]


def __getattr__(name: str) -> Any:
    """The functions for lists are imported at their first use, so that this import is quick."""
    if name not in __all__:
        raise AttributeError(f"module 'pairlens' has no attribute {name!r}")
    return getattr(import_module("pairlens.lists"), name)
