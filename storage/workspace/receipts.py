"""What the inbox has made of each file: one small record in the workspace for each."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from pairlens.storage.atomic import replacing
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.store import key_of


@dataclass(frozen=True)
class Receipt:
    """`stamp` spares hashing an untouched file. `settings` covers the model and the options."""

    file: str
    outbox: str
    stamp: list[int]
    content: str | None
    settings: str
    error: str | None = None
    reported_at: str | None = None


class Receipts:
    """Those of unreadable files lie apart, since every catalog reads them all."""

    def __init__(self, workspace: Workspace) -> None:
        self.folder = workspace.root / "inbox"

    def find(self, file: str, outbox: str) -> Receipt | None:
        return next(filter(None, map(_read, self._paths(file, outbox))), None)

    def errors(self) -> list[Receipt]:
        found = filter(None, map(_read, self.folder.glob("errors/[!.]*.json")))
        return sorted(found, key=lambda receipt: receipt.file)

    def keep(self, receipt: Receipt) -> None:
        self.drop(receipt)
        error, scored = self._paths(receipt.file, receipt.outbox)
        with replacing(error if receipt.error else scored) as temporary:
            temporary.write_text(json.dumps(asdict(receipt)) + "\n", encoding="utf-8")

    def drop(self, receipt: Receipt) -> None:
        for path in self._paths(receipt.file, receipt.outbox):
            path.unlink(missing_ok=True)

    def tries(self, receipt: Receipt) -> int:
        """How often scoring this content, with these settings, has begun and come to no end."""
        try:
            return int(self._tries(receipt).read_bytes())
        except (OSError, ValueError):
            return 0

    def set_tries(self, receipt: Receipt, count: int) -> None:
        if count:
            with replacing(self._tries(receipt)) as temporary:
                temporary.write_text(f"{count}\n", encoding="utf-8")
        else:
            self._tries(receipt).unlink(missing_ok=True)

    def _tries(self, receipt: Receipt) -> Path:
        key = key_of(receipt.file, receipt.outbox, receipt.content, receipt.settings)
        return self.folder / "tries" / key

    def _paths(self, file: str, outbox: str) -> list[Path]:
        name = f"{key_of(file, outbox)}.json"
        return [self.folder / kind / name for kind in ("errors", "scored")]


def _read(path: Path) -> Receipt | None:
    """A lost or damaged receipt only means that its file is looked at again."""
    try:
        return Receipt(**json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None
