"""A user's file as the source of a run."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pairlens.embedding.checkpoint import sha256
from pairlens.errors import PairlensError
from pairlens.models.folder import Model
from pairlens.options import Options, listed
from pairlens.storage.locations import Location, locate
from pairlens.storage.reading import Batch, ReadOptions, open_pairs
from pairlens.storage.reading.formats import copies_of


def read_options(options: Options) -> ReadOptions:
    """How a job with these options reads its file. Columns and sheets become texts."""
    named: dict[str, Any] = {"check": options.checks}
    for own in fields(ReadOptions):
        if (value := getattr(options, own.name, None)) is None or own.name in named:
            continue
        if own.default == ():
            named[own.name] = tuple(listed(value))
        else:
            named[own.name] = value if isinstance(value, bool) else str(value)
    return ReadOptions(**named)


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
        self.schema = self.file.schema
        chosen = {role: getattr(layout, role) for role in ("a", "b", "id", "question")}
        chosen |= {layout.against: (layout.b, *layout.more_b)} if layout.against else {}
        chosen |= {"reference": layout.references} if layout.references else {}
        self.reading = replace(options, label=None, **chosen).recorded()

    @cached_property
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
