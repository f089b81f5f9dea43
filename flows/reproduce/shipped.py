"""Trains the shipped models."""

from __future__ import annotations

from pathlib import Path

from prefect import flow

from pairlens.evaluation.figures import Figure
from pairlens.flows.progress import report
from pairlens.tasks.training import run_step
from pairlens.training import shipped
from pairlens.training.cards import new_model, record_figures
from pairlens.training.fitting import SEED


@flow(name="reproduce-shipped", persist_result=False)
def reproduce(data: Path, out: Path) -> list[Figure]:
    """Writes `fast` into the folder `out`, and returns its figures."""
    shipped.check_data(data)
    with new_model(out / "fast", "fast", data=shipped.DATA, seed=SEED) as folder:
        for step in shipped.STEPS:
            part = step.__name__.removesuffix("_step")
            report(f"Making the {part}")
            run_step(f"make {part}", step, folder, data)
        report("Testing")
        figures = run_step("test", shipped.figures, folder, data)
        record_figures(folder, [figure for figure in figures if figure.model == "fast"])
    return figures
