"""A checked row's claims, worst first, with the words that differ and their evidence marked."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pairlens.pages import macros
from pairlens.pages.card import facts, openable

# A row holds `a`, `texts`, `against`, `question` and the columns of the stage `verdict`.
Row = Mapping[str, Any]
# Pieces of a text, each with whether it is emphasised.
Pieces = list[tuple[str, bool]]

_CONTEXT_CHARACTERS = 250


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


def _searched(row: Row) -> list[tuple[str, str]]:
    """The texts that evidence comes from, each with its name."""
    if row["against"] != "source":
        return [("answer", row["a"] or "")]
    several = len(row["texts"]) > 1
    return [
        (f"source {n}" if several else "source", text or "")
        for n, text in enumerate(row["texts"], 1)
    ]


def shown_claims(row: Row) -> list[ShownClaim]:
    names, shown = [name for name, _ in _searched(row)], []
    for claim, detail in zip(row["claims"], row["claim_details"], strict=True):
        ours, theirs = ([d[side] for d in detail["differences"]] for side in ("claim", "evidence"))
        evidence = [(names[e["index"]], _emphasised(e["text"], theirs)) for e in claim["evidence"]]
        text = _emphasised(claim["text"], [*ours, *detail["missing"]])
        shown.append(ShownClaim(claim["verdict"], claim["support"], text, evidence))
    return sorted(shown, key=lambda claim: claim.support)


def _marked(row: Row, index: int, text: str) -> Iterator[tuple[str, str | None]]:
    """A text's pieces, each with its worst claim's verdict. Long unmarked stretches are cut."""
    verdicts: dict[tuple[int, int], str] = {}
    for claim in sorted(row["claims"], key=lambda claim: claim["support"]):
        for evidence in claim["evidence"]:
            if evidence["index"] == index:
                verdicts.setdefault(tuple(evidence["span"]), claim["verdict"])
    done = 0
    for (start, end), verdict in [*sorted(verdicts.items()), ((len(text), len(text)), None)]:
        gap = text[done:start]
        if len(gap) > 3 * _CONTEXT_CHARACTERS:
            gap = f"{gap[:_CONTEXT_CHARACTERS]} […] {gap[-_CONTEXT_CHARACTERS:]}"
        yield from ((gap, None), (text[max(start, done) : end], verdict))
        done = max(done, end)


def check_card(row: Row) -> str:
    searched = [
        (name, list(_marked(row, n, text))) for n, (name, text) in enumerate(_searched(row))
    ]
    html: str = macros("claims.html").card(
        row,
        openable(row["a"], 2000),
        shown_claims(row),
        searched if row["claims"] else [],
        facts(row, ("question", "label")),
    )
    return html


def check_in_notebook(row: Row) -> str:
    return str(macros("card.html").notebook(check_card(row), False))
