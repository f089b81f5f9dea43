"""SemEval's tokenised lines through a model's stages, in memory."""

from __future__ import annotations

from collections.abc import Sequence

from pairlens.evaluation.wa import WaPair
from pairlens.models.folder import Model
from pairlens.recipes import shard_of
from pairlens.stages.ists import given_chunks, wa_pairs
from pairlens.stages.languages import ALL_ENGLISH
from pairlens.stages.pairs import number_pairs, shard_cuts
from pairlens.stages.stage import Shard


def ists_shard(model: Model, a: Sequence[str], b: Sequence[str], chunked: bool) -> Shard:
    """With `chunked`, the lines come from `line_of` and stand in for the chunker."""
    shard = shard_of(model, number_pairs(a, b, ALL_ENGLISH, raw=True, short=True))
    if chunked:
        shard.tables["chunk"] = given_chunks(shard)
    return shard


def align_lines(model: Model, a: Sequence[str], b: Sequence[str], chunked: bool) -> list[WaPair]:
    found: list[WaPair] = []
    for rows in shard_cuts(a, b):
        found += wa_pairs(ists_shard(model, a[rows], b[rows], chunked), rows.start + 1)
    return found
