"""Stage: each claim's risk by its alignment alone, and whether it is in doubt."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from pairlens.checking import judge
from pairlens.checking.claims import Kind
from pairlens.ragged import Array
from pairlens.stages import derive
from pairlens.stages.evidence import described
from pairlens.stages.stage import INDEX, PAIRS, Shard, Stage, table_of

RISKS = pa.list_(pa.float32())
# A row for each row of `evidence`.
SCHEMA = pa.schema(
    {"row": INDEX, "risk": pa.float64(), "word_risks": RISKS, "doubtful": pa.bool_()}
)


def is_doubtful(claims: pa.Table, risks: Array) -> Array:
    is_clear = (risks <= judge.DOUBTFUL) & (claims["claims"].to_numpy() > judge.FEW_CLAIMS)
    is_clear &= ~judge.has_odd_word(described(claims))
    is_clear &= ~claims["is_reply"].to_numpy()  # A call that failed has the words of its report.
    is_clear &= sum(claims[name].to_numpy() for name in derive.FEATURES if "doubts" in name) == 0
    is_statement = claims["kind"].to_numpy() == Kind.STATEMENT
    is_open = claims["entailment"].is_null().to_numpy() & claims["outcome"].is_null().to_numpy()
    return np.asarray(is_open & ~(is_clear & is_statement))


def screen(shard: Shard) -> pa.Table:
    """Settles the claims that are clearly supported."""
    claims = derive.with_derivations(shard)
    features = described(claims)
    if shard.model.is_multilingual:  # The trees know English only, so every claim is read.
        risks, of_words = np.full(len(claims), 0.5), judge.unmatched(features)
    else:
        risks, of_words = shard.model.load(judge.Screen).risks(features)
    words = pa.ListArray.from_arrays(features.of_claim.offsets, of_words.astype(np.float32))
    columns = {"row": claims["row"], "risk": risks, "word_risks": words}
    return table_of(columns | {"doubtful": is_doubtful(claims, risks)}, SCHEMA)


STAGE = Stage(
    "screen",
    6,
    screen,
    (PAIRS, "evidence", "derive"),
    (judge.WORD_TREES, judge.CLAIM_TREES),
    schema=SCHEMA,
    holds_gil=True,
)
