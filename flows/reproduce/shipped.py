"""Trains the shipped models."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from prefect import flow

from pairlens.evaluation.measures import Figure
from pairlens.flows.runtime.progress import report
from pairlens.models.folder import CARD, SHIPPED, SIX_LAYERS, open_model
from pairlens.recipes import CHECK, FAST
from pairlens.stages.flags import FLAG_STAGES
from pairlens.tasks.stage import run_step
from pairlens.training import accurate, check, credit, fast, multilingual, shipped
from pairlens.training.cards import (
    copy_parts,
    fill_in_parts,
    new_model,
    record_figures,
    share_parts,
)
from pairlens.training.fitting import SEED


@flow(name="reproduce-shipped", persist_result=False)
def reproduce(data: Path, out: Path) -> list[Figure]:
    """Writes the shipped models into the folder `out`, and returns their figures."""
    shipped.check_data(data)
    translated = multilingual.has_data(data)
    with new_model(out / SIX_LAYERS, "fast", data=shipped.DATA, seed=SEED) as folder:
        figures = _make(
            folder,
            data,
            [
                *shipped.STEPS,
                *(multilingual.FAST_STEPS if translated else ()),
                *([credit.credit_step] if credit.has_data(data) else ()),
            ],
            [shipped.figures],
        )
        fill_in_parts(folder, FAST.stages)
    six_layers = open_model(out / SIX_LAYERS)
    with new_model(out / "accurate", "accurate", data=accurate.DATA, seed=SEED) as folder:
        copy_parts(six_layers, FAST.stages, folder)
        figures += _make(folder, data, accurate.STEPS, [shipped.figures])
    with new_model(out / "fast", "fast", data=fast.DATA, seed=SEED) as folder:
        for name in six_layers.parts.keys() - {CARD}:
            shutil.copyfile(six_layers / name, folder / name)
        figures += _make(folder, data, fast.STEPS, [shipped.figures, multilingual.fast_figures])
    with new_model(out / "check", "check", data=check.DATA, seed=SEED) as folder:
        copy_parts(six_layers, FLAG_STAGES, folder)
        if check.has_data(data):
            figures += _make(
                folder,
                data,
                [*check.STEPS, *(multilingual.CHECK_STEPS if translated else ())],
                [check.figures, multilingual.check_figures],
            )
        fill_in_parts(folder, CHECK.stages)
    if out == SHIPPED.resolve():  # Anywhere else, each model is whole in itself.
        for name in ("accurate", "check"):
            share_parts(out / name, six_layers)
        share_parts(out / SIX_LAYERS, open_model(out / "fast"))
    return figures


def _make(
    folder: Path,
    data: Path,
    steps: Sequence[Callable[[Path, Path], None]],
    tests: Sequence[Callable[[Path, Path], list[Figure]]],
) -> list[Figure]:
    for step in steps:
        part = step.__name__.removesuffix("_step").replace("_", "-")
        report(f"Making the {part}")
        run_step(f"make {part}", step, folder, data)
    report("Testing")
    figures = [figure for test in tests for figure in run_step("test", test, folder, data)]
    record_figures(
        folder, [figure for figure in figures if figure.model == open_model(folder).name]
    )
    return figures
