"""Tables kept as Parquet files, found by name and cache key.

A key is a hash of all of a table's inputs, so it is known before the table is computed.
"""

from __future__ import annotations

import hashlib
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from pairlens.errors import PairlensError
from pairlens.models.folder import Model
from pairlens.stages.stage import PAIRS, Stage
from pairlens.storage import old_files
from pairlens.storage.atomic import replacing, temporary_of
from pairlens.storage.workspace import writing_to

Keys = dict[str, str]


def key_of(*parts: object) -> str:
    """A 128-bit hash of JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def key_with_errors(pairs_key: str, pairs: pa.Table) -> str:
    """The key to store these pairs under. Errors change it, so that a later run tries again."""
    errors = pairs["error"]
    return key_of(pairs_key, errors.to_pylist()) if errors.null_count < len(errors) else pairs_key


def stage_keys(
    pairs_key: str, stages: Iterable[Stage], model: Model, known: Keys | None = None
) -> Keys:
    """The key of each table of a shard, from the key of its texts and those already `known`."""
    keys = {PAIRS: pairs_key} | (known or {})
    for stage in stages:
        keys[stage.name] = key_of(
            stage.name,
            stage.version,
            {name: keys[name] for name in stage.needs},
            {part: model.digest(part) for part in stage.parts},
            *((name, model.settings[name]) for name in stage.settings if name in model.settings),
        )
    return keys


# The user's own columns. No stage reads them, so they are kept apart from the stage files.
INPUT = "input"
_FILE = re.compile(r"[0-9a-f]{32}\.parquet")
# Parquet's own checksums cover neither page headers nor the footer, whose statistics DuckDB
# trusts. So the footer holds this mark, and after it a CRC-32 of all the file's other bytes.
_MARK = b"crc32 of this file: "
_DIGITS = 8


def _checksum(content: bytes, at: int) -> bytes:
    view = memoryview(content)
    return b"%08x" % zlib.crc32(view[at + _DIGITS :], zlib.crc32(view[:at]))


def _serialised(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    # Stage tables are smaller, and quicker to write, without dictionary encoding.
    with pq.ParquetWriter(
        sink, table.schema, compression="zstd", use_dictionary=False, write_page_checksum=True
    ) as file:
        file.write_table(table)
        file.add_key_value_metadata({"pairlens.checksum": _MARK + b"0" * _DIGITS})
    content: bytes = sink.getvalue().to_pybytes()
    at = content.rindex(_MARK) + len(_MARK)
    return content[:at] + _checksum(content, at) + content[at + _DIGITS :]


def _opened(path: Path) -> pq.ParquetFile:
    """The file, in memory. Raises one of `_DAMAGE` unless its checksums hold."""
    content = path.read_bytes()
    file = pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True)
    if b"pairlens.checksum" in (file.metadata.metadata or {}):
        at = content.rindex(_MARK) + len(_MARK)
        if content[at : at + _DIGITS] != _checksum(content, at):
            raise ValueError("wrong checksum")
    else:
        old_files.check_pages(file)
    return file


_DAMAGE = (OSError, ValueError, pa.ArrowException)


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
        """Whether the file is there and intact."""
        try:
            _opened(self.path(name, key))
        except _DAMAGE:
            return False
        return True

    def seems_whole(self, name: str, key: str) -> bool:
        """Whether the file is there with a readable footer. It reads nothing else."""
        try:
            pq.read_metadata(self.path(name, key))
        except _DAMAGE:
            return False
        return True

    def columns(self, name: str, key: str) -> list[str]:
        return list(pq.read_schema(self.path(name, key)).names)

    def read(self, name: str, key: str, columns: list[str] | None = None) -> pa.Table:
        path = self.path(name, key)
        try:
            return _opened(path).read(columns, use_threads=False).replace_schema_metadata()
        except _DAMAGE as error:
            raise PairlensError(
                f"The stage file {path} was missing or damaged. Run the command again to remake it."
            ) from error

    def write(self, name: str, key: str, table: pa.Table) -> None:
        with writing_to(self.root), replacing(self.path(name, key)) as temporary:
            temporary.write_bytes(_serialised(table))
