"""Where a user's file is: a local path, or a URL that fsspec opens, such as `s3://bucket/key`."""

from __future__ import annotations

import re
import secrets
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.request import url2pathname

from pairlens.errors import InputError, PairlensError
from pairlens.text.urls import without_secrets

STANDARD_INPUT = Path("-")
_URL = re.compile(r"[a-zA-Z][\w+.-]+(?:::[\w+.-]+)*://")
_SECRET = re.compile(
    r"://[^/@]*:[^@]*@|[?&][\w-]*(?:sig|token|key|secret|credential|password)[\w-]*=", re.IGNORECASE
)
# Outside the web a name may hold a question mark, so there a query needs a `name=value`.
_WEB_QUERY, _QUERY = re.compile(r"\?.*"), re.compile(r"\?[^/]*=.*")
# In these stores an upload is atomic. Any other gets a hidden name first.
_ATOMIC = {"s3", "s3a", "gs", "gcs", "az", "abfs"}


class ShownUrl(str):
    """A URL as it is printed and recorded. From this very object, `locate` gets the whole back."""

    remote: Remote

    def __str__(self) -> str:
        return self


@dataclass(frozen=True, order=True)
class Remote:
    """A URL, with those methods of `Path` that inputs and outputs need.

    Its `user` ("name@") and `query` ("?...") may be secret. They serve only to open it.
    """

    url: str
    user: str = field(default="", repr=False)
    query: str = field(default="", repr=False)

    @classmethod
    def parse(cls, given: str) -> Remote:
        found = (_WEB_QUERY if re.search("https?://", given) else _QUERY).search(given)
        query = found[0] if found else ""
        scheme, _, rest = given.removesuffix(query).rpartition("://")
        user, at, _ = rest.partition("/")[0].rpartition("@")
        return cls(f"{scheme}://{rest.removeprefix(user + at)}".rstrip("/"), user + at, query)

    def __str__(self) -> str:
        text = ShownUrl(self.url)
        text.remote = self
        return text

    def __truediv__(self, name: str) -> Remote:
        return replace(self, url=f"{self.url}/{name}")

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix

    @property
    def parent(self) -> Remote:
        return replace(self, url=self.url.rpartition("/")[0])

    @contextmanager
    def _opened(self, action: str) -> Iterator[tuple[Any, str]]:
        """The file system and the path in it. Its many kinds of error become one message."""
        import fsspec

        try:
            system, path = fsspec.url_to_fs(address(self))
        except (ImportError, ValueError) as error:
            remedy = without_secrets(str(error))
            if self.url.startswith("s3"):
                remedy = "Install the extra: pip install 'pairlens[s3]'"
            raise InputError(f"Cannot open {self}. {remedy}.") from None
        try:
            system.invalidate_cache()
            yield system, path
        except PairlensError:
            raise
        except Exception as error:
            kind, cannot = type(error).__name__, f"Cannot {action} {self}"
            if isinstance(error, FileNotFoundError):
                raise InputError(
                    f"{cannot}: it, or its bucket, does not exist. Check the name."
                ) from None
            if isinstance(error, PermissionError) or "Credential" in kind:
                raise InputError(
                    f"{cannot}: permission is denied. Check the credentials in the environment "
                    "(AWS_ACCESS_KEY_ID, AWS_PROFILE) or in ~/.aws, and what they allow."
                ) from None
            raise PairlensError(
                f"{cannot} ({kind}). Check the network, and for S3 AWS_ENDPOINT_URL."
            ) from None

    def _info(self) -> dict[str, Any]:
        with self._opened("read") as (system, path), suppress(FileNotFoundError):
            try:
                return dict(system.info(path))
            except PermissionError:
                # Credentials for `team/*` may list the folder `team`, but not ask about that name.
                if any(name.startswith(f"{path}/") for name in system.ls(path, detail=False)):
                    return {"type": "directory"}
                raise
        return {}

    def exists(self) -> bool:
        return bool(self._info())

    def is_dir(self) -> bool:
        return self._info().get("type") == "directory"

    def stamp(self) -> list[int]:
        """Changes whenever the file does. Empty if there is none."""
        return _stamp(self._info())

    def files(self, nested: bool = False) -> dict[Remote, list[int]]:
        """The files in this folder, with their stamps. A folder without files need not exist."""
        with self._opened("list") as (system, path):
            try:
                # Unlike `find`, this raises if the listing is refused.
                found = {info["name"]: info for info in system.ls(path, detail=True)}
            except FileNotFoundError:
                _check_bucket(system, path)
                return {}
            if nested:
                found = system.find(path, detail=True)
        inside = {name[len(path) :].strip("/"): _stamp(info) for name, info in found.items()}
        return {self / name: stamp for name, stamp in sorted(inside.items()) if name and stamp}

    def download(self, target: Path) -> None:
        with self._opened("read") as (system, path):
            target.parent.mkdir(parents=True, exist_ok=True)
            system.get_file(path, str(target))

    def upload(self, source: Path) -> None:
        """Whole or not at all."""
        with self._opened("write") as (system, path):
            if not _ATOMIC.isdisjoint(_protocols(system)):
                system.put_file(str(source), path)
                return
            folder = path.rpartition("/")[0]
            system.makedirs(folder, exist_ok=True)
            system.put_file(str(source), hidden := f"{folder}/.{secrets.token_hex(6)}.tmp")
            system.mv(hidden, path)

    def check_writable(self) -> None:
        """Only a write shows that. The probe is an empty hidden file, which is then removed."""
        with self._opened("write") as (system, path):
            folder = path.rpartition("/")[0]
            if _ATOMIC.isdisjoint(_protocols(system)):
                system.makedirs(folder, exist_ok=True)
            _check_bucket(system, path)  # Some servers would make a missing one.
            system.pipe_file(probe := f"{folder}/.pairlens-probe.tmp", b"")
            with suppress(OSError):
                system.rm_file(probe)

    def unlink(self, missing_ok: bool = True) -> None:
        if self.exists():
            with self._opened("remove") as (system, path):
                system.rm_file(path)


Location = Path | Remote


def _protocols(system: Any) -> set[str]:
    return {system.protocol} if isinstance(system.protocol, str) else set(system.protocol)


def _check_bucket(system: Any, path: str) -> None:
    """Raises if the path's bucket is missing. Credentials for one prefix may not ask about it."""
    if not _ATOMIC.isdisjoint(_protocols(system)):
        with suppress(PermissionError):
            system.info(path.partition("/")[0])


def _stamp(info: dict[str, Any]) -> list[int]:
    version = next(filter(None, map(info.get, ("ETag", "etag", "mtime", "created"))), "")
    checksum = zlib.crc32(str(version).encode())
    return [info.get("size") or 0, checksum] if info.get("type") == "file" else []


def _is_remote(text: str) -> bool:
    return bool(_URL.match(text)) and not text.startswith("file://")


def shown(text: str) -> str:
    """A URL without its user part and query. Any other text is left as it is."""
    if isinstance(text, ShownUrl) or not _is_remote(text):
        return text
    remote = Remote.parse(text)
    return str(remote) if remote.user or remote.query else text


def address(location: Location) -> str:
    """All that another process needs to open it. Not to be printed or recorded."""
    if isinstance(location, Path):
        return str(location)
    scheme, _, rest = location.url.rpartition("://")
    return f"{scheme}://{location.user}{rest}{location.query}"


def locate(given: str | Location) -> Location:
    """A URL, standard input, or an absolute path. A link keeps its own name."""
    if isinstance(given, Remote):
        return given
    if isinstance(given, str) and _is_remote(given):
        remote = given.remote if isinstance(given, ShownUrl) else Remote.parse(given)
        if _SECRET.search(address(remote)):
            raise InputError(
                "A URL holds a password or a signature, which other users of this machine may see. "
                "Give credentials through the environment, or download the file first."
            )
        return remote
    if isinstance(given, str) and given.startswith("file://"):
        given = url2pathname(re.sub("^file://(localhost(?=/))?", "", given))
    path = Path(given).expanduser()
    if str(given) == str(STANDARD_INPUT):
        return STANDARD_INPUT
    return path.resolve() if path.name in ("", "..") else path.parent.resolve() / path.name
