"""Stage: the verdict on each claim and on each input row."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pairlens.checking import verdict as method
from pairlens.checking.evidence import FEATURES
from pairlens.ragged import Array
from pairlens.stages.evidence import DIFFERENCE, PASSAGE, SPAN, input_rows
from pairlens.stages.stage import INDEX, PAIRS, STRINGS, Shard, Stage

CLAIM = pa.struct(
    {
        "text": pa.string(),
        "span": SPAN,
        "verdict": pa.string(),
        "support": pa.float64(),
        "evidence": pa.list_(PASSAGE),
    }
)
# For each of `claims`: its words that the evidence lacks, and the flags between the two.
DETAIL = pa.struct({"missing": STRINGS, "differences": pa.list_(DIFFERENCE)})
# `pair` holds the best reference, or else the row's first text. `word_overlap` is the plain
# baseline: the least share of a claim's words that stand in the text that it is checked against.
SCHEMA = pa.schema(
    [
        ("row", INDEX),
        ("pair", INDEX),
        ("verdict", pa.string()),
        ("support", pa.float64()),
        ("claims_total", INDEX),
        ("claims_supported", INDEX),
        ("status", pa.string()),
        ("explanation", pa.string()),
        ("claims", pa.list_(CLAIM)),
        ("reference_index", INDEX),
        ("word_overlap", pa.float64()),
        ("claim_details", pa.list_(DETAIL)),
    ]
)


def claim_features(shard: Shard) -> dict[str, Array]:
    """All that the verdict's models may read of each claim."""
    found, read = shard.table("evidence"), shard.table("entail")
    columns = {name: np.nan_to_num(found[name].to_numpy()) for name in FEATURES}
    columns |= {name: found[name].to_numpy() for name in ("row", "alternative", "kind")}
    chances = {name: read[name].to_numpy() for name in read.column_names}
    columns |= chances | method.entailment_features(**chances)
    columns["flagged"] = pc.list_value_length(found["differences"]).to_numpy() > 0
    return columns | {"decided": found["entailment"].is_valid().to_numpy()}


def verdict(shard: Shard) -> pa.Table:
    """Gives each claim its support. A row has that of its worst claim, in its best reference."""
    columns = claim_features(shard)
    supports = shard.model.load(method.Judge).support(columns).round(3).tolist()
    by_row: dict[int, dict[int, list[dict[str, Any]]]] = defaultdict(lambda: defaultdict(list))
    read = zip(supports, columns["entailment"], columns["contradiction"], strict=True)
    for claim, numbers in zip(shard.table("evidence").to_pylist(), read, strict=True):
        claim |= {"support": numbers[0], "verdict": method.claim_verdict(*numbers)}
        if claim["verdict"] == "supported":
            claim |= {"missing": [], "differences": []}
        by_row[claim["row"]][claim["alternative"]].append(claim)
    rows = [_result(pairs, list(by_row[pairs[0]["row"]].values())) for pairs in input_rows(shard)]
    return pa.Table.from_pylist(rows, SCHEMA)


def _result(
    pairs: list[dict[str, Any]], alternatives: list[list[dict[str, Any]]]
) -> dict[str, Any]:
    first = pairs[0]
    row = {name: first[name] for name in ("row", "pair", "status")}
    if first["status"] != "ok":
        unchecked = method.unchecked(first["status"], first["error"])
        return row | {"explanation": unchecked, "claims": [], "claim_details": []}
    claims = max(alternatives, key=lambda own: min(c["support"] for c in own), default=[])
    support = min((claim["support"] for claim in claims), default=0.0)
    if claims and first["against"] == "reference":
        best = pairs[claims[0]["pair"] - first["pair"]]
        row |= {"pair": best["pair"], "reference_index": best["reference_index"]}
    return row | {
        "verdict": "pass" if support >= method.THRESHOLD else "fail",
        "support": support,
        "claims_total": len(claims),
        "claims_supported": sum(claim["verdict"] == "supported" for claim in claims),
        "explanation": method.explain(claims, first["against"]),
        "claims": [{field.name: claim[field.name] for field in CLAIM} for claim in claims],
        "word_overlap": round(min((c["word_overlap"] or 0 for c in claims), default=0), 3),
        "claim_details": [{field.name: claim[field.name] for field in DETAIL} for claim in claims],
    }


STAGE = Stage(
    "verdict",
    1,
    verdict,
    (PAIRS, "evidence", "entail"),
    (method.PART,),
    "results",
    SCHEMA,
    sql_only=("word_overlap", "claim_details"),
)
