"""The card of a checked row: its claims, and their evidence marked in its place."""

from __future__ import annotations

from collections.abc import Iterator

from pairlens.pages import macros
from pairlens.pages.card import facts, openable
from pairlens.report.shown_claims import (
    Row,
    remarks,
    searched_texts,
    shown_claims,
    shown_support,
    shown_unchecked,
    standing,
    wanted_texts,
)

_CONTEXT_CHARACTERS, _MESSAGE_CHARACTERS = 250, 300


def _marked(row: Row, index: int, text: str) -> Iterator[tuple[str, str | None]]:
    """A text's pieces, each with its worst claim's verdict. Long unmarked stretches are folded."""
    verdicts: dict[tuple[int, int], str] = {}
    for claim in sorted(row["claims"], key=lambda claim: claim["support"]):
        for evidence in claim["evidence"]:
            if evidence["index"] == index and claim["against"] == row["against"]:
                verdicts.setdefault(tuple(evidence["span"]), claim["verdict"])
    done = 0
    for (start, end), verdict in [*sorted(verdicts.items()), ((len(text), len(text)), None)]:
        gap = text[done:start]
        if len(gap) > 3 * _CONTEXT_CHARACTERS:
            cut = gap.rfind(" ", 0, -_CONTEXT_CHARACTERS) + 1
            yield openable(gap[:cut], _CONTEXT_CHARACTERS), None
            gap = gap[cut:]
        yield from ((gap, None), (text[max(start, done) : end], verdict))
        done = max(done, end)


def _meaning(remark: str, row: Row) -> str | None:
    """Of a word on the card that does not explain itself."""
    if remark == "retrieval":
        return (
            "the sources lack what the answer needed. Look at the index, the chunks and the query."
        )
    if remark == "generation":
        cause = (
            "leaves out what the sources had"
            if row["grounded"]
            else "does not follow from its sources"
        )
        return f"the answer {cause}. Look at the prompt and the model."
    return "the answer does not address the question." if remark == "off topic" else None


def _conversation(row: Row) -> Iterator[tuple[str, str, str | None]]:
    """Each message's name and text, and a word on a reply that fails or is unsure."""
    failing = {own["turn"] for own in row["claims"] if own["verdict"] != "supported"}
    unsure = {own["turn"] for own in row["claims"] if own["unsure"]}
    for own in row["conversation"]:
        turn, is_reply = own["turn"], own["index"] is None
        word = "fails" if turn in failing else "unsure" if turn in unsure else None
        text = openable(own["text"], 2000 if is_reply else _MESSAGE_CHARACTERS)
        yield f"{own['role']}, turn {turn}", text, word if is_reply else None


def check_card(row: Row) -> str:
    searched = [
        (name, list(_marked(row, n, text))) for n, (name, text) in enumerate(searched_texts(row))
    ]
    conversation = list(_conversation(row))
    texts = [*([] if conversation else [("answer", row["a"])]), *wanted_texts(row)]
    html: str = macros("claims.html").card(
        row,
        None if conversation else openable(row["question"], 2000),
        conversation,
        [(name, openable(text, 2000)) for name, text in texts],
        shown_claims(row),
        shown_unchecked(row),
        searched if row["claims"] or row["against"] == "source" else [],
        facts(row, ("label", "relevance", "context_recall")),
        standing(row),
        {remark: _meaning(remark, row) for remark in remarks(row)},
        shown_support,
    )
    return html


def check_in_notebook(row: Row) -> str:
    return str(macros("card.html").notebook(check_card(row), False))
