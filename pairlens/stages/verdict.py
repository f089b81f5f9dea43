"""Stage: the verdict on each claim and on each input row."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import pyarrow as pa

from pairlens.checking import verdict as method
from pairlens.checking.claims import Kind
from pairlens.checking.evidence import as_sentences
from pairlens.checking.features import MATCHED
from pairlens.ragged import Array
from pairlens.stages import flags
from pairlens.stages.evidence import PASSAGE, SPAN, described, input_rows
from pairlens.stages.pairs import number_pairs
from pairlens.stages.stage import INDEX, PAIRS, SPANS, STRINGS, Shard, Stage

CLAIM = pa.struct(
    {
        "text": pa.string(),
        "span": SPAN,
        "verdict": pa.string(),
        "support": pa.float64(),
        "evidence": pa.list_(PASSAGE),
        "unsupported": SPANS,
    }
)
# A flag between a claim and its evidence, with the words of each.
DIFFERENCE = pa.struct({"flag": pa.string(), "claim": pa.string(), "evidence": pa.string()})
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
        ("refused", pa.bool_()),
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
Row = dict[str, Any]


def claim_columns(shard: Shard) -> dict[str, Array]:
    """For each row of `evidence`: its plain columns, and what the entailment model made of it."""
    found, read = shard.table("evidence"), shard.table("entail")
    plain = (
        f.name
        for f in found.schema
        if f.type == pa.float32() or f.name in ("row", "alternative", "kind")
    )
    columns = {name: found[name].to_numpy() for name in plain}
    columns |= {name: read[name].to_numpy() for name in ("entailment", "contradiction", "risk")}
    return columns | {"decided": found["entailment"].is_valid().to_numpy()}


def verdict(shard: Shard) -> pa.Table:
    """Gives each claim its support, and each row that of its claims, or of its best reference."""
    supports = shard.model.load(method.Support).of_claims(claim_columns(shard)).round(3).tolist()
    features, read = described(shard.table("evidence")), shard.table("entail").to_pylist()
    texts = shard.pairs.to_pylist()
    by_row: dict[int, dict[int | None, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for at, claim in enumerate(shard.table("evidence").drop_columns("word_features").to_pylist()):
        matches = features.words["match"][slice(*features.of_claim.offsets[at : at + 2])]
        claim |= read[at] | {"support": supports[at], "matches": matches}
        pair = texts[claim["pair"] or 0]
        claim["whole"] = pair["a" if pair["against"] == "source" else "b"]
        by_row[claim["row"]][claim["alternative"]].append(claim)
    rows = [_result(shard, pairs, by_row[pairs[0]["row"]]) for pairs in input_rows(shard)]
    _add_flags(shard, [c for row in rows for c in row["claims"] if c["verdict"] != "supported"])
    for row in rows:
        if row["status"] == "ok":
            row["explanation"] = method.explain(row["claims"], row["against"], row["refused"])
        row["claim_details"] = row["claims"]
    return pa.Table.from_pylist(rows, SCHEMA)


def _result(shard: Shard, pairs: list[Row], found: dict[int | None, list[Row]]) -> Row:
    first, settings = pairs[0], shard.model.settings
    row = {name: first[name] for name in ("row", "pair", "status", "against")}
    if first["status"] != "ok":
        return row | {
            "explanation": method.unchecked(first["status"], first["error"]),
            "claims": [],
        }
    declines, has_sources = found.pop(None, None) is not None, first["against"] == "source"
    claims = max(found.values(), key=lambda own: min(c["support"] for c in own), default=[])
    supports, threshold = (
        [c["support"] for c in claims],
        settings.get("threshold", method.THRESHOLD),
    )
    refused = declines and not (has_sources and claims)
    if not claims:
        support = float(refused and has_sources and settings.get("refusal") == "pass")
    elif has_sources:
        support = round(method.joint_support(supports, shard.model.load(method.Support).power), 3)
    else:
        support = min(supports)
    if claims and first["against"] == "reference":
        best = pairs[claims[0]["pair"] - first["pair"]]
        row |= {"pair": best["pair"], "reference_index": best["reference_index"]}
    passes = support >= threshold and (bool(claims) or support > 0)
    for claim in claims:
        # Several doubts may fail a row together. Then its worst claim is the one to look at.
        is_worst = not passes and claim["support"] == min(supports)
        _judge(claim, claim["support"] >= threshold and not is_worst)
    overlaps = (claim["word_overlap"] or 0 for claim in claims)
    return row | {
        "verdict": "pass" if passes else "fail",
        "support": support,
        "refused": refused,
        "claims_total": len(claims),
        "claims_supported": sum(claim["verdict"] == "supported" for claim in claims),
        "claims": claims,
        "word_overlap": round(min(overlaps, default=support), 3),
    }


def _judge(claim: Row, is_supported: bool) -> None:
    claim |= {"verdict": "supported", "unsupported": [], "missing": [], "differences": []}
    if is_supported:
        return
    claim["verdict"] = method.failed_verdict(claim["entailment"] or 0, claim["contradiction"] or 0)
    claim["unsupported"] = method.words_at_fault(claim, claim["word_risks"])
    words = zip(claim["word_places"], claim["matches"], strict=True)
    lacking = (place for place, match in words if place and match < MATCHED)
    claim["missing"] = [*dict.fromkeys(claim["whole"][start:end] for start, end in lacking)]


def _add_flags(shard: Shard, claims: list[Row]) -> None:
    """Each claim and its evidence go, as a pair, through the stages that raise flags."""
    named = (Kind.STATEMENT, Kind.SHORT_ANSWER)
    claims = [
        c for c in claims if c["evidence"] and c["kind"] in named and c["verdict"] == "contradicted"
    ]
    if not claims:
        return
    passages = [as_sentences(*(own["text"] for own in claim["evidence"][:2])) for claim in claims]
    pairs = number_pairs([claim["text"] for claim in claims], passages, english=True)
    for found in flags.raised(
        Shard(shard.model, pairs, flags.FLAG_STAGES).table("flags")
    ).to_pylist():
        difference = {"flag": found["flag"], "claim": found["a"], "evidence": found["b"]}
        claims[found["pair"]]["differences"].append(difference)


STAGE = Stage(
    "verdict",
    2 + sum(stage.version for stage in flags.FLAG_STAGES),
    verdict,
    (PAIRS, "evidence", "entail"),
    (method.PART, *(part for stage in flags.FLAG_STAGES for part in stage.parts)),
    "results",
    SCHEMA,
    sql_only=("word_overlap", "claim_details"),
    settings=("threshold", "refusal"),
)
