"""Tells whether a person has changed a file that was written for them to fill in.

A hidden file beside it holds the checksum that it was written with. A page holds its own.
"""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from pairlens.errors import InputError
from pairlens.storage.atomic import replacing
from pairlens.storage.locations import Location


def _record_of(path: Location) -> Location:
    if isinstance(path, Path):
        path = Path(os.path.realpath(path))
    return (
        path.parent / f".{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]}.pairlens-review"
    )


def _content(path: Location) -> bytes:
    if isinstance(path, Path):
        return path.read_bytes()
    with TemporaryDirectory(prefix="pairlens-") as scratch:
        path.download(copy := Path(scratch, "copy"))
        return copy.read_bytes()


def _checksum(path: Location) -> bytes:
    return hashlib.sha256(_content(path)).hexdigest().encode()


def is_recorded(path: Location) -> bool:
    with suppress(InputError):  # Credentials may allow writing alone.
        return _record_of(path).exists()
    return False


def is_edited(path: Location) -> bool:
    return is_recorded(path) and path.exists() and _content(_record_of(path)) != _checksum(path)


def record(path: Location) -> None:
    with replacing(_record_of(path)) as temporary:
        temporary.write_bytes(_checksum(path))


def forget(path: Location) -> None:
    if is_recorded(path):
        _record_of(path).unlink(missing_ok=True)


def sealed(page: str) -> str:
    """With its checksum in a closing comment."""
    return f"{page}<!-- {hashlib.sha256(page.encode(errors='replace')).hexdigest()} -->"


def is_sealed(path: Location) -> bool:
    content = _content(path).decode(errors="replace")
    return content == sealed(content.rpartition("<!-- ")[0])
