"""How many cores are ours."""

from __future__ import annotations

import os

THREADS = "PAIRLENS_THREADS"


def cores() -> int:
    """$PAIRLENS_THREADS, or else the cores that this process may use."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limit = os.environ.get(THREADS, "")
    return (int(limit) if limit.isdecimal() else 0) or usable or 1
