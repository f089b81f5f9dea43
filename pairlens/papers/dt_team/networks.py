"""DSSM (Huang et al. 2013) and CDSSM (Shen et al. 2014), run without torch (section 3.2.4)."""

from __future__ import annotations

import json
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from pairlens.ragged import Array, Ragged, project, unit
from pairlens.records import Folder
from pairlens.text.words import Words

TRIGRAMS = "trigrams.json"
NETWORKS = ("dssm", "cdssm")
PARTS = (TRIGRAMS, *(f"{name}.safetensors" for name in NETWORKS))
HIDDEN, WIDTH, WINDOW = 300, 128, 3
# Trigrams too rare for a row of their own share these.
_SPARE_ROWS = 512


def trigrams(word: str) -> list[str]:
    """Word hashing: `good` is `#go`, `goo`, `ood` and `od#`."""
    marked = f"#{word}#"
    return [marked[at : at + 3] for at in range(len(word))]


class Hasher:
    def __init__(self, known: Sequence[str]) -> None:
        self.rows = {trigram: row for row, trigram in enumerate(known)}
        self.size = len(known) + _SPARE_ROWS

    @classmethod
    def fit(cls, words: Words) -> Hasher:
        counts = Counter(trigram for form in words.listed for trigram in trigrams(form.key))
        return cls(sorted(trigram for trigram, count in counts.items() if count > 1))

    def save(self, folder: Path) -> None:
        (folder / TRIGRAMS).write_text(json.dumps(list(self.rows)), encoding="utf-8")

    def _row(self, trigram: str) -> int:
        return self.rows.get(trigram, len(self.rows) + zlib.crc32(trigram.encode()) % _SPARE_ROWS)

    def hash(self, words: Words) -> Ragged:
        """The rows of the trigrams of each form's lemma."""
        return Ragged.of([[self._row(t) for t in trigrams(form.key)] for form in words.forms])


@dataclass(frozen=True)
class Networks:
    hasher: Hasher
    weights: dict[str, dict[str, Array]]

    @classmethod
    def load(cls, folder: Folder) -> Networks:
        saved = {name: load_file(folder / f"{name}.safetensors") for name in NETWORKS}
        weights = {n: {k: v.astype(np.float32) for k, v in w.items()} for n, w in saved.items()}
        return cls(Hasher(json.loads((folder / TRIGRAMS).read_bytes())), weights)

    def encode(self, name: str, words: Words) -> Array:
        """A vector of length 1 for each text."""
        weights, texts = self.weights[name], words.of_text
        each = self.hasher.hash(words).pool(weights["trigrams"])[words.form]
        if name == "dssm":
            hidden = texts.pool(each) / np.sqrt(texts.lengths, dtype=np.float32)[:, None]
        else:
            before, own, after = np.split(each, WINDOW, axis=1)
            convolved = words.shifted(before, -1, 0) + own + words.shifted(after, 1, 0)
            hidden = np.maximum.reduceat(convolved, texts.offsets[:-1])
        hidden = np.tanh(hidden + weights["bias"])
        for layer in range(2 if name == "dssm" else 1):
            matrix, bias = (weights[f"layers.{layer}.{part}"] for part in ("weight", "bias"))
            hidden = np.tanh(project(hidden, matrix.T) + bias)
        return unit(hidden)[0]
