"""A user's file as the source of a run."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from pairlens.embedding.checkpoint import sha256
from pairlens.errors import PairlensError
from pairlens.models.folder import Model
from pairlens.records import AGAINST
from pairlens.storage.locations import Location, locate
from pairlens.storage.reading import Batch, ReadOptions, open_pairs
from pairlens.storage.reading.formats import copies_of

Choice = str | int | None
Choices = Choice | list[str | int]


def read_options(header: bool | None = None, **given: Choices) -> ReadOptions:
    """Reading options, where a column or a sheet may be given as a number."""
    named: dict[str, Any] = {}
    for name, value in given.items():
        if value is not None and name in (*AGAINST, "b_file"):
            named[name] = tuple(map(str, value if isinstance(value, list | tuple) else [value]))
        elif value is not None:
            named[name] = value if isinstance(value, bool) else str(value)
    named["check"] = bool(named.get("check") or any(map(named.get, AGAINST)))
    return ReadOptions(header=header, **named)


def reading_among(values: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a flow's parameters, or of a command's options, that are reading options."""
    return {own.name: values[own.name] for own in fields(ReadOptions) if own.name in values}


class InputFile:
    """An opened pair file. Every pass over it gives the same rows, or fails.

    A `model` that was trained on a user's file brings the names of that file's columns.
    """

    def __init__(
        self, path: str | Location, options: ReadOptions, model: Model | None = None
    ) -> None:
        self.path, self._copies = locate(path), copies_of(path, options)
        self.inputs = [copy.location for copy in self._copies]
        self._stamp = self._current_stamp()
        with self._unchanged():
            self.file = open_pairs(path, options, model.columns if model else None)
        self.layout = layout = self.file.layout
        chosen = {role: getattr(layout, role) for role in ("a", "b", "id", "question")}
        chosen |= {layout.against: (layout.b, *layout.more_b)} if layout.against else {}
        self.reading = replace(options, label=None, **chosen).recorded()

    def content(self) -> str:
        """The sha256 of the file's bytes, or of several files' checksums."""
        with self._unchanged():
            checksums = list(map(sha256, self._files()))
        if len(checksums) == 1:
            return checksums[0]
        return hashlib.sha256(" ".join(checksums).encode()).hexdigest()

    def _files(self) -> list[Path]:
        if self._copies[0].path.is_dir():
            from pairlens.storage.reading.arrow import parts_of

            return parts_of(self._copies[0].path)
        return [copy.path for copy in self._copies]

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

    def _current_stamp(self) -> list[tuple[int, int, int]] | None:
        try:
            statuses = [file.stat() for file in self._files()]
        except OSError:
            return None
        return [(status.st_ino, status.st_size, status.st_mtime_ns) for status in statuses]
