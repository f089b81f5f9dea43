"""Stage: the verdict on each claim and on each input row."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import Any, NamedTuple

import pyarrow as pa

from pairlens.checking import diagnosis, uncertainty
from pairlens.checking import verdict as method
from pairlens.checking.claims import Kind
from pairlens.checking.features import MATCHED
from pairlens.checking.user_words import unvouched
from pairlens.models.folder import Model
from pairlens.ragged import Array
from pairlens.stages import disputed
from pairlens.stages.evidence import PASSAGE, SPAN, described, input_rows
from pairlens.stages.stage import INDEX, PAIRS, SPANS, STRINGS, Shard, Stage

CLAIM = pa.struct(
    {
        "text": pa.string(),
        "span": SPAN,
        "verdict": pa.string(),
        "support": pa.float64(),
        "evidence": pa.list_(PASSAGE),
        "unsupported": SPANS,
        "cited": pa.list_(INDEX),
        "citation": pa.string(),
        "against": pa.string(),
        "derivation": pa.string(),
        "unsure": pa.bool_(),
        "turn": INDEX,
    }
)
# A flag between a claim and its evidence, with the words of each.
DIFFERENCE = pa.struct({"flag": pa.string(), "claim": pa.string(), "evidence": pa.string()})
# A clause that cites wrongly. Sources go by their names, and `cause` is `unknown` if there is no
# such source, or else the clause's verdict by the cited ones.
WRONG_CITATION = pa.struct(
    {"span": SPAN, "cited": STRINGS, "cause": pa.string(), "should_cite": STRINGS}
)
# For each of `claims`: its words that the evidence lacks, and the flags between the two.
DETAIL = pa.struct(
    {
        "missing": STRINGS,
        "differences": pa.list_(DIFFERENCE),
        "wrong_citations": pa.list_(WRONG_CITATION),
    }
)
# `pair` holds the best reference, or else the row's first text. `word_overlap` is the plain
# baseline: the least share of a claim's words that stand in the text that it is checked against.
# `error_chance` is the chance that the verdict is wrong, from which `unsure` follows.
SCHEMA = pa.schema(
    [
        ("row", INDEX),
        ("pair", INDEX),
        ("verdict", pa.string()),
        ("support", pa.float64()),
        ("unsure", pa.bool_()),
        ("judged_by", pa.string()),
        ("refused", pa.bool_()),
        ("claims_total", INDEX),
        ("claims_supported", INDEX),
        ("citations_total", INDEX),
        ("citations_right", INDEX),
        ("relevance", pa.float64()),
        ("sources_used", pa.list_(INDEX)),
        ("grounded", pa.bool_()),
        ("correct", pa.bool_()),
        ("context_recall", pa.float64()),
        ("fault", pa.string()),
        ("status", pa.string()),
        ("explanation", pa.string()),
        ("claims", pa.list_(CLAIM)),
        ("language_a", pa.string()),
        ("language_b", pa.string()),
        ("reference_index", INDEX),
        ("word_overlap", pa.float64()),
        ("error_chance", pa.float64()),
        ("claim_details", pa.list_(DETAIL)),
    ]
)
_FURTHER_EVIDENCE = 3
# Nothing tells whether a user is right, or what an image shows. This only ranks such rows.
_UNKNOWN = 0.3
_LACKING = "The sources lack what the reference says. "
Row = dict[str, Any]
# A check's claims, by the number of their reference. A refusal stands under None.
Alternatives = dict[int | None, list[Row]]


def claim_columns(shard: Shard) -> dict[str, Array]:
    """For each row of `evidence`: its plain columns, and what the entailment model made of it."""
    found, read = shard.table("evidence"), shard.table("entail")
    plain = (
        f.name
        for f in found.schema
        if f.type == pa.float32() or f.name in ("row", "check", "alternative", "kind")
    )
    columns = {name: found[name].to_numpy() for name in plain}
    columns |= {
        name: read[name].to_numpy() for name in ("entailment", "contradiction", "risk", "is_tuned")
    }
    is_derived = shard.table("derive")["outcome"].is_valid().to_numpy()
    return columns | {"decided": found["entailment"].is_valid().to_numpy() | is_derived}


def threshold_of(model: Model) -> float:
    return float(model.settings.get("threshold", model.load(method.Support).threshold))


def judged_rows(shard: Shard) -> list[Row]:
    """Gives each claim its support, and each row that of its claims, or of its best reference.

    A row that is ok has its `outcomes`, of which one is `deciding`.
    """
    columns = claim_columns(shard)
    supports = shard.model.load(method.Support).of_claims(columns).round(3).tolist()
    screened = shard.table("screen")["risk"].to_pylist()
    features, read = described(shard.table("evidence")), shard.table("entail").to_pylist()
    texts, flags = shard.pairs.to_pylist(), disputed.flags_by_claim(shard)
    derived = shard.table("derive").to_pylist()
    by_row: dict[int, dict[str, Alternatives]] = defaultdict(lambda: defaultdict(dict))
    for at, claim in enumerate(shard.table("evidence").drop_columns("word_features").to_pylist()):
        matches = features.words["match"][slice(*features.of_claim.offsets[at : at + 2])]
        claim |= read[at] | {"support": supports[at], "matches": matches, "against": claim["check"]}
        claim |= derived[at] | {"screened": screened[at], "decided": columns["decided"][at]}
        claim["evidence"] = _evidence(claim)
        claim |= {"wrong_citations": [], "flags": flags.get(at, [])}
        claim["whole"] = texts[claim["pair"] or 0]["a" if claim["check"] == "source" else "b"]
        claim["turn"] = texts[claim["pair"] or 0]["a_turn"] if claim["check"] == "source" else None
        by_row[claim["row"]][claim["check"]].setdefault(claim["alternative"], []).append(claim)
    relevances = shard.table("relevance")["relevance"].to_pylist()
    return [
        _result(shard.model, pairs, by_row[pairs[0]["row"]], relevance)
        for pairs, relevance in zip(input_rows(shard), relevances, strict=True)
    ]


def verdict(shard: Shard) -> pa.Table:
    rows = judged_rows(shard)
    for row in rows:
        if row["status"] == "ok":
            row |= _doubt(shard.model, row["outcomes"], row["deciding"])
            own = row["deciding"]
            told = method.explain(own.claims, own.against, own.refused)
            if own.passes and (said := [c for c in own.claims if c.get("user_said")]):
                told = method.on_users_word(said[0])
            if row["skipped"] and not own.passes:
                told += f" The log also has what was not read: {row['skipped']}."
                row |= {"unsure": True, "error_chance": max(row["error_chance"], _UNKNOWN)}
            row["explanation"] = _LACKING + told if row.get("fault") == "retrieval" else told
        row["claim_details"] = row["claims"]
    return pa.Table.from_pylist(rows, SCHEMA)


def _evidence(claim: Row) -> list[Row]:
    """The passage that decides comes first. A bare yes rests on the rule that it applies."""
    aligned, used = claim["evidence"] or [], claim["uses"][:_FURTHER_EVIDENCE]
    is_applied = claim["kind"] in (Kind.YES, Kind.NO)
    given = [claim["deciding"], *((*used, *aligned) if is_applied else (*aligned, *used))]
    return [own for at, own in enumerate(given) if own and own not in given[:at]]


class _Outcome(NamedTuple):
    """Of one of a row's checks."""

    against: str
    claims: list[Row]
    support: float
    refused: bool
    passes: bool


def _outcome(model: Model, against: str, found: Alternatives) -> _Outcome:
    has_sources, threshold = against == "source", threshold_of(model)
    alternatives = (own for number, own in found.items() if number is not None)
    claims = max(alternatives, key=lambda own: min(c["support"] for c in own), default=[])
    supports, refused = (
        [c["support"] for c in claims],
        None in found and not (has_sources and claims),
    )
    if not claims:
        support = float(refused and has_sources and model.settings.get("refusal") == "pass")
    elif has_sources:
        support = round(method.joint_support(supports, model.load(method.Support).power), 3)
    else:
        support = min(supports)
    passes = support >= threshold and (bool(claims) or support > 0)
    for claim in claims:
        # Several doubts may fail a row together. Then its worst claim is the one to look at.
        is_worst = not passes and claim["support"] == min(supports)
        _judge(claim, claim["support"] >= threshold and not is_worst)
    return _Outcome(against, claims, support, refused, passes)


def _result(
    model: Model, pairs: list[Row], found: dict[str, Alternatives], relevance: float | None
) -> Row:
    first, threshold = pairs[0], threshold_of(model)
    row = {name: first[name] for name in ("row", "pair", "status", "language_a", "skipped")}
    row["language_b"] = max(pairs, key=lambda pair: len(pair["b"] or ""))["language_b"]
    if first["status"] != "ok":
        return row | {
            "explanation": method.unchecked(first["status"], first["error"]),
            "claims": [],
        }
    outcomes = {first["against"]: _outcome(model, first["against"], found[first["against"]])}
    has_both = pairs[-1]["against"] != first["against"]
    if has_both and any((p["b"] or "").strip() for p in pairs if p["against"] == "reference"):
        outcomes["reference"] = _outcome(model, "reference", found["reference"])
    if (wanted := outcomes.get("reference")) and wanted.claims:
        best = pairs[wanted.claims[0]["pair"] - first["pair"]]
        row |= {"pair": first["pair"] if has_both else best["pair"]}
        row |= {"reference_index": best["reference_index"]}
    if grounding := outcomes.get("source"):
        said = unvouched(pairs)
        for claim in grounding.claims:
            wrong = diagnosis.wrong_citations(claim, found["citation"].get(0, []), threshold)
            claim["wrong_citations"] = wrong
            claim["citation"] = "wrong" if wrong else "right" if claim["clauses"] else None
            vouched = (c for c in found["vouched"].get(0, []) if c["span"] == claim["span"])
            is_unvouched = any(own["support"] < threshold for own in vouched)
            claim["user_said"] = is_unvouched and claim["verdict"] == "supported"
            if not claim["user_said"]:
                claim["evidence"].sort(key=lambda own: own["index"] in said)
        row |= diagnosis.source_use(grounding.claims)
    deciding = min(outcomes.values(), key=lambda own: (own.passes, own.support))
    if has_both and grounding:
        recalls = (own for number, own in found["recall"].items() if number is not None)
        recalled = max(
            recalls, key=lambda own: diagnosis.context_recall(own, threshold) or 0, default=[]
        )
        row |= {"grounded": grounding.passes, "correct": wanted.passes if wanted else None}
        row["context_recall"] = diagnosis.context_recall(recalled, threshold)
        if not deciding.passes:
            has_sources = any((p["b"] or "").strip() for p in pairs if p["against"] == "source")
            needed = wanted.claims if wanted else []
            row["fault"] = diagnosis.fault(needed, recalled, threshold, has_sources)
    claims = [claim for own in outcomes.values() for claim in own.claims]
    refused, overlaps = outcomes[first["against"]].refused, (c["word_overlap"] or 0 for c in claims)
    return row | {
        "judged_by": "pairlens",
        "verdict": "pass" if deciding.passes else "fail",
        "support": deciding.support,
        "refused": refused,
        "claims_total": len(claims),
        "claims_supported": sum(claim["verdict"] == "supported" for claim in claims),
        "relevance": 0.0 if refused and relevance else relevance,
        "claims": claims,
        "word_overlap": round(min(overlaps, default=deciding.support), 3),
        "deciding": deciding,
        "outcomes": list(outcomes.values()),
    }


def _is_never_sure(claim: Row) -> bool:
    """A pass on the user's word, or of a reply's yes or no, which the judge often gets wrong."""
    is_yes_or_no = claim["is_reply"] and claim["kind"] in (Kind.YES, Kind.NO)
    is_judged = not claim["decided"] and claim["verdict"] == "supported"
    return bool(claim.get("user_said") or (is_yes_or_no and is_judged))


def _doubt(model: Model, outcomes: list[_Outcome], deciding: _Outcome) -> Row:
    """The row's `error_chance` and `unsure`. It also marks the claims that are unsure."""
    learnt, threshold = model.load(uncertainty.Uncertainty), threshold_of(model)

    def of_outcome(own: _Outcome) -> float:
        if own.claims:
            return learnt.error_chance(own.claims, own.support, threshold)
        # A refusal has the verdict that the user chose. Any other answer should claim something.
        return 0 if own.refused else 0.5

    # A pass needs each check to be right, and a fail only one of those that failed.
    chances = [of_outcome(own) for own in outcomes if own.passes == deciding.passes]
    chance = 1 - math.prod(1 - own for own in chances) if deciding.passes else min(chances)
    is_unsure = chance > (limit := learnt.limit(deciding.claims))
    worst = min(deciding.claims, key=lambda claim: claim["support"], default=None)
    for claim in (claim for own in outcomes for claim in own.claims):
        alone = learnt.error_chance([claim], claim["support"], threshold) > limit
        # The claim that decides is as sure as its row, and so is each claim of a sure pass.
        follows = claim is worst or (deciding.passes and not is_unsure)
        claim["unsure"] = _is_never_sure(claim) or (is_unsure if follows else alone)
    if deciding.passes and any(_is_never_sure(c) for own in outcomes for c in own.claims):
        return {"error_chance": round(max(chance, _UNKNOWN), 3), "unsure": True}
    return {"error_chance": round(chance, 3), "unsure": is_unsure}


def _judge(claim: Row, is_supported: bool) -> None:
    claim |= {"verdict": "supported", "unsupported": [], "missing": [], "differences": []}
    if is_supported:
        return
    claim["verdict"] = method.failed_verdict(claim["entailment"] or 0, claim["contradiction"] or 0)
    claim["differences"] = claim["flags"] if claim["verdict"] == "contradicted" else []
    claim["unsupported"] = claim["at_fault"] or method.words_at_fault(claim, claim["word_risks"])
    words = zip(claim["word_places"], claim["matches"], strict=True)
    lacking = (place for place, match in words if place and match < MATCHED)
    places = claim["at_fault"] or lacking
    claim["missing"] = [*dict.fromkeys(claim["whole"][start:end] for start, end in places)]


STAGE = Stage(
    "verdict",
    12,
    verdict,
    (PAIRS, "evidence", "derive", "screen", "entail", "relevance", *disputed.NEEDS),
    (method.PART, uncertainty.PART),
    "results",
    SCHEMA,
    sql_only=("word_overlap", "error_chance", "claim_details"),
    settings=("threshold", "refusal"),
)
