"""One line for the terminal of `pairlens serve` about each thing that a run did."""

from __future__ import annotations

import os
import sys
from datetime import UTC, datetime
from typing import Any

SERVING = "PAIRLENS_SERVING"


def notify(line: str) -> None:
    if SERVING in os.environ:
        shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
        print(f"{datetime.now(UTC):%F %T} {shown}", file=sys.stderr, flush=True)


def notify_failure(flow: Any, flow_run: Any, state: Any) -> None:
    """A flow's `on_failure` hook."""
    notify(f"{flow.name} failed. {(state.message or '').partition('exception: ')[2]}")
