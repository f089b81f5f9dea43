"""Times a command from start to exit, and watches the memory of it and its children."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

PAIRLENS = (sys.executable, "-m", "pairlens")


class Cost(NamedTuple):
    """Megabytes are resident memory: the peak of the largest process, and of all together."""

    seconds: float
    largest_mb: float
    total_mb: float
    output: str


def measure(*command: object, folder: Path) -> Cost:
    """Runs in `folder`, which also holds Prefect's database. No running server is used."""
    env = {n: v for n, v in os.environ.items() if not n.startswith(("PREFECT_", "PAIRLENS_"))}
    env["PREFECT_HOME"] = str(folder / "prefect")
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # A clone would be compiled anew at each start.
    env["ORT_DISABLE_TELEMETRY"] = "1"
    largest = total = 0
    with (folder / "output.txt").open("w+") as output:
        start = time.perf_counter()
        process = psutil.Popen([str(part) for part in command], cwd=folder, env=env, stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error, subprocess.TimeoutExpired):
                sizes = [p.memory_info().rss for p in (process, *process.children(recursive=True))]
                largest, total = max(largest, *sizes), max(total, sum(sizes))
                process.wait(0.25)
        seconds = time.perf_counter() - start
        if process.returncode:
            raise SystemExit(f"{command} ended with status {process.returncode}.")
        output.seek(0)
        return Cost(seconds, largest / 1e6, total / 1e6, output.read())


def folder_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
