"""Where a pretrained network's files come from: the model's own folder, the cache, or the hub."""

from __future__ import annotations

import hashlib
import json
import logging
import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pairlens.embedding.downloading import download_bar
from pairlens.errors import InputError, PairlensError, TransientError
from pairlens.text.urls import without_secrets

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_log = logging.getLogger("pairlens")
# By revision, the sha256 of each file. They are not in the models, so they cover old ones too.
_CHECKSUMS = Path(__file__).with_name("checksums.json")
INT8, TORCH = "onnx-int8", "torch"
WEIGHTS = "model.safetensors"


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@lru_cache(maxsize=6)  # A multilingual one takes 250 MB, so models share it.
def _tokenizer(path: Path) -> Tokenizer:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    return tokenizer


@dataclass(frozen=True)
class Checkpoint:
    """A pinned revision on the Hugging Face hub. An exported model has its files in `folder`.

    A user's own network comes with its files' `checksums`, and an encoder with its `pooling`.
    `student` names a file beside the pin, with distilled layers that replace the network's own.
    `adapters` is a file of tuned weights, which are merged into the network's.
    """

    repository: str
    revision: str
    files: list[str]
    folder: Path
    backend: str = INT8
    checksums: dict[str, str] = field(default_factory=dict)
    pooling: str = "mean"
    student: str = ""
    adapters: Path | None = None

    @classmethod
    def read(cls, pin: Path) -> Checkpoint:
        return cls(**json.loads(pin.read_text(encoding="utf-8")), folder=pin.with_suffix(""))

    def file(self, name: str) -> Path:
        """The file, checked. A damaged one in the hub's cache is downloaded again."""
        if (own := self.folder / name).is_file():
            if not self._is_intact(own):
                raise InputError(f"{own} is damaged. Copy or export the model again.")
            return own
        cached = self._cached(name)
        if cached and self._is_intact(cached):
            return cached
        fetched = self._download(name, damaged=bool(cached))
        if not self._is_intact(fetched):
            raise TransientError(
                f"{fetched} is damaged, and no sound copy could be downloaded. Check the network, "
                "any mirror and the disk, and run again."
            )
        return fetched

    def fetch(self) -> None:
        """Downloads the files that are not here yet."""
        for name in self.files:
            if not ((self.folder / name).is_file() or self._cached(name)):
                self.file(name)

    def _cached(self, name: str) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        if not re.fullmatch(r"[0-9a-f]{40}", self.revision):  # It came from a folder.
            raise InputError(f"{self.folder / name} is missing. Copy or create the model again.")
        found = try_to_load_from_cache(self.repository, name, revision=self.revision)
        return Path(found) if isinstance(found, str) else None

    @property
    def student_file(self) -> Path | None:
        return self.folder.with_name(self.student) if self.student else None

    def config(self) -> dict[str, Any]:
        return dict(json.loads(self.file("config.json").read_bytes()))

    def tokenizer(self) -> Tokenizer:
        """It neither pads nor truncates, and a user's "[SEP]" is text to it."""
        return _tokenizer(self.file("tokenizer.json"))

    def _is_intact(self, path: Path) -> bool:
        known = json.loads(_CHECKSUMS.read_bytes()).get(self.revision, self.checksums)
        expected = known.get(path.name)
        return expected is None or sha256(path) == expected

    def _download(self, name: str, damaged: bool) -> Path:
        from huggingface_hub import constants, hf_hub_download

        constants.HF_HUB_DISABLE_TELEMETRY = True  # A caller may have imported the hub before us.
        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        if name.endswith(".safetensors") and not damaged:
            _log.warning("Downloading %s from the Hugging Face hub, once.", self.repository)
        try:
            path = hf_hub_download(
                self.repository,
                name,
                revision=self.revision,
                force_download=damaged,
                tqdm_class=download_bar(),
            )
        except Exception as error:  # The hub's client lets its HTTP library's errors through.
            # Not chained: Prefect would log that error, whose URL may hold a password.
            raise self._failure(error, name, damaged) from None
        if damaged:
            _log.warning("%s was damaged, and has been downloaded again.", path)
        return Path(path)

    def _failure(self, error: Exception, name: str, damaged: bool) -> PairlensError:
        from huggingface_hub import constants, errors

        hub = without_secrets(constants.ENDPOINT)
        failed = f"Could not download {self.repository} from the Hugging Face hub at {hub}."
        export = (
            "run `pairlens models export NAME DIR` on a connected machine and pass --model DIR."
        )
        for cause in (error, error.__cause__):
            status = cause.response.status_code if isinstance(cause, errors.HfHubHTTPError) else 0
            if status in (401, 403):
                return PairlensError(
                    f"{failed} Access was refused (HTTP {status}): check HF_TOKEN or "
                    f"`hf auth login`, and what any mirror or proxy allows, or {export}"
                )
        why = f"The cached {name} is damaged" if damaged else "It is needed once"
        # The client has already tried several times to reach a hub that does not answer.
        unreachable = isinstance(error, errors.LocalEntryNotFoundError) or damaged
        kind = PairlensError if unreachable else TransientError
        return kind(f"{failed} {why}: check the network and the disk, or {export}")
