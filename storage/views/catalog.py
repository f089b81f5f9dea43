"""DuckDB over a workspace: in memory for our own queries, and as a file for other clients."""

from __future__ import annotations

import sys
import tempfile
import uuid
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import duckdb
from filelock import FileLock

from pairlens.storage.atomic import replacing
from pairlens.storage.views.building import create_inbox_errors, create_views
from pairlens.storage.views.templates import literal
from pairlens.storage.workspace import Workspace, writing_to
from pairlens.storage.workspace.manifest import readable_runs
from pairlens.storage.workspace.store import StageStore

# A connection checks the stage files of this many of the newest rows in full.
VERIFIED_ROWS = 100_000
_OFFLINE = {"autoinstall_known_extensions": "false"}


class IncompleteWorkspace(UserWarning):
    """Files of a run were deleted or damaged, and the views go without it."""


def connect(workspace: Workspace) -> duckdb.DuckDBPyConnection:
    """An in-memory database with views of the runs finished so far. It holds no lock."""
    runs, problems = readable_runs(workspace.existing())
    spill = Path(tempfile.gettempdir()) / f"pairlens-{uuid.uuid4().hex}"
    db = duckdb.connect(config={**_OFFLINE, "temp_directory": str(spill)})
    root = literal(str(workspace.root))
    left_out = create_views(db, StageStore(workspace.root), runs, root, VERIFIED_ROWS)
    create_inbox_errors(db, workspace)
    problems += [
        f"Run {run.run_id} has lost or damaged stage files and is left out of "
        f"{', '.join(left_out[run.run_id])}. Score {run.file} again to remake them."
        for run in runs
        if run.run_id in left_out
    ]
    for problem in problems:
        warnings.warn(problem, IncompleteWorkspace, stacklevel=3)
    return db


def write_catalog(workspace: Workspace) -> None:
    """Replaces `catalog.duckdb`. A client that has the old one open goes on reading that."""
    # The lock makes the last writer the one that has seen every manifest.
    with (
        writing_to(workspace.root, duckdb.OperationalError, duckdb.FatalException),
        FileLock(workspace.root / ".catalog.lock"),
        _unless_open(workspace.catalog),
        replacing(workspace.catalog) as temporary,
    ):
        runs, _ = readable_runs(workspace)
        with ExitStack() as stack:
            stack.callback(Path(f"{temporary}.wal").unlink, missing_ok=True)
            db = stack.enter_context(duckdb.connect(temporary, config={**_OFFLINE}))
            db.begin()
            create_views(db, StageStore(workspace.root), runs, _own_folder(workspace))
            create_inbox_errors(db, workspace)
            db.commit()
            db.checkpoint()  # Closing does this too, and keeps quiet if the disk is full.
        # A log left by a client that wrote to the old catalog does not fit the new one.
        Path(f"{workspace.catalog}.wal").unlink(missing_ok=True)


@contextmanager
def _unless_open(catalog: Path) -> Iterator[None]:
    """Windows cannot replace a file that a client has open. The run itself is whole without it."""
    try:
        yield
    except PermissionError:
        if sys.platform != "win32" or not catalog.exists():
            raise
        message = f"{catalog} is open elsewhere, and stays as it was. Close it: the next run"
        warnings.warn(f"{message} updates it.", IncompleteWorkspace, stacklevel=1)


def _own_folder(workspace: Workspace) -> str:
    """SQL for the folder that the open catalog lies in, wherever that has been moved.

    `read_parquet` takes no subquery, and the one scalar that holds the database's path is its
    spill folder, `<database>.tmp`. An attached catalog has none, and uses the present place.
    """
    spill = "current_setting('temp_directory')"
    name = f"{workspace.catalog.name}.tmp"
    return (
        f"(CASE WHEN parse_filename({spill}) = {literal(name)} "
        f"THEN left({spill}, -{len(name)}) || '.' ELSE {literal(str(workspace.root))} END)"
    )
