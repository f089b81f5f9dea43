"""Trains the shipped models."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from prefect import flow

from pairlens.errors import InputError
from pairlens.evaluation.measures import Figure
from pairlens.flows.runtime.progress import report
from pairlens.models.folder import CARD, SHIPPED, SIX_LAYERS, Model, open_model
from pairlens.recipes import CHECK, FAST
from pairlens.stages.flags import FLAG_STAGES
from pairlens.tasks.stage import run_step
from pairlens.text.identification import WEIGHTS
from pairlens.training import (
    accurate,
    check,
    credit,
    fast,
    identification,
    multilingual,
    shipped,
    uncertainty,
)
from pairlens.training.cards import (
    copy_parts,
    fill_in_parts,
    new_model,
    record_figures,
    share_parts,
)
from pairlens.training.fitting import SEED
from pairlens.training.steps import Step, take_step

# In the order in which they are made. The weights of `identification` belong to no model.
NAMES = ("identification", SIX_LAYERS, "accurate", "fast", "check")


def steps_of(name: str, data: Path, teacher: Model) -> list[Step]:
    """Those that there is data for. The files of the others are taken from the package."""
    translated, graded = multilingual.has_data(data), credit.has_data(data)
    checked = check.has_data(data)
    groups: dict[str, list[tuple[Sequence[Step], bool]]] = {
        "identification": [([identification.identification_step], identification.has_data(data))],
        SIX_LAYERS: [
            (shipped.STEPS, True),
            (multilingual.FAST_STEPS, translated),
            ([credit.credit_step], graded),
            ([credit.multilingual_credit_step], graded and (data / "saf-de").is_dir()),
        ],
        "accurate": [(accurate.STEPS, True)],
        "fast": [(fast.steps(teacher), True)],
        "check": [
            (check.STEPS, checked),
            ([credit.points_step], checked and graded),
            (multilingual.CHECK_STEPS, checked and translated),
            ([uncertainty.uncertainty_step], checked),
        ],
    }
    return [step for steps, has_data in groups[name] if has_data for step in steps]


@flow(name="reproduce-shipped", persist_result=False)
def reproduce(data: Path, out: Path, only: str | None = None) -> list[Figure]:
    """Writes the shipped models into the folder `out`, and returns their figures.

    With `only`, it makes that one, and takes those that it builds on from the package.
    """
    shipped.check_data(data)
    in_package = out == SHIPPED.resolve()
    if in_package and only in (SIX_LAYERS, "fast"):
        raise InputError(
            f"The other packaged models share files with {only}. Leave out --only, or give "
            "another --out."
        )
    made, figures = {name: open_model(SHIPPED / name) for name in NAMES[1:]}, []
    for name in [only] if only else NAMES:
        steps = steps_of(name, data, made["accurate"])
        if only and not steps:
            raise InputError(
                f"{data} lacks data sets that {only} is fitted on. Run `pairlens datasets fetch "
                f"--data {data}`; docs/figures.md lists those that it cannot get."
            )
        if name == "identification":
            out.mkdir(parents=True, exist_ok=True)
            _take(steps, WEIGHTS.parent if in_package else out, data)
        else:
            figures += _MAKERS[name](out / name, data, steps, made[SIX_LAYERS])
            made[name] = open_model(out / name)
    if in_package:  # Anywhere else, each model is whole in itself.
        for name, base in (("accurate", SIX_LAYERS), ("check", SIX_LAYERS), (SIX_LAYERS, "fast")):
            if only in (None, name):
                share_parts(out / name, made[base])
    return figures


def _six_layers(target: Path, data: Path, steps: Sequence[Step], _: Model) -> list[Figure]:
    with new_model(target, "fast", data=shipped.DATA, seed=SEED) as folder:
        figures = _make(folder, data, steps, [shipped.figures])
        fill_in_parts(folder, FAST.stages)
    return figures


def _accurate(target: Path, data: Path, steps: Sequence[Step], six_layers: Model) -> list[Figure]:
    with new_model(target, "accurate", data=accurate.DATA, seed=SEED) as folder:
        copy_parts(six_layers, FAST.stages, folder)
        return _make(folder, data, steps, [shipped.figures])


def _fast(target: Path, data: Path, steps: Sequence[Step], six_layers: Model) -> list[Figure]:
    with new_model(target, "fast", data=fast.DATA, seed=SEED) as folder:
        for name in six_layers.parts.keys() - {CARD}:
            shutil.copyfile(six_layers / name, folder / name)
        return _make(folder, data, steps, [shipped.figures, multilingual.fast_figures])


def _check(target: Path, data: Path, steps: Sequence[Step], six_layers: Model) -> list[Figure]:
    with new_model(target, "check", data=check.DATA, seed=SEED) as folder:
        copy_parts(six_layers, FLAG_STAGES, folder)
        tests = [check.figures, multilingual.check_figures]
        figures = _make(folder, data, steps, tests) if steps else []
        fill_in_parts(folder, CHECK.stages)
    return figures


_MAKERS = {SIX_LAYERS: _six_layers, "accurate": _accurate, "fast": _fast, "check": _check}


def _take(steps: Sequence[Step], folder: Path, data: Path) -> None:
    for step in steps:
        part = step.__name__.removesuffix("_step").replace("_", "-")
        report(f"Making the {part}")
        run_step(f"make {part}", take_step, step, folder, data)


def _make(
    folder: Path,
    data: Path,
    steps: Sequence[Step],
    tests: Sequence[Callable[[Path, Path], list[Figure]]],
) -> list[Figure]:
    _take(steps, folder, data)
    report("Testing")
    figures = [figure for test in tests for figure in run_step("test", test, folder, data)]
    record_figures(
        folder, [figure for figure in figures if figure.model == open_model(folder).name]
    )
    return figures
