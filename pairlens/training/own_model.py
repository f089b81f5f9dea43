"""The folder of a model that a user trains: a copy of its base, and what was learnt on top."""

from __future__ import annotations

import re
import shutil
from pathlib import Path
from typing import Any

from pairlens.errors import InputError
from pairlens.models.folder import CARD, REPRODUCED, Model, model_names
from pairlens.models.labels import Labeller
from pairlens.training.cards import new_model


def check_name(name: str, models: Path, replace: bool) -> None:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise InputError(
            f"{name!r} cannot name a model. Use up to 64 letters, digits, dots, hyphens and "
            "underscores, such as biology-v1."
        )
    if name.casefold() in (*model_names(None), *REPRODUCED):
        raise InputError(f"The name '{name}' is reserved. Choose another --name.")
    if (models / name).exists() and not replace:
        raise InputError(
            f"There is a model named '{name}' in {models}. Choose another --name, or add --replace."
        )


def save_model(target: Path, base: Model, labeller: Labeller, **facts: Any) -> None:
    origin = {"name": base.name, "version": base.version}
    with new_model(target, base.recipe, base=origin, **facts) as folder:
        for part in base.path.rglob("[!.]*"):
            if part.is_file() and part != base.path / CARD:
                copy = folder / part.relative_to(base.path)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(part, copy)
        labeller.save(folder)
