"""Manifests. A run exists from the moment that its manifest does."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from pairlens.errors import InputError
from pairlens.storage.atomic import replacing
from pairlens.storage.keys import Keys
from pairlens.storage.workspace import Workspace


@dataclass(frozen=True)
class ShardEntry:
    """A shard's place in its file (`offset` rows come before it), and the keys of its tables."""

    offset: int
    rows: int
    keys: Keys


@dataclass(frozen=True)
class TableEntry:
    """How a stage's table is published, so that views need neither the model nor its recipe."""

    name: str
    gives: str
    columns: list[str]


@dataclass(frozen=True)
class Run:
    """One file's content, read one way and scored by one model."""

    run_id: str
    file: str
    content: str
    reading: dict[str, str | bool | None]
    model: str
    model_version: str
    rows: int
    finished_at: str
    tables: list[TableEntry]
    shards: list[ShardEntry]

    def giving(self, kind: str) -> list[TableEntry]:
        return [table for table in self.tables if table.gives == kind]


def write_run(workspace: Workspace, run: Run) -> None:
    with replacing(workspace.runs / f"{run.run_id}.json") as temporary:
        temporary.write_text(json.dumps(asdict(run)) + "\n", encoding="utf-8")


def read_run(workspace: Workspace, run_id: str) -> Run:
    return _read(workspace.runs / f"{run_id}.json")


def run_ids(workspace: Workspace) -> list[str]:
    return sorted(path.stem for path in workspace.runs.glob("[!.]*.json"))


def _read(path: Path) -> Run:
    try:
        fields = json.loads(path.read_bytes())
        fields["tables"] = [TableEntry(**table) for table in fields["tables"]]
        fields["shards"] = [ShardEntry(**shard) for shard in fields["shards"]]
        return Run(**fields)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"The manifest {path} cannot be read. Delete it, or score its file again."
        ) from error
