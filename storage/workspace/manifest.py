"""Manifests. A run exists from the moment that its manifest does."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pairlens.errors import InputError
from pairlens.models.folder import Model
from pairlens.recipes import stages_of
from pairlens.stages import judge
from pairlens.stages.stage import PAIRS
from pairlens.storage.atomic import replacing
from pairlens.storage.locations import shown
from pairlens.storage.workspace import Workspace, writing_to
from pairlens.storage.workspace.store import Keys, StageStore, key_of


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
    reading: dict[str, Any]
    model: str
    model_version: str
    rows: int
    finished_at: str
    tables: list[TableEntry]
    shards: list[ShardEntry]

    def giving(self, kind: str) -> list[TableEntry]:
        return [table for table in self.tables if table.gives == kind]


def run_of(
    file: str,
    reading: dict[str, Any],
    content: str,
    model: Model,
    store: StageStore,
    shards: list[ShardEntry],
) -> Run:
    """The manifest of these finished shards."""
    stages = (*stages_of(model), *judge.stages_for(model))
    kinds = {PAIRS: "detail"} | {stage.name: stage.gives for stage in stages}
    return Run(
        run_id=key_of(file, content, reading, model.identity)[:16],
        file=file,
        content=content,
        reading=reading,
        model=model.name,
        model_version=model.version,
        rows=sum(shard.rows for shard in shards),
        finished_at=datetime.now(UTC).isoformat(timespec="microseconds"),
        tables=[
            TableEntry(name, gives, store.columns(name, shards[0].keys[name]) if shards else [])
            for name, gives in kinds.items()
        ],
        shards=shards,
    )


def manifest_path(workspace: Workspace, run_id: str) -> Path:
    return workspace.runs / f"{run_id}.json"


def write_run(workspace: Workspace, run: Run) -> None:
    if files := run.reading.get("b_file"):
        run = replace(run, reading=run.reading | {"b_file": [shown(file) for file in files]})
    with writing_to(workspace.root), replacing(manifest_path(workspace, run.run_id)) as temporary:
        temporary.write_text(json.dumps(asdict(run)) + "\n", encoding="utf-8")


def read_run(workspace: Workspace, run_id: str) -> Run:
    return _read(manifest_path(workspace, run_id))


def run_ids(workspace: Workspace) -> list[str]:
    # Not `glob`, to which a folder that cannot be read looks empty.
    paths = workspace.runs.iterdir() if workspace.runs.exists() else ()
    return sorted(path.stem for path in paths if path.match("[!.]*.json"))


def readable_runs(workspace: Workspace) -> tuple[list[Run], list[str]]:
    """The runs, oldest first, and a message for each manifest that cannot be read."""
    runs, problems = [], []
    for run_id in run_ids(workspace):
        try:
            runs.append(read_run(workspace, run_id))
        except InputError as error:
            problems.append(str(error))
    return sorted(runs, key=lambda run: run.finished_at), problems


def _read(path: Path) -> Run:
    try:
        fields = json.loads(path.read_bytes())
        fields["tables"] = [TableEntry(**table) for table in fields["tables"]]
        fields["shards"] = [ShardEntry(**shard) for shard in fields["shards"]]
        return Run(**fields)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"The manifest {path} cannot be read. Score its file again, "
            f"or run `pairlens runs remove {path.stem}`."
        ) from error
