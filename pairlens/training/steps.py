"""A step of `reproduce shipped`: a function of a folder and the data sets, which writes files."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

Step = Callable[[Path, Path], None]
S = TypeVar("S", bound=Callable[..., None])


def writes(*files: str, prefix: str = "") -> Callable[[S], S]:
    """Declares the files that a step writes into its folder. `prefix` precedes each name."""

    def declared(step: S) -> S:
        vars(step)["files"] = tuple(prefix + name for name in files)
        return step

    return declared


def files_of(step: Step) -> tuple[str, ...]:
    return tuple(vars(step)["files"])


def take_step(step: Step, folder: Path, data: Path) -> None:
    """A file that it left out would be taken from the package in silence, so that is an error."""
    step(folder, data)
    if missing := [name for name in files_of(step) if not (folder / name).exists()]:
        raise RuntimeError(f"{step.__name__} did not write {', '.join(missing)}.")
