"""A checked row's claims as they are shown: worst first, with the words at fault marked."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from pairlens.checking.citations import Numbering
from pairlens.checking.relevance import is_off_topic
from pairlens.text.graphemes import tail, truncated
from pairlens.text.markup import clean

# A row holds `a`, `texts`, `references`, `against`, `question`, `conversation` and the results.
Row = Mapping[str, Any]
# Pieces of a text, each with whether it is emphasised.
Pieces = list[tuple[str, bool]]
# What is left where a citation mark stood.
_SPARE_SPACE = re.compile(r"\s+(?=[.,;](?:\s|$))|(?<=\s)\s+")
_NAME_CHARACTERS, _UNCHECKED_CHARACTERS = 40, 120
_CAUSES = {
    "unknown": "cites {}, but there is no such source",
    "contradicted": "cites {}, which says otherwise",
    "absent": "cites {}, which does not say this",
}


@dataclass(frozen=True)
class ShownClaim:
    """`evidence` has each passage with a name for the text that it stands in."""

    verdict: str
    support: float
    text: Pieces
    evidence: list[tuple[str, Pieces]]
    remark: str
    cites_wrongly: bool
    derivation: str | None
    unsure: bool
    turn: int | None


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


def _numbering(row: Row) -> Numbering:
    return Numbering([text or "" for text in row["texts"]], row["a"] or "")


def _source_name(numbering: Numbering, names: Sequence[str]) -> str:
    if numbering.is_by_place and len(numbering.names) == 1:
        return "source"
    if len(names) != 1:
        return "sources" if names else "unlabelled source"
    return (
        f"source {names[0]}"
        if len(names[0]) <= _NAME_CHARACTERS
        else f"source …{tail(names[0], _NAME_CHARACTERS)}"
    )


def _message_names(row: Row) -> dict[int, str]:
    """Of the sources that are messages."""
    return {own["index"]: f"{own['role']}, turn {own['turn']}" for own in row["conversation"]}


def searched_texts(row: Row) -> list[tuple[str, str]]:
    """The texts that the evidence of the row's first check comes from, each with its name."""
    if row["against"] != "source":
        return _named("answer", [row["a"]])
    numbering, messages = _numbering(row), _message_names(row)
    return [
        (messages.get(index) or _source_name(numbering, numbering.names_in(index)), text or "")
        for index, text in enumerate(row["texts"])
    ]


def standing(row: Row) -> list[str]:
    """Whether the verdict is unsure, and who gave it, if that was not pairlens."""
    told = ["unsure"] if row["unsure"] else []
    if row["judged_by"] not in (None, "pairlens"):
        told.append(f"judged by {row['judged_by']}")
    return told


def remarks(row: Row) -> list[str]:
    """What else there is to say of a row, in a word or two each."""
    holding = {
        "refused": row["refused"],
        row["fault"]: row["fault"],
        "wrong citation": row["citations_right"] != row["citations_total"],
        "off topic": is_off_topic(row["relevance"], row["refused"]),
    }
    return [remark for remark, holds in holding.items() if holds]


def shown_unchecked(row: Row) -> list[tuple[str, str]]:
    """Each reason for which parts of the answer are no claims, with the first words of those."""
    parts: dict[str, list[str]] = {}
    for part in row["unchecked"]:
        parts.setdefault(part["reason"], []).append(" ".join(clean(part["text"]).text.split()))
    return [(why, truncated(" … ".join(own), _UNCHECKED_CHARACTERS)) for why, own in parts.items()]


def _wrongly_cited(claim: Row, wrong: Row, answer: str) -> str:
    """Says why a citation is wrong. If only a clause cites it, that is quoted."""
    cited, fitting = ", ".join(wrong["cited"]), ", ".join(wrong["should_cite"])
    told = _CAUSES[wrong["cause"]].format(cited)
    if fitting and wrong["cause"] != "unknown":
        told = (
            f"cites only {cited}"
            if {*wrong["cited"]} < {*wrong["should_cite"]}
            else f"wrongly cites {cited}"
        )
    told += f"; should cite {fitting}" if fitting else ""
    if wrong["span"] == claim["span"]:
        return told
    words = _SPARE_SPACE.sub("", clean(answer[slice(*wrong["span"])]).text).strip(" .")
    return f"“{words}” {told}"


def shown_claims(row: Row) -> list[ShownClaim]:
    shown, numbering, messages = [], _numbering(row), _message_names(row)
    replies = {own["turn"]: own["text"] for own in row["conversation"] if own["index"] is None}
    is_of_several = {claim["turn"] for claim in row["claims"]} - {None, max(replies, default=None)}

    def name(claim: Row, evidence: Row) -> str:
        if claim["against"] != "source":
            return "answer"
        if evidence["index"] in messages:
            return messages[evidence["index"]]
        own = numbering.name_at(evidence["index"], *evidence["span"])
        return _source_name(numbering, [own] if own else [])

    for claim, detail in zip(row["claims"], row["claim_details"], strict=True):
        theirs = [difference["evidence"] for difference in detail["differences"]]
        evidence = [(name(claim, e), _emphasised(e["text"], theirs)) for e in claim["evidence"]]
        answer = replies.get(claim["turn"], numbering.answer)
        wrong = [_wrongly_cited(claim, own, answer) for own in detail["wrong_citations"]]
        remark = ". ".join(wrong) if claim["against"] == row["against"] else "of the reference"
        verdict, text = claim["verdict"], _underlined(claim)
        turn = claim["turn"] if is_of_several else None
        further = remark, bool(wrong), claim["derivation"], claim["unsure"], turn
        shown.append(ShownClaim(verdict, claim["support"], text, evidence, *further))
    return sorted(shown, key=lambda claim: claim.support)
