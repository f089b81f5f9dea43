"""Tables kept as Parquet files, found by name and key."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from pairlens.errors import PairlensError
from pairlens.storage.atomic import replacing, temporary_of
from pairlens.storage.workspace import writing_to

# The user's own columns. No stage reads them, so they are kept apart from the stage files.
INPUT = "input"
_FILE = re.compile(r"[0-9a-f]{32}\.parquet")


@dataclass(frozen=True)
class StageStore:
    """The tables of a workspace. A file is written whole or not at all, so writers may race."""

    root: Path

    @staticmethod
    def relative(name: str, key: str) -> str:
        folder = "inputs" if name == INPUT else f"stages/{name}"
        return f"{folder}/{key}.parquet"

    def path(self, name: str, key: str) -> Path:
        return self.root / self.relative(name, key)

    def files(self) -> Iterator[tuple[Path, str]]:
        """Each of the store's files, temporary ones too, with the `relative` path of its table."""
        for path in (*self.root.glob("inputs/*"), *self.root.glob("stages/*/*")):
            if _FILE.fullmatch(name := temporary_of(path) or path.name):
                yield path, path.with_name(name).relative_to(self.root).as_posix()

    def has(self, name: str, key: str) -> bool:
        """Whether the file is there with a readable footer."""
        try:
            pq.read_metadata(self.path(name, key))
        except (OSError, pa.ArrowException):
            return False
        return True

    def columns(self, name: str, key: str) -> list[str]:
        return list(pq.read_schema(self.path(name, key)).names)

    def read(self, name: str, key: str, columns: list[str] | None = None) -> pa.Table:
        path = self.path(name, key)
        try:
            with pq.ParquetFile(path, page_checksum_verification=True) as file:
                return file.read(columns, use_threads=False)
        except (OSError, pa.ArrowInvalid) as error:
            path.unlink(missing_ok=True)
            raise PairlensError(
                f"The stage file {path} was missing or damaged. Run the command again to remake it."
            ) from error

    def write(self, name: str, key: str, table: pa.Table) -> None:
        with writing_to(self.root), replacing(self.path(name, key)) as temporary:
            pq.write_table(table, temporary, compression="zstd", write_page_checksum=True)
