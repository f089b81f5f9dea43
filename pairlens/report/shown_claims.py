"""A checked row's claims as they are shown: worst first, with the words at fault marked."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from pairlens.text.markup import clean

# A row holds `a`, `texts`, `against`, `question` and the columns of the stage `verdict`.
Row = Mapping[str, Any]
# Pieces of a text, each with whether it is emphasised.
Pieces = list[tuple[str, bool]]


@dataclass(frozen=True)
class ShownClaim:
    """`evidence` has each passage with a name for the text that it stands in."""

    verdict: str
    support: float
    text: Pieces
    evidence: list[tuple[str, Pieces]]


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
    return [(re.sub(r"\s+", " ", "".join(plain.text[at] for at in run)), on) for on, run in runs]


def compared_texts(row: Row) -> list[tuple[str, str]]:
    """The row's sources, references or points, each with its name."""
    name, several = row["against"], len(row["texts"]) > 1
    return [(f"{name} {n}" if several else name, t or "") for n, t in enumerate(row["texts"], 1)]


def searched_texts(row: Row) -> list[tuple[str, str]]:
    """The texts that evidence comes from, each with its name."""
    return compared_texts(row) if row["against"] == "source" else [("answer", row["a"] or "")]


def shown_claims(row: Row) -> list[ShownClaim]:
    names, shown = [name for name, _ in searched_texts(row)], []
    for claim, detail in zip(row["claims"], row["claim_details"], strict=True):
        theirs = [difference["evidence"] for difference in detail["differences"]]
        evidence = [(names[e["index"]], _emphasised(e["text"], theirs)) for e in claim["evidence"]]
        shown.append(ShownClaim(claim["verdict"], claim["support"], _underlined(claim), evidence))
    return sorted(shown, key=lambda claim: claim.support)
