"""What a row's checks say of a RAG system: citations, the sources used, and whose fault it is."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

Claim = Mapping[str, Any]
FAULTS = ("retrieval", "generation")


def citation(claim: Claim, by_cited: float | None, threshold: float) -> str | None:
    """`by_cited` is its support by the cited sources alone, if that was worth finding out."""
    if not claim["cited"]:
        return None
    support = claim["support"] if by_cited is None else min(by_cited, claim["support"])
    return "right" if support >= threshold else "wrong"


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


def fault(wanted: Sequence[Claim], recalled: Sequence[Claim], threshold: float) -> str:
    """Of a row that fails. It is retrieval's if the sources lack what the answer left out.

    `wanted` are the reference's claims, as checked against the answer.
    """
    missed = [claim for claim in wanted if claim["verdict"] != "supported"]
    lacking = [claim for claim in recalled if claim["support"] < threshold]

    def overlap(one: Claim, other: Claim) -> bool:
        (start, end), (first, last) = one["span"], other["span"]
        return bool(one["pair"] != other["pair"] or (start < last and first < end))

    is_lacking = any(overlap(one, other) for one in missed for other in lacking)
    return "retrieval" if is_lacking else "generation"
