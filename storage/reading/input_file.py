"""A user's file as the source of a run."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from pairlens.errors import PairlensError
from pairlens.models.folder import Model
from pairlens.records import AGAINST
from pairlens.storage.reading import Batch, ReadOptions, open_pairs

Choice = str | int | None
Choices = Choice | list[str | int]


def read_options(header: bool | None = None, **given: Choices) -> ReadOptions:
    """Reading options, where a column or a sheet may be given as a number."""
    named: dict[str, Any] = {}
    for name, value in given.items():
        if value is not None and name in AGAINST:
            named[name] = tuple(map(str, value if isinstance(value, list | tuple) else [value]))
        elif value is not None:
            named[name] = value if isinstance(value, bool) else str(value)
    named["check"] = bool(named.get("check") or any(map(named.get, AGAINST)))
    return ReadOptions(header=header, **named)


class InputFile:
    """An opened pair file. Every pass over it gives the same rows, or fails.

    A `model` that was trained on a user's file brings the names of that file's columns.
    """

    def __init__(self, path: str | Path, options: ReadOptions, model: Model | None = None) -> None:
        given = Path(path).expanduser()
        self.path = given.parent.resolve() / given.name
        self._stamp = self._current_stamp()
        with self._unchanged():
            self.file = open_pairs(given, options, model.columns if model else None)
        self.layout = layout = self.file.layout
        chosen = {role: getattr(layout, role) for role in ("a", "b", "id", "question")}
        chosen |= {layout.against: (layout.b, *layout.more_b)} if layout.against else {}
        self.reading = replace(options, label=None, **chosen).recorded()

    def content(self) -> str:
        """The sha256 of the file's bytes."""
        with self._unchanged(), self.path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    def batches(self) -> Iterator[Batch]:
        self.check_unchanged()
        with self._unchanged():
            yield from self.file.batches()

    def check_unchanged(self) -> None:
        """Raise `PairlensError` if the file is no longer as it was when it was opened."""
        stamp = self._current_stamp()
        if stamp == self._stamp:
            return
        if stamp is None:
            raise PairlensError(
                f"{self.path} was deleted or moved while it was being scored. "
                "Put it back and run again."
            )
        raise PairlensError(
            f"{self.path} changed while it was being scored. Run again once it is complete."
        )

    @contextmanager
    def _unchanged(self) -> Iterator[None]:
        """A change to the file is the true cause of any error in reading it."""
        try:
            yield
        except Exception:
            self.check_unchanged()
            raise
        self.check_unchanged()

    def _current_stamp(self) -> tuple[int, int, int] | None:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns
