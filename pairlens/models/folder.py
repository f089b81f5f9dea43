"""A model: a folder of plain files with a card."""

from __future__ import annotations

import hashlib
import json
import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from threading import RLock
from typing import Any, TypeVar, cast

from safetensors import SafetensorError

from pairlens.embedding.checkpoint import sha256
from pairlens.errors import InputError
from pairlens.models import migration

FORMAT = 4
CARD = "card.json"
SHIPPED = Path(__file__).parent / "shipped"
REPRODUCED = {f"dt-r{run}": "dt-team" for run in "123"} | {f"fbk-run{run}": "fbk" for run in "123"}
# A part for text in other languages has the name of the English one, after this.
MULTILINGUAL = "multilingual-"
# The shipped model that has the whole encoder, from which that of `fast` is distilled.
SIX_LAYERS = "six-layers"
# A model has these only if its networks need them.
OPTIONAL = (
    "encoder-adapter.safetensors",
    *migration.JUDGE_PARTS,
    "encoder-student.safetensors",
    "encoder-student-ranges.safetensors",
)

T = TypeVar("T")


def in_both_routes(*parts: str) -> tuple[str, ...]:
    """These parts, and those that take their place for other languages than English."""
    return *parts, *(MULTILINGUAL + part for part in parts)


@dataclass(frozen=True)
class Model:
    """A model folder. Each file at its top level is a part, known by its content.

    A shipped model may leave out the parts that it shares with the one that its card says it
    `builds_on`. So loaders get the model in place of a path, and ask for `model / name`.
    """

    path: Path
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)
    is_multilingual: bool = False
    _loaded: dict[Callable[[Model], Any] | str, Any] = field(default_factory=dict, compare=False)
    _reported: set[str] = field(default_factory=set, compare=False)
    _lock: RLock = field(default_factory=RLock, compare=False)

    def __reduce__(self) -> tuple[Callable[..., Model], tuple[Path, Mapping[str, Any]]]:
        """Another machine may have pairlens, and so the shipped models, at another path."""
        path, shipped = self.path.resolve(), SHIPPED.resolve()
        return _reopened, (Path(path.name) if path.parent == shipped else path, self.settings)

    def with_settings(self, settings: Mapping[str, Any]) -> Model:
        """The same model, loaded once, with options that some of its stages read."""
        if settings == self.settings:
            return self
        return self._with(settings=settings)

    @cached_property
    def multilingual(self) -> Model:
        """The model as it reads other languages: its multilingual parts stand in for the others."""
        return self._with(is_multilingual=True, _loaded=self._loaded.setdefault(MULTILINGUAL, {}))

    def _with(self, **changes: Any) -> Model:
        other = replace(self, **changes)
        vars(other).update(card=self.card, parts=self.parts, digests=self.digests)
        return other

    @property
    def identity(self) -> str:
        """Its version, with any settings."""
        return f"{self.version} {sorted(self.settings.items())}" if self.settings else self.version

    @cached_property
    def card(self) -> dict[str, Any]:
        return migration.migrate_card(json.loads((self.path / CARD).read_text(encoding="utf-8")))

    @property
    def name(self) -> str:
        return str(self.card["name"])

    @property
    def recipe(self) -> str:
        return str(self.settings.get("recipe", self.card["recipe"]))

    def following(self, recipe: str) -> Model:
        """The model with this recipe, if its card lists it under `also`. Else it stays as it is."""
        has_it = recipe in self.card.get("also", ())
        return self.with_settings({**self.settings, "recipe": recipe}) if has_it else self

    @property
    def columns(self) -> dict[str, str]:
        """The headers of `a`, `b`, `label` and `question` in the file that trained the model."""
        return dict(self.card.get("columns", {}))

    @cached_property
    def parts(self) -> dict[str, Path]:
        found = {path.name: path for path in _parts(self.path)}
        if CARD in found and (base := self.card.get("builds_on")):
            shared = Model(SHIPPED / base).parts
            found = {name: shared[name] for name in self.card["sha256"] if name in shared} | found
        return {name: found[name] for name in sorted(found) if found[name].is_file()}

    @cached_property
    def digests(self) -> dict[str, str]:
        """The sha256 of each part, by file name."""
        return {name: sha256(path) for name, path in self.parts.items()}

    def all_files(self) -> dict[Path, Path]:
        """The parts and any exported networks, by their path relative to the folder."""
        inside = (path.relative_to(self.path) for path in self.path.glob("[!.]*/[!.]*"))
        networks = {path: self.path / path for path in inside if (self.path / path).is_file()}
        return {Path(name): path for name, path in self.parts.items()} | networks

    def __truediv__(self, name: str) -> Path:
        return self.file(name)

    @cached_property
    def version(self) -> str:
        """A short hash of the model's whole content."""
        return hashlib.sha256(json.dumps(self.digests).encode()).hexdigest()[:12]

    def file(self, name: str) -> Path:
        """Only the path of an `OPTIONAL` part may not exist."""
        if self.is_multilingual and (own := self._find(MULTILINGUAL + name)):
            return own
        if not (path := self._find(name)) and name.removeprefix(MULTILINGUAL) not in OPTIONAL:
            raise self._lacking(name)
        return path or self.path / name

    def _find(self, name: str) -> Path | None:
        if name in self.card.get("superseded", ()):
            return migration.supplied(name, SHIPPED)
        if (path := self.parts.get(name, self.path / name)).is_file():
            return path
        if name in self.card["sha256"]:
            raise self._lacking(name)
        # A model with a judge of its own and no adapters is on another entailment model.
        is_foreign = name in migration.JUDGE_PARTS and "judge.json" in self.parts
        return None if is_foreign else migration.supplied(name, SHIPPED)

    def _lacking(self, name: str) -> InputError:
        return InputError(f"The model in {self.path} lacks {name}. Copy, export or train it again.")

    def digest(self, name: str) -> str:
        if not (path := self.file(name)).exists():
            return ""
        is_own = self.parts.get(path.name) == path
        return (self if is_own else open_model(path.parent)).digests[path.name]

    def load(self, loader: Callable[[Model], T]) -> T:
        """What `loader` makes of this folder, made once for each process."""
        if loader in self._loaded:  # It need not wait while another thread loads something else.
            return cast(T, self._loaded[loader])
        with self._lock:
            if loader not in self._loaded:
                try:
                    self._loaded[loader] = loader(self)
                except InputError:
                    raise
                except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
                    which = ", ".join(self.changed_parts) or str(error).partition("\n")[0][:200]
                    raise InputError(
                        f"The model in {self.path} is damaged ({which}). "
                        "Copy, export or train it again."
                    ) from error
            return cast(T, self._loaded[loader])

    @cached_property
    def changed_parts(self) -> list[str]:
        """The parts whose checksums are not those in the card."""
        recorded = self.card["sha256"]
        return [name for name in recorded if self.digests.get(name) != recorded[name]]

    def warn_of_changes(self, parts: Iterable[str]) -> None:
        """Warns once of each changed part. It is not refused, as the user may have edited it."""
        for name in sorted({*parts} & {*self.changed_parts} - self._reported):
            self._reported.add(name)
            logging.getLogger("pairlens").warning(
                "%s is not as it was trained. Unless you edited it, it is damaged and the results "
                "are wrong: copy, export or train the model again.",
                self.path / name,
            )


def _parts(path: Path) -> list[Path]:
    return sorted(p for p in path.iterdir() if p.is_file() and not p.name.startswith("."))


@lru_cache(maxsize=4)
def _opened(path: Path, stamp: tuple[tuple[str, int, int], ...]) -> Model:
    model = Model(path)
    try:
        found, _, _ = int(model.card["format"]), model.name, model.recipe
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path / CARD} is not a pairlens model card. Copy, export or train the model again."
        ) from error
    if found > FORMAT:
        raise InputError(
            f"The model in {path} has format {found}, and this pairlens reads up to {FORMAT}. "
            "Upgrade pairlens."
        )
    return model


def open_model(path: Path, settings: Mapping[str, Any] | None = None) -> Model:
    """The model in a folder. It stays loaded until one of its files changes."""
    path = path.resolve()
    stamp = tuple((p.name, p.stat().st_mtime_ns, p.stat().st_size) for p in _parts(path))
    return _opened(path, stamp).with_settings(settings or {})


def _reopened(path: Path, settings: Mapping[str, Any]) -> Model:
    return open_model(path if path.is_absolute() else SHIPPED / path, settings)


def model_names(trained: Path | None) -> dict[str, Path]:
    """The shipped models, then those in a workspace's folder of trained models."""
    found: dict[str, Path] = {}
    for root in (SHIPPED, trained):
        for card in sorted(root.glob(f"[!.]*/{CARD}")) if root else ():
            found.setdefault(card.parent.name, card.parent)
    return found


def find_model(name: str | Path, trained: Path | None = None) -> Model:
    """The model of that name, or else the one in that folder."""
    known = model_names(trained)
    if isinstance(name, str) and name in known:
        return open_model(known[name])
    if (Path(name) / CARD).is_file():
        return open_model(Path(name))
    if name in REPRODUCED:
        raise InputError(
            f"{name} has not been trained in this workspace. "
            f"Run `pairlens reproduce {REPRODUCED[str(name)]} --data DIR` first."
        )
    raise InputError(
        f"There is no model named '{name}', and no model folder at that path. "
        f"Known models: {', '.join(known)}."
    )
