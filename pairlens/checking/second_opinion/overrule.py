"""A row's result columns, made to agree with a language model's reply."""

from __future__ import annotations

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from pairlens.checking import diagnosis
from pairlens.checking.citations import Numbering
from pairlens.checking.second_opinion.client import Reply
from pairlens.checking.second_opinion.prompt import Row, checked_replies
from pairlens.text.graphemes import truncated

Spans = list[list[int]]
# A language model does not copy these faithfully: spaces, quotation marks and emphasis.
_IGNORED = re.compile(r"[\s\"'‘’‚‛“”„‟«»‹›「」`*_]")
_DASHES = str.maketrans("‐‑‒–—−", "------")
_MOST_FINDINGS, _TOLD_FINDINGS, _QUOTE_CHARACTERS, _REASON_CHARACTERS = 100, 5, 160, 400


def overruled(row: Row, reply: Reply, judge: str, threshold: float) -> dict[str, Any]:
    passes, faults = not reply.findings, _faults(row, reply)
    numbering = Numbering([text or "" for text in row["texts"]], row["a"])
    claims = []
    for at, (own, detail) in enumerate(zip(row["claims"], row["claim_details"], strict=True)):
        claim = own | detail | _decided(own | detail, faults.get(at))
        claim |= {"support": _support(own["support"], at not in faults, threshold), "unsure": False}
        if own["citation"] and claim["verdict"] != own["verdict"]:
            wrong = _wrong_citations(claim, numbering)
            claim |= {"wrong_citations": wrong, "citation": "wrong" if wrong else "right"}
        claims.append(claim)
    support = _support(row["support"], passes, threshold)
    found = {
        "verdict": "pass" if passes else "fail",
        "support": min([support, *(claim["support"] for claim in claims)]),
        "unsure": False,
        "error_chance": None,
        "judged_by": judge,
        "explanation": _explanation(row, reply, judge),
        "claims_supported": len(claims) - len(faults),
        "claims": [
            {n: claim[n] for n in own} for claim, own in zip(claims, row["claims"], strict=True)
        ],
        "claim_details": [
            {n: claim[n] for n in own}
            for claim, own in zip(claims, row["claim_details"], strict=True)
        ],
    }
    if row["against"] == "source":
        found |= diagnosis.source_use([claim for claim in claims if claim["against"] == "source"])
    if row["grounded"] is not None:
        found |= _diagnosis(row, claims, passes)
    return {**row, **found}


def _support(own: float, holds: bool, threshold: float) -> float:
    """Well to the judge's side of the threshold. Our own support still orders rows there."""
    if holds:
        return min(math.ceil(1000 * (threshold + (1 - threshold) * (1 + own) / 2)) / 1000, 1.0)
    return math.floor(1000 * threshold * own / 2) / 1000


def _folded(text: str) -> tuple[str, list[int]]:
    """The characters that count, and the place of each in the text."""
    kept = [
        (folded, at)
        for at, character in enumerate(text.translate(_DASHES))
        for folded in unicodedata.normalize("NFKD", character).casefold()
        if not _IGNORED.match(folded)
    ]
    return "".join(folded for folded, _ in kept), [at for _, at in kept]


class _Searched:
    def __init__(self, text: str, offset: int = 0) -> None:
        self._text, self._offset = text, offset
        self.folded, self._places = _folded(text)

    def spans(self, quote: str) -> Spans:
        """Where a folded quote stands: as whole words, if it does so anywhere."""
        matches = re.finditer(re.escape(quote), self.folded) if quote in self.folded else ()
        found = [(self._places[m.start()], self._places[m.end() - 1] + 1) for m in matches]
        whole = [span for span in found if not any(map(self._is_inside_word, span))]
        return [[self._offset + start, self._offset + end] for start, end in whole or found]

    def _is_inside_word(self, at: int) -> bool:
        return 0 < at < len(self._text) and self._text[at - 1 : at + 1].isalnum()


def _shared(one: Sequence[int], other: Sequence[int]) -> Spans:
    start, end = max(one[0], other[0]), min(one[1], other[1])
    return [[start, end]] if start < end else []


def _faults(row: Row, reply: Reply) -> dict[int, Spans]:
    """The claims that fail, by number, with the spans at fault."""
    claims = row["claims"]
    answers = {turn: _Searched(text) for turn, text in checked_replies(row).items()}
    wanted = {
        at: _Searched(claim["text"], claim["span"][0])
        for at, claim in enumerate(claims)
        if claim["against"] != "source"
    }
    faults: dict[int, Spans] = defaultdict(list)
    for finding in reply.findings[:_MOST_FINDINGS]:
        for piece in _folded(finding["quote"])[0].split("..."):
            if quote := piece.strip(".,;:!?。"):
                for at, spans in _quoted_claims(quote, claims, answers, wanted).items():
                    faults[at] += spans
    if reply.findings and not faults and claims:
        # No quote is in a claim. The row fails by those that we failed, or else by its weakest.
        weakest = min(range(len(claims)), key=lambda at: claims[at]["support"])
        failed = [at for at, claim in enumerate(claims) if claim["verdict"] != "supported"]
        return {at: claims[at]["unsupported"] for at in failed or [weakest]}
    return {at: _joined(spans) for at, spans in faults.items()}


def _quoted_claims(
    quote: str,
    claims: Sequence[Row],
    answers: dict[int | None, _Searched],
    wanted: dict[int, _Searched],
) -> dict[int, Spans]:
    """Of several places that hold the quote, it means the one with the weakest claim.

    `answers` go by turn, and `wanted` has the texts of the claims of references and points.
    """

    def weakest(places: list[dict[int, Spans]]) -> dict[int, Spans]:
        found = filter(None, places)
        return min(found, key=lambda own: min(claims[at]["support"] for at in own), default={})

    places = [(turn, span) for turn, own in answers.items() for span in own.spans(quote)]
    in_answer = [span for turn, span in places if turn == [*answers][-1]]
    said = weakest(
        [
            {
                at: shared
                for at, claim in enumerate(claims)
                if at not in wanted
                and claim["turn"] == turn
                and (shared := _shared(span, claim["span"]))
            }
            for turn, span in places
        ]
    )
    answered = [
        {at: claims[at]["unsupported"] or [claims[at]["span"]]}
        for at in wanted
        if any(_shared(span, e["span"]) for span in in_answer for e in claims[at]["evidence"])
    ]
    if said:  # Words that the sources lack may still say what the reference says.
        doubted = [own for own in answered if claims[min(own)]["verdict"] != "supported"]
        return said | weakest(doubted)
    inside = [{at: spans[:1]} for at, text in wanted.items() if (spans := text.spans(quote))]
    covered = {
        at: [claims[at]["span"]] for at, text in wanted.items() if text.folded.strip(".") in quote
    }
    return weakest(inside) or weakest(answered) or covered


def _joined(spans: Spans) -> Spans:
    joined: Spans = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1][1] = max(joined[-1][1], end)
        else:
            joined.append([start, end])
    return joined


def _decided(claim: Row, at_fault: Spans | None) -> dict[str, Any]:
    if at_fault is None:
        return {"verdict": "supported", "unsupported": [], "missing": [], "differences": []}
    if at_fault == claim["unsupported"] and claim["verdict"] != "supported":
        return {}
    offset = claim["span"][0]
    return {
        # A reply does not tell a contradiction from a lack.
        "verdict": "absent" if claim["verdict"] == "supported" else claim["verdict"],
        "unsupported": at_fault,
        "missing": [
            claim["text"][max(start - offset, 0) : end - offset] for start, end in at_fault
        ],
    }


def _wrong_citations(claim: Row, numbering: Numbering) -> list[dict[str, Any]]:
    """Of a claim that cites, and whose verdict the judge has turned."""
    places = (numbering.name_at(own["index"], *own["span"]) for own in claim["evidence"][:1])
    found_in, wrong = [name for name in places if name], claim["wrong_citations"]
    if claim["verdict"] == "supported":
        return [
            own | {"should_cite": found_in}
            for own in wrong
            if own["cause"] == "unknown" or not {*found_in} & {*own["cited"]}
        ]
    cited = [name for index in claim["cited"] for name in numbering.names_in(index)]
    cited = cited if len(cited) == len(claim["cited"]) else found_in
    wrong = wrong or [{"span": claim["span"], "cited": cited, "cause": claim["verdict"]}]
    return [own | {"should_cite": []} for own in wrong]


def _diagnosis(row: Row, claims: Sequence[Row], passes: bool) -> dict[str, Any]:
    """Of a row with sources and references."""

    def holds(against: str, before: bool) -> bool:
        verdicts = {claim["verdict"] for claim in claims if claim["against"] == against}
        return passes or (verdicts == {"supported"} if verdicts else before and bool(claims))

    correct = None if row["correct"] is None else holds("reference", row["correct"])
    is_lacking = correct is False and (row["context_recall"] or 0) < 1
    fault = (correct == row["correct"] and row["fault"]) or (
        "retrieval" if is_lacking else "generation"
    )
    grounded = holds("source", row["grounded"])
    return {"grounded": grounded, "correct": correct, "fault": None if passes else fault}


def _explanation(row: Row, reply: Reply, judge: str) -> str:
    """It opens with our own words, so that no spreadsheet takes it for a formula."""
    by = f"{judge}, which read the evidence alone" if reply.evidence_only else judge
    if not reply.findings:
        return f"Passed by {by}: it found nothing unsupported."
    texts = *checked_replies(row).values(), *(claim["text"] for claim in row["claims"])
    given = _folded(" ".join(texts))[0]

    def is_found(quote: str) -> bool:
        return all(own.strip(".,;:!?。") in given for own in _folded(quote)[0].split("..."))

    told = [
        f"“{truncated(own['quote'], _QUOTE_CHARACTERS)}”"
        + (": " if is_found(own["quote"]) else " (not in the text): ")
        + truncated(own["reason"], _REASON_CHARACTERS)
        for own in reply.findings[:_TOLD_FINDINGS]
    ]
    if more := len(reply.findings) - len(told):
        told.append(f"And {more:,} more")
    ended = (text if text.endswith((*".!?…。",)) else f"{text}." for text in told)
    return f"Failed by {by}. {' '.join(ended)}"
