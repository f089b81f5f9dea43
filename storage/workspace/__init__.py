"""The folder that holds stage files, manifests, trained models and the catalog."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pairlens.errors import InputError, PairlensError
from pairlens.storage.atomic import replacing

FORMAT = 1
VARIABLE = "PAIRLENS_WORKSPACE"
DEFAULT = "pairlens-data"


@contextmanager
def writing_to(root: Path, *also: type[Exception]) -> Iterator[None]:
    """Turns a failed write in the workspace at `root` into a message."""
    faults: tuple[type[Exception], ...] = (OSError, *also)
    try:
        yield
    except faults as error:
        number = getattr(error, "errno", None)
        cause = os.strerror(number) if number else str(error).partition("\n")[0]
        raise PairlensError(
            f"Could not write to the workspace at {root}: {cause}. Make room or check its "
            "permissions, and run again. Finished stages are kept."
        ) from error


@dataclass(frozen=True)
class Workspace:
    """A workspace's paths. Nothing in it names its own place, so it can be moved."""

    root: Path

    @classmethod
    def locate(cls, path: str | Path | None = None) -> Workspace:
        """The workspace at `path`, else at $PAIRLENS_WORKSPACE, else the default. Makes nothing."""
        return cls(Path(path or os.environ.get(VARIABLE) or DEFAULT).expanduser().resolve())

    @property
    def models(self) -> Path:
        return self.root / "models"

    @property
    def runs(self) -> Path:
        return self.root / "runs"

    @property
    def under_way(self) -> Path:
        return self.root / ".under-way"

    @property
    def catalog(self) -> Path:
        return self.root / "catalog.duckdb"

    @property
    def marker(self) -> Path:
        return self.root / "workspace.json"

    def create(self) -> Workspace:
        """This workspace, made if it is new, and checked. A new folder is its owner's alone."""
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.runs.mkdir(exist_ok=True)
            if not self.marker.exists():
                with replacing(self.marker) as temporary:
                    temporary.write_text(json.dumps({"format": FORMAT}) + "\n", encoding="utf-8")
        except OSError as error:
            raise InputError(
                f"Cannot make a workspace at {self.root}: {error.strerror}. "
                "Name a writable folder with --workspace."
            ) from error
        return self.existing()

    def existing(self) -> Workspace:
        """This workspace, if it is there and of a format that this release reads."""
        if not self.marker.is_file():
            raise InputError(
                f"There is no workspace at {self.root}. Run `pairlens score FILE` first, "
                f"or name the folder with --workspace or {VARIABLE}."
            )
        try:
            found = int(json.loads(self.marker.read_bytes())["format"])
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{self.marker} is not a pairlens workspace marker. "
                "Delete it, or name another folder with --workspace."
            ) from error
        if found > FORMAT:
            raise InputError(
                f"The workspace at {self.root} has format {found}, and this pairlens reads up to "
                f"{FORMAT}. Upgrade pairlens, or name another folder with --workspace."
            )
        return self
