"""What a pupil is told: what the answer gets right, what it lacks, and what it contradicts."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pairlens.grading.guards import Guard
from pairlens.similarity.alignment.explanation import listed, quoted

Row = Mapping[str, Any]

RIGHT = "This says what is expected."
_OF_GUARD = {
    Guard.NO_ANSWER: "This does not attempt the question.",
    Guard.COPIED_QUESTION: "This only repeats the question.",
    Guard.UNRELATED: "This is not about the question.",
    Guard.WORD_LIST: "These are words of the topic, but they make no statement.",
    Guard.NEGATED: "This contradicts the expected answer.",
    Guard.SWAPPED: "This has two things the wrong way round.",
}
_MOST_CHARACTERS, _MOST_PHRASES = 200, 4
# A phrase counts as said if its link is at least this strong.
_SAID = 4


def _verdict(link: Row) -> str:
    if link["flags"] or link["relation"] == "OPPO":
        return "wrong"
    return "right" if link["relation"] != "NOALI" and link["strength"] >= _SAID else "missing"


def _phrases(text: str, side: str, links: Sequence[Row], verdict: str) -> list[str]:
    """One side's phrases with this verdict. Neighbours are read as one."""
    spans: list[list[int]] = []
    for start, end in sorted(
        s for x in links if _verdict(x) == verdict for s in x[f"{side}_spans"]
    ):
        if spans and not text[spans[-1][1] : start].strip(" ,-"):
            spans[-1][1] = end
        else:  # A phrase that opens with "'s" takes the word before it.
            spans.append([text.rfind(" ", 0, start) + 1 if text[start] in "'’" else start, end])
    return [text[start:end] for start, end in spans]


def expected(reference: str) -> str:
    return f"The expected answer is {quoted(reference, 400)}"


def feedback(
    answer: str,
    reference: str,
    links: Sequence[Row],
    guard: Guard,
    is_best: bool,
    contradicts: bool,
    points: Callable[[str], set[str]],
    has_phrases: bool,
) -> str:
    """`points` gives a text's content words, less those of the question.

    `contradicts` is whether the entailment model is sure that the answer does. A language without a
    chunker has links of single words, and so not `has_phrases`.
    """
    if Guard.NONE < guard <= Guard.WORD_LIST:
        return f"{_OF_GUARD[guard]} {expected(reference)}"
    if guard == Guard.SWAPPED or (contradicts and any("swap" in link["flags"] for link in links)):
        return f"{_OF_GUARD[Guard.SWAPPED]} {expected(reference)}"
    said = (p for p in _phrases(answer, "a", links, "right") if points(p) & points(reference))
    lacking = (p for p in _phrases(reference, "b", links, "missing") if points(p) - points(answer))
    right, missing = ([quoted(p, _MOST_CHARACTERS) for p in own] for own in (said, lacking))
    wrong = [
        f"{quoted(link['a'])} where {quoted(link['b'])} is expected"
        for link in links
        if _verdict(link) == "wrong" and "swap" not in link["flags"]
    ]
    if len(missing) > _MOST_PHRASES or not has_phrases:  # Scattered words tell a pupil nothing.
        right, missing = [], []
    # The words of a full answer may differ from the reference's, and then nothing is lacking.
    headings = {"Right": right if not guard else []}
    headings["Contradicts" if contradicts and not is_best else "Compare"] = wrong
    headings["Could add" if is_best else "Missing"] = missing
    parts = [_OF_GUARD[guard]] if guard else []
    if guard == Guard.NEGATED and not contradicts:
        parts = ["This differs from the right answers by a negation."]
    parts += [f"{heading}: {listed(own)}." for heading, own in headings.items() if own]
    if not is_best and not missing and not (wrong and has_phrases):
        parts.append(expected(reference))
    return " ".join(parts) or RIGHT
