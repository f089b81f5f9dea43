"""Inputs are read several times, so a pipe or a URL is first copied to a temporary file."""

from __future__ import annotations

import shutil
import sys
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from weakref import WeakValueDictionary

from pairlens.errors import InputError
from pairlens.storage.locations import STANDARD_INPUT, Location, Remote


class LocalCopy:
    """`path` is the file itself where that will do. A copy lasts as long as this object."""

    def __init__(self, location: Location, copied: bool) -> None:
        self.location = location
        if copied:
            self._folder = TemporaryDirectory(prefix="pairlens-")
            self.path = Path(self._folder.name, location.name or "input")
        else:
            self.path = Path(str(location))

    @property
    def name(self) -> str:
        return "standard input" if self.location == STANDARD_INPUT else str(self.location)


# A command and its flow open the same input, and a pipe can be read only once.
_pipes: dict[tuple[object, ...], LocalCopy] = {}
_downloads: WeakValueDictionary[tuple[object, ...], LocalCopy] = WeakValueDictionary()


def local_copy(location: Location) -> LocalCopy:
    if isinstance(location, Remote):
        return _downloaded(location)
    standard = location == STANDARD_INPUT
    if not standard and not (location.is_fifo() or location.is_char_device()):
        return LocalCopy(location, copied=False)
    key = (sys.stdin,) if standard else (location, location.stat().st_ino)
    if key not in _pipes:
        with nullcontext(sys.stdin.buffer) if standard else location.open("rb") as stream:
            if stream.isatty() or (not standard and location.is_char_device()):
                raise InputError(f"Nothing is piped into {location}. Pipe a file in, or name one.")
            copy = LocalCopy(location, copied=True)
            with copy.path.open("wb") as target:
                shutil.copyfileobj(stream, target)
        _pipes[key] = copy
    return _pipes[key]


def is_part(relative: str) -> bool:
    """Whether a file in a folder is a Parquet part, and not its writer's marker or leftover."""
    hidden = any(step.startswith((".", "_")) and "=" not in step for step in relative.split("/"))
    return relative.lower().endswith((".parquet", ".parq", ".pq")) and not hidden


def _downloaded(url: Remote) -> LocalCopy:
    files = {url: stamp} if (stamp := url.stamp()) else url.files(nested=True)
    relative = {file: file.url[len(url.url) + 1 :] for file in files}
    if not files:
        raise InputError(f"There is no file {url}. Check the name.")
    key = url, repr(files)
    if (copy := _downloads.get(key)) is None:
        copy = LocalCopy(url, copied=True)
        if url not in files:
            copy.path.mkdir()
        for file, name in relative.items():
            if file == url or is_part(name):
                file.download(copy.path / name)
        _downloads[key] = copy
    return copy
