"""Makes a model on a user's choice of networks."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from prefect import flow

from pairlens.evaluation.measures import Figure
from pairlens.flows.runtime.progress import report
from pairlens.models.folder import SIX_LAYERS, find_model
from pairlens.recipes import CHECK, FAST
from pairlens.storage.workspace import writing_to
from pairlens.tasks.stage import run_step
from pairlens.training import created
from pairlens.training.cards import copy_parts, new_model, record_figures


@flow(name="create-model", persist_result=False)
def create(target: Path, data: Path, encoder: Any, entailment: Any) -> list[Figure]:
    """Each network is a `Pretrained`, or None for the shipped one. Returns the model's figures."""
    card: dict[str, Any] = {"also": ["check"], "data": created.DATA}
    with writing_to(target.parent), new_model(target, "fast", **card) as folder:
        copy_parts(find_model("check"), CHECK.stages, folder)
        copy_parts(find_model(SIX_LAYERS), FAST.stages, folder)
        if encoder:
            report("Fitting to the encoder")
            run_step("fit to encoder", created.encoder_step, folder, data, encoder)
        if entailment:
            report("Fitting to the entailment model")
            run_step("fit to entailment", created.entailment_step, folder, data, entailment)
        report("Testing")
        figures = run_step("test", created.figures, folder, data, bool(encoder), bool(entailment))
        record_figures(folder, [figure for figure in figures if figure.model == target.name])
    return figures
