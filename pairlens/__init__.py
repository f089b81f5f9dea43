"""Tells how two texts relate, and why. All that `__all__` does not name is internal."""

from pairlens.api import check, compare, connect, evaluate, score, train, verify

__all__ = ["check", "compare", "connect", "evaluate", "score", "train", "verify"]
