"""A checked row's claims as they are shown: worst first, with the words at fault marked."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from pairlens.checking.relevance import is_off_topic
from pairlens.text.markup import clean

# A row holds `a`, `texts`, `references`, `against`, `question` and the result columns.
Row = Mapping[str, Any]
# Pieces of a text, each with whether it is emphasised.
Pieces = list[tuple[str, bool]]
# What is left where a citation mark stood.
_SPARE_SPACE = re.compile(r"\s+(?=[.,;](?:\s|$))|(?<=\s)\s+")


@dataclass(frozen=True)
class ShownClaim:
    """`evidence` has each passage with a name for the text that it stands in."""

    verdict: str
    support: float
    text: Pieces
    evidence: list[tuple[str, Pieces]]
    remark: str


def shown_support(support: float) -> str:
    """Rounded down, so that a row which fails at 0.499 does not seem to have reached 0.5."""
    return f"{round(support * 1000) // 10 / 100:.2f}"


def _emphasised(text: str, words: Iterable[str]) -> Pieces:
    text, wanted = (
        " ".join(clean(text).text.split()),
        sorted(filter(None, words), key=len, reverse=True),
    )
    if not wanted:
        return [(text, False)]
    pieces = re.split(rf"(?i)(?<!\w)({'|'.join(map(re.escape, wanted))})(?!\w)", text)
    return [(piece, at % 2 == 1) for at, piece in enumerate(pieces) if piece]


def _underlined(claim: Row) -> Pieces:
    """A claim in its plain words, without markup. Those that are unsupported are emphasised."""
    plain, offset = clean(claim["text"]), claim["span"][0]
    at_fault = [(start - offset, end - offset) for start, end in claim["unsupported"]]
    if at_fault == [(0, len(claim["text"]))]:
        at_fault = []

    def is_at_fault(at: int) -> bool:
        return any(start <= plain.given(at, at + 1)[0] < end for start, end in at_fault)

    runs = groupby(range(len(plain.text)), is_at_fault)
    pieces = (("".join(plain.text[at] for at in run), on) for on, run in runs)
    return [(_SPARE_SPACE.sub("", text).replace("\n", " "), on) for text, on in pieces]


def _named(name: str, texts: Sequence[str | None]) -> list[tuple[str, str]]:
    several = len(texts) > 1
    return [(f"{name} {n}" if several else name, text or "") for n, text in enumerate(texts, 1)]


def wanted_texts(row: Row) -> list[tuple[str, str]]:
    """The row's references or points, each with its name."""
    if row["against"] == "source":
        return _named("reference", row["references"])
    return _named(row["against"], row["texts"])


def searched_texts(row: Row, against: str) -> list[tuple[str, str]]:
    """The texts that the evidence of this kind of check comes from, each with its name."""
    return _named("source", row["texts"]) if against == "source" else _named("answer", [row["a"]])


def remarks(row: Row) -> list[str]:
    """What else there is to say of a row, in a word or two each."""
    holding = {
        "refused": row["refused"],
        row["fault"]: row["fault"],
        "wrong citation": row["citations_right"] != row["citations_total"],
        "off topic": is_off_topic(row["relevance"], row["refused"]),
    }
    return [remark for remark, holds in holding.items() if holds]


def _remark(row: Row, claim: Row) -> str:
    if claim["against"] != row["against"]:
        return "of the reference"
    if claim["citation"] == "wrong" and claim["verdict"] == "supported":
        return f"wrongly cites {', '.join(str(index + 1) for index in claim['cited'])}"
    return ""


def shown_claims(row: Row) -> list[ShownClaim]:
    shown = []
    for claim, detail in zip(row["claims"], row["claim_details"], strict=True):
        names = [name for name, _ in searched_texts(row, claim["against"])]
        theirs = [difference["evidence"] for difference in detail["differences"]]
        evidence = [(names[e["index"]], _emphasised(e["text"], theirs)) for e in claim["evidence"]]
        text, remark = _underlined(claim), _remark(row, claim)
        shown.append(ShownClaim(claim["verdict"], claim["support"], text, evidence, remark))
    return sorted(shown, key=lambda claim: claim.support)
