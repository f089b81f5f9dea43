"""Tables kept as Parquet files, found by name and key."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from pairlens.errors import PairlensError
from pairlens.storage.atomic import replacing

# The user's own columns. No stage reads them, so they are kept apart from the stage files.
INPUT = "input"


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
        with replacing(self.path(name, key)) as temporary:
            pq.write_table(table, temporary, compression="zstd", write_page_checksum=True)
