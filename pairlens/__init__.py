"""Scores how alike two texts are, and says why. All that `__all__` does not name is internal."""

from pairlens.api import compare, connect, score

__all__ = ["compare", "connect", "score"]
