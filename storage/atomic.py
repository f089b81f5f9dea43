"""Files that appear whole or not at all."""

from __future__ import annotations

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from pairlens.storage.locations import Location, Remote

# DuckDB keeps a log beside the file that it writes.
_TEMPORARY = re.compile(r"\.(.+)\.[0-9a-f]{12}\.tmp(\.wal)?")


@contextmanager
def replacing(path: Location) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` on success, and is removed on failure.

    Missing folders are made. A link is written through, and a replaced file keeps its mode.
    """
    if isinstance(path, Remote):
        with TemporaryDirectory(prefix="pairlens-") as scratch:
            yield Path(scratch, "output")
            path.upload(Path(scratch, "output"))
        return
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{target.name[:40]}.{secrets.token_hex(6)}.tmp")
    try:
        yield temporary
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def temporary_of(path: Path) -> str | None:
    """If `replacing` made this file, the name that it was to get, up to 40 characters."""
    found = _TEMPORARY.fullmatch(path.name)
    return found[1] if found else None
