"""A checked row's claims as they are shown: worst first, with the words that differ marked."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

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


def _emphasised(text: str, words: Iterable[str]) -> Pieces:
    text, wanted = " ".join(text.split()), sorted(filter(None, words), key=len, reverse=True)
    if not wanted:
        return [(text, False)]
    pieces = re.split(rf"(?i)(?<!\w)({'|'.join(map(re.escape, wanted))})(?!\w)", text)
    return [(piece, at % 2 == 1) for at, piece in enumerate(pieces) if piece]


def searched_texts(row: Row) -> list[tuple[str, str]]:
    """The texts that evidence comes from, each with its name."""
    if row["against"] != "source":
        return [("answer", row["a"] or "")]
    several = len(row["texts"]) > 1
    return [
        (f"source {n}" if several else "source", text or "")
        for n, text in enumerate(row["texts"], 1)
    ]


def shown_claims(row: Row) -> list[ShownClaim]:
    names, shown = [name for name, _ in searched_texts(row)], []
    for claim, detail in zip(row["claims"], row["claim_details"], strict=True):
        ours, theirs = ([d[side] for d in detail["differences"]] for side in ("claim", "evidence"))
        evidence = [(names[e["index"]], _emphasised(e["text"], theirs)) for e in claim["evidence"]]
        text = _emphasised(claim["text"], [*ours, *detail["missing"]])
        shown.append(ShownClaim(claim["verdict"], claim["support"], text, evidence))
    return sorted(shown, key=lambda claim: claim.support)
