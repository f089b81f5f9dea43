"""A user's choice of network, on the hub or in a folder: found, pinned, and checked to fit."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from pairlens.embedding import backends, protocols
from pairlens.embedding.checkpoint import INT8, TORCH, WEIGHTS, Checkpoint, sha256
from pairlens.embedding.downloading import download_bar
from pairlens.embedding.entailment import MAX_TOKENS
from pairlens.embedding.graph import has_graph
from pairlens.embedding.network import graph_of
from pairlens.errors import InputError, PairlensError
from pairlens.training.encoder import write_pin

# Each name that sentence-transformers has for a pooling that we follow. Sentence vectors are
# scaled to length 1, so dividing by the root of the number of tokens is the same as the mean.
_POOLINGS = {
    **dict.fromkeys(("mean", "mean_tokens", "mean_sqrt_len_tokens"), "mean"),
    **dict.fromkeys(("cls", "cls_token"), "cls"),
    "lasttoken": "lasttoken",
}


class Pretrained(NamedTuple):
    """`pin` is what a model's folder keeps of it. `source` is a folder of the user's, if any."""

    pin: dict[str, Any]
    source: Path | None

    def install(self, path: Path) -> Checkpoint:
        """Writes the pin. A folder's files are copied, so that the model outlives that folder."""
        checkpoint = write_pin(path, self.pin)
        for name in checkpoint.files if self.source else ():
            checkpoint.folder.mkdir(exist_ok=True)
            shutil.copyfile(Path(self.source or "", name), checkpoint.folder / name)
        return checkpoint


class _Place:
    """A folder, or one revision of a repository on the hub."""

    def __init__(self, name: str) -> None:
        self.name, self._revision = name, None
        self.folder = path if (path := Path(name).expanduser().resolve()).is_dir() else None
        if not (config := self.find("config.json")):
            raise InputError(
                f"{name} is no folder with a config.json, nor a network that the Hugging Face hub "
                "gives out. Check its name, and HF_TOKEN if it is private."
            )
        self._revision = None if self.folder else config.parent.name
        self.config = self.read("config.json")

    def find(self, file: str) -> Path | None:
        if self.folder:
            return self.folder / file if (self.folder / file).is_file() else None
        from huggingface_hub import errors, hf_hub_download

        try:
            found = hf_hub_download(
                self.name, file, revision=self._revision, tqdm_class=download_bar()
            )
        except Exception as error:  # The hub's client lets its HTTP library's errors through.
            answers = (
                own for own in (error, error.__cause__) if isinstance(own, errors.HfHubHTTPError)
            )
            is_refused = any(own.response.status_code in (401, 403, 404) for own in answers)
            if is_refused or isinstance(error, errors.HFValidationError):
                return None
            # Not chained: that error's URL may hold a password.
            raise PairlensError(
                f"Could not download {self.name} from the Hugging Face hub. Check the network and "
                "the disk, or give a folder that holds it."
            ) from None
        return Path(found)

    def read(self, file: str) -> dict[str, Any]:
        path = self.find(file)
        try:
            return dict(json.loads(path.read_bytes())) if path else {}
        except (TypeError, ValueError):
            raise InputError(f"{file} of {self.name} is damaged. Get the network again.") from None

    def pinned(self, classifies: bool, **more: str) -> Pretrained:
        files = ["config.json", "tokenizer.json", WEIGHTS]
        pin = {"repository": self.name, "revision": self._revision or "", "files": files, **more}
        pin["backend"] = INT8 if has_graph(self.config, classifies) else TORCH
        described = Checkpoint(self.name, self._revision or "", files, self.folder or Path(" "))
        if classifies:
            protocols.entailment_labels(described)
        if self.config.get("max_position_embeddings", 512) < MAX_TOKENS + 2:
            raise InputError(f"{self.name} reads fewer than {MAX_TOKENS} tokens. Choose another.")
        if pin["backend"] == TORCH:
            backends.require_torch(described)
        checksums = {}
        for file in files:
            if not (path := self.find(file)):
                raise InputError(
                    f"{self.name} has no {file}. Load it with transformers, save it in one piece "
                    "with `save_pretrained`, its tokenizer too, and give that folder."
                )
            checksums[file] = sha256(path)
        with misfit_named(self.name):
            _check_weights(replace(described, backend=str(pin["backend"])), classifies)
        if self.folder:
            pin |= {"repository": self.folder.name, "revision": f"sha256:{checksums[WEIGHTS]}"}
        return Pretrained(pin | {"checksums": checksums}, self.folder)


@contextmanager
def misfit_named(network: str) -> Iterator[None]:
    try:
        yield
    except (PairlensError, OSError):
        raise
    except Exception as error:  # Each library has its own errors for weights that do not fit.
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:200]
        raise InputError(
            f"{network} cannot be run here ({cause}). Check that its files are whole, or choose "
            "another network."
        ) from error


def _check_weights(checkpoint: Checkpoint, classifies: bool) -> None:
    """Loads the network once, so that a weight which it lacks is named before any work."""
    if checkpoint.backend == TORCH:
        load = backends.torch_entailment if classifies else backends.torch_encoder
        load(checkpoint, checkpoint.folder)
        return
    try:
        graph = graph_of(checkpoint, {})
        if classifies:
            graph.logits()
    except KeyError as error:
        raise protocols.unfit_weights(checkpoint, error.args[0]) from error


def _pooling(name: str, config: dict[str, Any]) -> str:
    """A config names its modes in `pooling_mode`, or has a flag for each."""
    prefix = "pooling_mode_"
    flagged = [key.removeprefix(prefix) for key in config if key.startswith(prefix) and config[key]]
    declared = config.get("pooling_mode") or flagged or "mean"
    modes = [str(mode) for mode in (declared if isinstance(declared, list) else [declared])]
    if len(modes) > 1 or modes[0] not in _POOLINGS:
        raise InputError(
            f"{name} has the pooling {' and '.join(modes)}, which pairlens cannot follow. Choose "
            "an encoder that pools by just one of: the mean, the first token or the last token."
        )
    return _POOLINGS[modes[0]]


def find_encoder(name: str) -> Pretrained:
    place = _Place(name)
    if not (pooling := place.read("1_Pooling/config.json")):
        raise InputError(
            f"{name} is no sentence-transformers encoder: it has no 1_Pooling/config.json. Choose "
            "one such as sentence-transformers/all-MiniLM-L12-v2."
        )
    return place.pinned(False, pooling=_pooling(name, pooling))


def find_entailment(name: str) -> Pretrained:
    return _Place(name).pinned(True)
