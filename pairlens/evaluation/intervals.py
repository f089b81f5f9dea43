"""95% confidence intervals of a pass rate, and of the change between two runs."""

from __future__ import annotations

import math

from pairlens.ragged import Array

_Z = 1.959964


def share_interval(count: int, total: int) -> list[float]:
    """Wilson's score interval."""
    middle = count + _Z**2 / 2
    spread = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4)
    low, high = ((middle + sign * spread) / (total + _Z**2) for sign in (-1, 1))
    return [low if count else 0.0, high if count < total else 1.0]


def paired_share_interval(better: int, worse: int, total: int) -> list[float]:
    """Of the change in a pass rate on the same rows (Agresti and Min 2005)."""
    size, change = total + 2, better - worse
    spread = _Z * math.sqrt(better + worse + 1 - change**2 / size)
    # With few rows the adjustment could leave the observed change outside.
    low, high = (change - spread) / size, (change + spread) / size
    return [max(min(low, change / total), -1), min(max(high, change / total), 1)]


def mean_interval(changes: Array, greatest: float) -> list[float]:
    """Student's interval. One row tells nothing, so it then runs to the `greatest` change."""
    from scipy.special import stdtrit

    if len(changes) < 2:
        return [-greatest, greatest]
    error = changes.std(ddof=1) / math.sqrt(len(changes))
    spread = float(stdtrit(len(changes) - 1, 0.975) * error)
    return [float(changes.mean()) - spread, float(changes.mean()) + spread]
