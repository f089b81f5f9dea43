"""Section 2.1: the input, with its domain, and every chunk of A beside every chunk of B."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from pairlens.errors import InputError
from pairlens.evaluation.datasets import DOMAINS
from pairlens.ragged import Array
from pairlens.similarity.alignment.grid import Cells
from pairlens.stages.canonical import canonical_pairs
from pairlens.stages.chunk import chunks
from pairlens.stages.languages import ALL_ENGLISH
from pairlens.stages.pairs import number_pairs
from pairlens.stages.stage import Shard


class Lines(NamedTuple):
    """Two line files as `stages.ists.line_of` gives them. `file` is the first one's path."""

    file: Path
    a: list[str]
    b: list[str]
    chunked: bool
    domain: str


def known_domain(name: str | None) -> str:
    if name not in DOMAINS:
        cause = f"know no domain '{name}'" if name else "need the domain of the sentences"
        raise InputError(
            f"FBK's models {cause}. Give --domain with the nearest of {', '.join(DOMAINS)}."
        )
    return str(name)


def pair_table(a: Sequence[str], b: Sequence[str], chunked: bool, domain: str) -> pa.Table:
    """The `pairs` table with `chunked` and `domain`. The network is not symmetric: A goes first."""
    table = number_pairs(a, b, ALL_ENGLISH, raw=True, short=True).drop_columns("swapped")
    for name, value in (("swapped", False), ("chunked", chunked), ("domain", domain)):
        table = table.append_column(name, pa.repeat(value, len(table)))
    return table


def is_chunked(shard: Shard) -> bool:
    return bool(shard.pairs["chunked"][0].as_py())


def domain_of(shard: Shard) -> str:
    return str(shard.pairs["domain"][0].as_py())


class ChunkPairs(NamedTuple):
    """`pair` counts the ok pairs. Chunks `a` and `b` are numbered through the shard."""

    pair: Array
    a: Array
    b: Array


def chunk_pairs(shard: Shard) -> ChunkPairs:
    done, of_text = shard.get(canonical_pairs), shard.get(chunks).of_text
    items = Cells(of_text.take(done.a), of_text.take(done.b)).items()
    return ChunkPairs(*(np.asarray(item, np.int64) for item in items))
