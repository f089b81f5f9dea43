"""Downloads the public data sets from pinned addresses, and checks them."""

from __future__ import annotations

import hashlib
import json
import zipfile
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from urllib.request import urlopen

from pairlens.errors import PairlensError
from pairlens.storage.atomic import replacing

SOURCES = Path(__file__).with_name("sources.json")
_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Download:
    """`name` is its path in the data folder. Of an archive, `member` is unpacked beside it."""

    name: str
    address: str
    sha256: str
    member: str | None = None


@dataclass(frozen=True)
class DataSet:
    title: str
    credit: str
    terms: str
    base: str
    files: list[Download]


def data_sets() -> list[DataSet]:
    listed = json.loads(SOURCES.read_bytes())
    return [DataSet(**own | {"files": [Download(**f) for f in own["files"]]}) for own in listed]


def _is_whole(content: bytes, file: Download) -> bool:
    return hashlib.sha256(content).hexdigest() == file.sha256


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def fetch(file: Download, url: str, data: Path) -> bool:
    """Makes sure that the file is there, and says whether it had to be downloaded."""
    path = data / file.name
    if file.member and path.with_name(file.member).is_file():
        return False
    missing = not (path.is_file() and _is_whole(path.read_bytes(), file))
    if missing:
        try:
            with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
                content = response.read()
        except (OSError, ValueError, HTTPException) as error:
            raise PairlensError(
                f"Could not download {url} ({error}). Save it as {path}."
            ) from error
        if not _is_whole(content, file):
            raise PairlensError(f"{url} fails its checksum, and was not kept. Try a --mirror.")
        _write(path, content)
    if file.member:
        with zipfile.ZipFile(path) as archive:
            name = next(n for n in archive.namelist() if PurePosixPath(n).name == file.member)
            _write(path.with_name(file.member), archive.read(name))
    return missing
