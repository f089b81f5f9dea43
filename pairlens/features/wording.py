"""Pairs that differ in nothing that matters."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pairlens.alignment.phrases import Columns
from pairlens.flags.sides import REWORDED
from pairlens.ragged import Array
from pairlens.text.words import Words


def wording_features(words: Words, a: Array, b: Array, findings: pa.Table) -> Columns:
    """`same_text`: equal but for letter case, spacing, accents and contractions."""
    normal = [form.normal for form in words.listed]
    texts = [normal[start:end] for start, end in pairwise(words.of_text.offsets.tolist())]
    reworded = findings.filter(pc.equal(findings["flag"], REWORDED))["pair"].to_numpy()
    return {
        "same_text": np.array([texts[x] == texts[y] for x, y in zip(a, b, strict=True)]),
        "reworded": np.bincount(reworded, minlength=len(a)),
    }
