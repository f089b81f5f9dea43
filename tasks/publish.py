"""The task that makes a run visible in SQL."""

from __future__ import annotations

from prefect import task

from pairlens.storage.views.catalog import write_catalog
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.manifest import Run, write_run
from pairlens.tasks.stage import OPTIONS


@task(name="publish", task_run_name="publish", **OPTIONS)
def publish(workspace: Workspace, run: Run) -> None:
    """Writes the run's manifest, and the catalog with it."""
    write_run(workspace, run)
    write_catalog(workspace)
