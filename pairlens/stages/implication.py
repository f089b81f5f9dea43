"""Stage: whether each row's answer and its best reference entail or contradict each other.

A trained grader reads them beside the tuned judge, whose errors are other ones.
"""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from pairlens.embedding import entailment
from pairlens.models.folder import in_both_routes
from pairlens.ragged import Array
from pairlens.stages.canonical import canonical_pairs
from pairlens.stages.points import as_meant
from pairlens.stages.stage import INDEX, PAIRS, Shard, Stage


def implication(shard: Shard) -> pa.Table:
    """Asks the entailment model whether each answer says what its reference says."""
    ok, texts = shard.get(canonical_pairs).pair, as_meant(shard)
    chosen = np.isin(ok, shard.table("score")["pair"].to_numpy())
    pairs = shard.pairs.take(ok[chosen]).select(["a_text", "b_text"]).to_pylist()
    model, columns = shard.model.load(entailment.Entailment), dict[str, Array]()
    for premise, hypothesis in ("ab", "ba"):
        chances = np.full((len(ok), 2), np.nan)
        chances[chosen] = model.judge(
            [(texts[p[f"{premise}_text"]], texts[p[f"{hypothesis}_text"]]) for p in pairs]
        )
        neutral = np.maximum(1 - chances.sum(axis=1), 1e-4)
        for name, chance in zip(("entails", "contradicts"), chances.T, strict=True):
            columns[f"{premise}_{name}"] = chance
            columns[f"{premise}_{name}_odds"] = np.log(np.maximum(chance, 1e-4) / neutral)
    values = {name: column.astype(np.float32) for name, column in columns.items()}
    return pa.table({"pair": pa.array(ok, INDEX), **values})


STAGE = Stage(
    "implication", 2, implication, (PAIRS, "score"), in_both_routes(*entailment.PARTS), "features"
)
