"""Where a pretrained network's files come from: the model's own folder, the cache, or the hub."""

from __future__ import annotations

import json
import logging
from dataclasses import dataclass
from pathlib import Path

from pairlens.errors import PairlensError

_log = logging.getLogger("pairlens")


@dataclass(frozen=True)
class Source:
    """A pinned revision on the Hugging Face hub. An exported model has its files in `folder`."""

    repository: str
    revision: str
    files: list[str]
    folder: Path

    @classmethod
    def read(cls, pin: Path) -> Source:
        return cls(**json.loads(pin.read_text(encoding="utf-8")), folder=pin.with_suffix(""))

    def file(self, name: str) -> Path:
        if (self.folder / name).is_file():
            return self.folder / name
        from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

        cached = try_to_load_from_cache(self.repository, name, revision=self.revision)
        if isinstance(cached, str):
            return Path(cached)
        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        if name.endswith(".safetensors"):
            _log.warning("Downloading %s from the Hugging Face hub, once.", self.repository)
        try:
            return Path(hf_hub_download(self.repository, name, revision=self.revision))
        except Exception as error:  # The hub's client lets its HTTP library's errors through.
            raise PairlensError(
                f"Could not download {self.repository} from the Hugging Face hub at "
                f"{constants.ENDPOINT}. It is needed once: check the network and the disk, or "
                "run `pairlens models export NAME DIR` on a connected machine and pass --model DIR."
            ) from error
