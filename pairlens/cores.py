"""How many cores are ours."""

from __future__ import annotations

import os

THREADS = "PAIRLENS_THREADS"


def cores() -> int:
    """$PAIRLENS_THREADS, or else the cores that affinity and a container's quota leave us."""
    limit = os.environ.get(THREADS, "")
    if limit.isdecimal() and int(limit):
        return int(limit)
    from joblib import cpu_count  # type: ignore[import-untyped]

    return int(cpu_count())
