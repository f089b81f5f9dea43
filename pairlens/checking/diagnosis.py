"""What a row's checks say of a RAG system: citations, the sources used, and whose fault it is."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from pairlens.checking.claims import Kind
from pairlens.checking.verdict import failed_verdict

Claim = Mapping[str, Any]
FAULTS = ("retrieval", "generation")


def wrong_citations(
    claim: Claim, by_cited: Sequence[Claim], threshold: float
) -> list[dict[str, Any]]:
    """The claim's clauses that cite wrongly, each with the cause.

    `by_cited` are clauses as checked against just the sources that they cite.
    """
    wrong, holds = [], claim["support"] >= threshold
    for clause in claim["clauses"]:
        own = next((own for own in by_cited if own["span"] == clause["span"]), claim)
        is_whole = clause["span"] == claim["span"]
        if clause["unknown"]:
            cause = "unknown"
        elif (holds and clause["is_backed"]) or (
            own["support"] >= threshold and (holds or not is_whole)
        ):
            continue
        else:
            judged = claim if own["support"] >= threshold else own
            cause = failed_verdict(judged["entailment"] or 0, judged["contradiction"] or 0)
        wrong.append(
            {
                "span": clause["span"],
                "cited": clause["unknown"] or clause["cited"],
                "cause": cause,
                "should_cite": clause["found_in"] if holds else [],
            }
        )
    return wrong


def source_use(claims: Sequence[Claim]) -> dict[str, Any]:
    """The result columns that follow from the claims that were checked against sources."""
    citations = [claim["citation"] for claim in claims if claim["citation"]]
    supported = (claim for claim in claims if claim["verdict"] == "supported")
    return {
        "citations_total": len(citations),
        "citations_right": citations.count("right"),
        "sources_used": sorted({own["index"] for claim in supported for own in claim["evidence"]}),
    }


def context_recall(recalled: Sequence[Claim], threshold: float) -> float | None:
    """`recalled` are the reference's claims, as checked against the sources."""
    found = sum(claim["support"] >= threshold for claim in recalled)
    return round(found / len(recalled), 3) if recalled else None


def fault(
    wanted: Sequence[Claim], recalled: Sequence[Claim], threshold: float, has_sources: bool
) -> str:
    """Of a row that fails. It is retrieval's if the sources lack what the answer left out.

    `wanted` are the reference's claims, as checked against the answer. If nothing was retrieved,
    that is the fault, unless the reference declines too.
    """
    if not has_sources and any(claim["kind"] != Kind.REFUSAL for claim in wanted):
        return "retrieval"
    missed = [claim for claim in wanted if claim["verdict"] != "supported"]
    lacking = [claim for claim in recalled if claim["support"] < threshold]

    def overlap(one: Claim, other: Claim) -> bool:
        (start, end), (first, last) = one["span"], other["span"]
        return bool(one["pair"] != other["pair"] or (start < last and first < end))

    is_lacking = any(overlap(one, other) for one in missed for other in lacking)
    return "retrieval" if is_lacking else "generation"
