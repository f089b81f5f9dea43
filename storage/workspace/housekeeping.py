"""Housekeeping: verifying and removing runs, and freeing the files that no run needs."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pairlens.errors import InputError, PairlensError
from pairlens.storage.atomic import temporary_of
from pairlens.storage.reading.input_file import InputFile
from pairlens.storage.views.catalog import write_catalog
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.active_runs import gate, reserved
from pairlens.storage.workspace.manifest import Run, manifest_path, read_run, readable_runs, run_ids
from pairlens.storage.workspace.store import StageStore

# No manifest or catalog takes this long to write.
STALE_SECONDS = 3600


@dataclass(frozen=True)
class Freed:
    files: int
    bytes: int
    runs_under_way: int
    dry_run: bool


@dataclass(frozen=True)
class Verified:
    """`damaged` has, for each missing or damaged file, the ids of the runs that read it."""

    runs: int
    files: int
    damaged: dict[str, list[str]]
    problems: list[str]


def verify_runs(workspace: Workspace) -> Verified:
    """Checks every file of every run against its checksum, and changes nothing."""
    runs, problems = readable_runs(workspace.existing())
    store = StageStore(workspace.root)
    intact: dict[tuple[str, str], bool] = {}
    damaged: dict[str, list[str]] = {}
    for run in runs:
        files = dict.fromkeys(file for shard in run.shards for file in shard.keys.items())
        intact |= {file: store.has(*file) for file in files if file not in intact}
        for path in (store.relative(*file) for file in files if not intact[file]):
            damaged.setdefault(path, []).append(run.run_id)
            problems.append(
                f"{path}, of run {run.run_id}, is missing or damaged. "
                f"Run {run.file} through {run.model} again to remake it."
            )
    return Verified(len(runs), len(intact), damaged, problems)


def remove_run(workspace: Workspace, prefix: str) -> str:
    """Removes the one run whose id begins so, and returns its id. Its stage files stay."""
    found = [name for name in run_ids(workspace.existing()) if prefix and name.startswith(prefix)]
    if not found:
        raise InputError(f"No run's id begins with '{prefix}'. `pairlens runs` lists them.")
    if len(found) > 1:
        raise InputError(
            f"The ids of {len(found)} runs begin with '{prefix}', such as {found[0]} and "
            f"{found[1]}. Give more of the id."
        )
    manifest_path(workspace, found[0]).unlink(missing_ok=True)
    _update_catalog(workspace, f"Run {found[0]} was removed")
    return found[0]


@contextmanager
def withdrawn_if_changed(workspace: Workspace, run: Run, source: InputFile) -> Iterator[None]:
    """Writing an output reads the input again. If that has changed, the run must not stay."""
    try:
        yield
    except PairlensError:
        try:
            source.check_unchanged()
        except PairlensError:
            remove_run(workspace, run.run_id)
        raise


def _update_catalog(workspace: Workspace, done: str) -> None:
    try:
        write_catalog(workspace)
    except PairlensError as error:
        raise PairlensError(
            f"{done}, but {workspace.catalog} could not be rewritten: is the disk full? "
            "The next run or `pairlens clean` that has room rewrites it."
        ) from error


def clean(workspace: Workspace, dry_run: bool = False) -> Freed:
    files = size = 0
    with gate(workspace.existing()):
        # Reservations before manifests: a run that ends meanwhile is then seen in one or the other.
        living, reservations = reserved(workspace)
        for path in (*_unneeded(workspace, reservations, _named(workspace)), *_stale(workspace)):
            with suppress(FileNotFoundError):
                size += path.stat().st_size
                files += 1
                if not dry_run:
                    path.unlink()
    if not dry_run:
        # It may be older than the manifests, and name a freed file.
        _update_catalog(workspace, f"{files:,} files were freed")
    return Freed(files, size, living, dry_run)


def _named(workspace: Workspace) -> set[str]:
    named: set[str] = set()
    for run_id in run_ids(workspace):
        try:
            shards = read_run(workspace, run_id).shards
        except InputError as error:
            if not manifest_path(workspace, run_id).exists():
                continue
            raise PairlensError(
                f"Nothing was freed: the manifest of run {run_id} cannot be read, so its files "
                f"are not known. Score its file again, or run `pairlens runs remove {run_id}`."
            ) from error
        named.update(StageStore.relative(*item) for s in shards for item in s.keys.items())
    return named


def _unneeded(workspace: Workspace, reservations: set[str], named: set[str]) -> Iterator[Path]:
    for path, stored in StageStore(workspace.root).files():
        if stored not in reservations and (temporary_of(path) or stored not in named):
            yield path


def _stale(workspace: Workspace) -> Iterator[Path]:
    for path in (*workspace.root.iterdir(), *workspace.runs.glob(".*")):
        ours = (workspace.catalog.name, workspace.marker.name)
        name = temporary_of(path)
        if name and (path.parent == workspace.runs or name in ours):
            with suppress(FileNotFoundError):
                if path.is_file() and time.time() - path.stat().st_mtime > STALE_SECONDS:
                    yield path
