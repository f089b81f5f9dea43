"""The tasks that make a run visible: in SQL, and as the user's output file."""

from __future__ import annotations

from collections.abc import Iterator

import pyarrow as pa
from prefect import task

from pairlens.storage.locations import Location
from pairlens.storage.views.catalog import write_catalog
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.manifest import Run, write_run
from pairlens.storage.writing import write_results
from pairlens.tasks.stage import OPTIONS


@task(name="publish", task_run_name="publish", **OPTIONS)
def publish(workspace: Workspace, run: Run) -> None:
    """Writes the run's manifest, and the catalog with it."""
    write_run(workspace, run)
    write_catalog(workspace)


@task(name="write_output", task_run_name="write {out.name}", **OPTIONS)
def write_output(out: Location, tables: Iterator[pa.Table], guard_formulas: bool) -> None:
    """Writes the user's rows with their results, whole or not at all."""
    write_results(out, tables, guard_formulas=guard_formulas)
