"""Stage: whether its evidence entails each claim, or contradicts it."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from pairlens.checking.claims import Kind
from pairlens.embedding import entailment
from pairlens.stages.stage import PAIRS, Shard, Stage

# A row for each row of `evidence`.
SCHEMA = pa.schema({"entailment": pa.float64(), "contradiction": pa.float64()})


def entail(shard: Shard) -> pa.Table:
    """The entailment model reads the claims that the words alone do not decide."""
    table = shard.table("evidence")
    found = np.column_stack([table[name].to_numpy() for name in SCHEMA.names])
    claims, undecided = table.to_pylist(), np.flatnonzero(np.isnan(found[:, 0])).tolist()

    def read(numbers: list[int]) -> None:
        pairs = []
        for number in numbers:
            claim = claims[number]
            # A wrong antecedent has failed the row already, and would only pass its fault on.
            joint = claim["antecedent"] and found[number - claim["antecedent"], 0] > 0.5
            prefix = "joint_" if joint else ""
            pairs.append((claim[f"{prefix}premise"], claim[f"{prefix}hypothesis"]))
        if pairs:
            found[numbers] = shard.model.load(entailment.Entailment).judge(pairs)

    read([number for number in undecided if not claims[number]["antecedent"]])
    read([number for number in undecided if claims[number]["antecedent"]])
    denying = [number for number in undecided if claims[number]["kind"] == Kind.NO]
    found[denying] = found[denying, ::-1]
    return pa.table(list(found.T), schema=SCHEMA)


STAGE = Stage("entail", 1, entail, (PAIRS, "evidence"), entailment.PARTS, schema=SCHEMA)
