"""What both kinds of `train` share: the model's place in the workspace, and its card's facts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pairlens.jobs.runner import Results
from pairlens.options import Training
from pairlens.storage.reading.input_file import InputFile
from pairlens.storage.workspace import Workspace, writing_to
from pairlens.training.cards import check_name


@contextmanager
def model_target(options: Training) -> Iterator[Path]:
    """The folder that the block saves the model in."""
    place = Workspace.locate(options.workspace).create()
    target = place.models / str(options.name)
    check_name(target.name, place.models, options.replace)  # Another run may have taken it.
    with writing_to(place.root):
        yield target


def origin(results: Sequence[Results]) -> dict[str, Any]:
    """For the card: the model that it was trained from, and the checksums of the files."""
    base = results[0].model
    contents = [own.source.content for own in results if isinstance(own.source, InputFile)]
    return {"base": {"name": base.name, "version": base.version}, "contents": contents}


def whereabouts(target: Path, results: Sequence[Results]) -> dict[str, Any]:
    """For what `train --json` prints."""
    return {"name": target.name, "folder": str(target), "base": results[0].model.name}
