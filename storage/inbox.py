"""A folder that keeps filling, and its outbox. The inbox is only ever read."""

from __future__ import annotations

import os
import re
import stat
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path, PurePath
from typing import Any

from filelock import BaseFileLock, FileLock

from pairlens.embedding.checkpoint import sha256
from pairlens.errors import InputError
from pairlens.storage.atomic import replacing
from pairlens.storage.cells import well_formed
from pairlens.storage.locations import Location, Remote, locate
from pairlens.storage.views.catalog import write_catalog
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.receipts import Receipt, Receipts
from pairlens.storage.workspace.store import key_of

_LONGEST_NAME = 245
# Hidden files, editors' locks and backups, and transfers under their temporary names.
_PASSED_OVER = re.compile(
    r"^(\.|~\$|#.*#$|(thumbs\.db|desktop\.ini)$)"
    r"|(~|\.(lock|tmp|swp|part|partial|filepart|crdownload))$",
    re.IGNORECASE,
)


@dataclass
class Tick:
    """What one run found, by file name. `failed` files are not at fault, and are tried again."""

    inbox: str
    outbox: str
    scored: dict[str, dict[str, Any]] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    waiting: list[str] = field(default_factory=list)
    unchanged: int = 0


def make_folders(inbox: str, outbox: str, workspace: Workspace) -> tuple[Location, Location]:
    """Both folders, checked and absolute. A missing one is made if its parent is there."""
    source, target = (
        found.resolve() if isinstance(found, Path) else found
        for found in map(locate, (inbox, outbox))
    )
    for role, other in (("outbox", target), ("workspace", workspace.root)):
        if source == other:
            raise InputError(
                f"{source} is both the inbox and the {role}, so results would be read as input. "
                f"Choose another {role}."
            )
    workspace.create()  # First, or an outbox inside it would make it with the usual mode.
    for role, folder in (("inbox", source), ("outbox", target)):
        if isinstance(folder, Remote):
            folder.files()
            continue
        try:
            folder.mkdir(exist_ok=True, parents=role == "outbox")
            next(folder.iterdir(), None)
        except OSError as error:
            raise InputError(
                f"Cannot use {folder} as the {role}: {error.strerror}. Name a folder that exists."
            ) from error
    return source, target


def stamp(file: Location) -> list[int]:
    """Changes whenever a file does, even if its modification time is put back. Else empty."""
    if isinstance(file, Remote):
        return file.stamp()
    try:
        found = file.stat()
    except OSError:
        return []
    regular = stat.S_ISREG(found.st_mode)
    return [found.st_size, found.st_mtime_ns, found.st_ctime_ns] if regular else []


def _stem(file: Location) -> str:
    """The file's name, shortened where an ending would make it too long for a file system."""
    if len(os.fsencode(file.name)) <= _LONGEST_NAME:
        return file.name
    return f"{file.name[:50]}-{key_of(file.name)[:8]}"


class Inbox:
    """Knows which files have been answered under these settings."""

    def __init__(
        self, folder: Location, outbox: Location, workspace: Workspace, settings: str
    ) -> None:
        self.folder, self.outbox, self.settings = folder, outbox, settings
        self._workspace = workspace
        self.receipts = Receipts(workspace)

    def lock(self) -> BaseFileLock:
        key = key_of(str(self.folder), str(self.outbox))
        return FileLock(self.receipts.folder / f".{key}.lock")

    def files(self) -> dict[Location, list[int]]:
        """The files to answer, with their stamps."""
        if isinstance(self.folder, Remote):
            listed = self.folder.files().items()
            return {file: found for file, found in listed if not _PASSED_OVER.search(file.name)}
        named = sorted(p for p in self.folder.iterdir() if not _PASSED_OVER.search(p.name))
        return {file: found for file in named if (found := stamp(file))}

    def output(self, file: Location) -> Location:
        return self.outbox / f"{_stem(file)}.parquet"

    def report(self, file: Location) -> Location:
        return self.outbox / f"{_stem(file)}.error.txt"

    def untouched(self, file: Location, now: list[int]) -> bool:
        answer = self._answer(file)
        return answer is not None and answer.stamp == now

    def take(self, file: Location, now: list[int]) -> Receipt | None:
        """A receipt to close, or None if this content has its answer already."""
        try:
            # A store's own stamp changes with the content, and spares a download.
            content: str | None = key_of(now) if isinstance(file, Remote) else sha256(file)
        except OSError:
            content = None  # The reader will say why.
        answer = self._answer(file)
        if answer and answer.content == content:
            self.receipts.keep(replace(answer, stamp=now))
            return None
        return Receipt(str(file), str(self.outbox), now, content, self.settings)

    def close(self, receipt: Receipt, error: str | None = None) -> None:
        """Notes that the file is scored, or reports why it cannot be."""
        file = locate(receipt.file)
        before = self.receipts.find(receipt.file, receipt.outbox)
        if error:
            text = f"{error}\n"
            if self.output(file).exists():
                text += f"{self.output(file).name} is from an earlier version of the file.\n"
            with replacing(self.report(file)) as temporary:
                temporary.write_text(well_formed(text), encoding="utf-8")
            receipt = replace(receipt, error=error, reported_at=datetime.now(UTC).isoformat())
        else:
            self.report(file).unlink(missing_ok=True)
        self.receipts.keep(receipt)
        self.receipts.set_tries(receipt, 0)
        if error or (before and before.error):
            write_catalog(self._workspace)

    def withdraw_reports(self) -> None:
        """Takes back the reports on files that have left the inbox."""
        gone = False
        for receipt in self.receipts.errors():
            file = self.folder / PurePath(receipt.file).name
            if (receipt.file, receipt.outbox) == (str(file), str(self.outbox)) and not stamp(file):
                self.report(file).unlink(missing_ok=True)
                self.receipts.drop(receipt)
                gone = True
        if gone:
            write_catalog(self._workspace)

    def _answer(self, file: Location) -> Receipt | None:
        receipt = self.receipts.find(str(file), str(self.outbox))
        if receipt is None or receipt.settings != self.settings:
            return None
        return receipt if (self.report if receipt.error else self.output)(file).exists() else None
