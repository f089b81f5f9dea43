"""A copy of a model that holds its pretrained networks, and so needs no hub."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from pairlens.embedding.checkpoint import Checkpoint
from pairlens.errors import InputError
from pairlens.models.folder import CARD, MULTILINGUAL, Model

# A copy of the repository's NOTICE. An export keeps it in a subfolder, because a file beside the
# card would count as a part and change the model's version.
NOTICE, EXPORTED_NOTICE = Path(__file__).with_name("NOTICE.txt"), Path("licences", "NOTICE")


def export(model: Model, folder: Path, english_only: bool = False) -> int:
    """Fills a new or empty folder, and returns the bytes written. The version stays the same."""
    if folder.exists() and (not folder.is_dir() or any(folder.glob("[!.]*"))):
        raise InputError(f"{folder} is not an empty folder. Name a new one, or empty it.")
    files = model.all_files() | {EXPORTED_NOTICE: NOTICE}
    for checkpoint in pinned(model, model.parts):
        if english_only and checkpoint.folder.name.startswith(MULTILINGUAL):
            continue
        for name in checkpoint.files:
            if Path(name).is_absolute() or ".." in Path(name).parts:
                raise InputError(
                    f"{checkpoint.folder}.json names a file outside the model: {name}."
                )
            files[Path(checkpoint.folder.name, name)] = checkpoint.file(name)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        staging = tempfile.TemporaryDirectory(prefix=".export-", dir=folder)
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}. Name another.") from error
    with staging as temporary:
        for relative, origin in files.items():
            (temporary / relative).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(origin, temporary / relative)
        # The card is moved last, so that a half-written folder is not taken for a model.
        for entry in sorted(Path(temporary).iterdir(), key=lambda entry: entry.name == CARD):
            entry.rename(folder / entry.name)
    return sum(origin.stat().st_size for origin in files.values())


def pinned(model: Model, parts: Iterable[str]) -> list[Checkpoint]:
    """The pretrained networks that these parts name."""
    pins = (part for part in parts if part.endswith(("encoder.json", "entailment.json")))
    return [Checkpoint.read(model / pin) for pin in pins]
