"""Writing a model folder, so that nobody ever opens half of one."""

from __future__ import annotations

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pairlens.errors import InputError
from pairlens.evaluation.measures import Figure
from pairlens.grading import credit, grader, memory
from pairlens.models import migration
from pairlens.models.folder import (
    CARD,
    FORMAT,
    MULTILINGUAL,
    REPRODUCED,
    SHIPPED,
    Model,
    in_both_routes,
    model_names,
)
from pairlens.stages.stage import Stage


def update_card(folder: Path, **facts: Any) -> None:
    path = folder / CARD
    card = json.loads(path.read_bytes()) if path.exists() else {}
    path.write_text(json.dumps(card | facts, indent=1) + "\n", encoding="utf-8")


def record_checksums(folder: Path) -> None:
    digests = Model(folder).digests
    update_card(folder, sha256={name: digests[name] for name in digests if name != CARD})


def copy_parts(model: Model, stages: Sequence[Stage], folder: Path) -> None:
    """Copies the files that these stages read, so that the new model outlives the old one."""
    for part in {part for stage in stages for part in stage.parts}:
        if model.file(part).exists():
            shutil.copyfile(model.file(part), folder / part)


def fill_in_parts(folder: Path, stages: Sequence[Stage]) -> None:
    """Copies the shipped parts that there was no data to make."""
    for part in {part for stage in stages for part in stage.parts}:
        if not (folder / part).exists() and (shipped := migration.supplied(part, SHIPPED)):
            shutil.copyfile(shipped, folder / part)


@contextmanager
def multilingual_parts(folder: Path) -> Iterator[Path]:
    """A folder to write parts into. They then join the model under their multilingual names."""
    with tempfile.TemporaryDirectory(prefix=".", dir=folder) as scratch:
        yield Path(scratch)
        for part in Path(scratch).iterdir():
            part.replace(folder / (MULTILINGUAL + part.name))


def copy_networks(model: Model, folder: Path) -> None:
    """Those of an exported model, so that one which is trained on it needs no download either."""
    for relative, path in model.all_files().items():
        if relative.parent.name:
            (folder / relative).parent.mkdir(exist_ok=True)
            shutil.copyfile(path, folder / relative)


def share_parts(folder: Path, base: Model) -> None:
    """Removes a shipped model's copies of the parts of `base`. Its card must list them already."""
    for name, digest in Model(folder).digests.items():
        if base.digests.get(name) == digest:
            (folder / name).unlink()
    update_card(folder, builds_on=base.name)


def record_figures(folder: Path, figures: Sequence[Figure]) -> None:
    listed: dict[str, dict[str, float]] = {}
    for figure in figures:
        listed.setdefault(figure.dataset, {})[figure.metric] = round(figure.ours, 4)
    update_card(folder, figures=listed)


@contextmanager
def replacing_folder(target: Path) -> Iterator[Path]:
    """A hidden, empty folder that takes the place of `target` if the block succeeds."""
    draft, old = (target.with_name(f".{target.name}.{os.getpid()}.{end}") for end in ("new", "old"))
    draft.mkdir(parents=True)
    try:
        yield draft
        record_checksums(draft)
        if target.exists():
            target.rename(old)
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        shutil.rmtree(old, ignore_errors=True)


@contextmanager
def new_model(target: Path, recipe: str, **facts: Any) -> Iterator[Path]:
    """The draft of a model folder, with its card."""
    with replacing_folder(target) as draft:
        update_card(draft, format=FORMAT, name=target.name, recipe=recipe, **facts)
        yield draft


def check_name(name: str, models: Path, replace: bool) -> None:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise InputError(
            f"{name!r} cannot name a model. Use up to 64 letters, digits, dots, hyphens and "
            "underscores, such as biology-v1."
        )
    if name.casefold() in (*model_names(None), *REPRODUCED):
        raise InputError(f"The name '{name}' is reserved. Choose another.")
    if (models / name).exists() and not replace:
        raise InputError(
            f"There is a model named '{name}' in {models}. Choose another name, or add --replace."
        )


def save_model(
    target: Path, base: Model, learnt: grader.Grader, stages: Sequence[Stage], /, **facts: Any
) -> None:
    """Saves `learnt` with a copy of `base`, and with every part that `stages` read."""
    with new_model(target, base.recipe, **facts) as folder:
        for name, path in base.parts.items():
            if name not in (CARD, migration.LABELLER, grader.PART, memory.PART):
                shutil.copyfile(path, folder / name)
        copy_networks(base, folder)
        copy_parts(base, stages, folder)
        for part in in_both_routes(credit.PART):
            shutil.copyfile(base.file(part), folder / part)
        learnt.save(folder)
