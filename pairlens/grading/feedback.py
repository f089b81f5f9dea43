"""What a pupil is told: what the answer gets right, what it lacks, and what it contradicts."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pairlens.alignment.explanation import listed, quoted
from pairlens.grading.guards import Guard

Row = Mapping[str, Any]

_OF_GUARD = {
    Guard.NO_ANSWER: "This does not attempt the question.",
    Guard.COPIED_QUESTION: "This only repeats the question.",
    Guard.WORD_LIST: "These are words of the topic, but they make no statement.",
    Guard.NEGATED: "This denies what the expected answer says.",
    Guard.SWAPPED: "This has two things the wrong way round.",
}
_MOST_CHARACTERS = 90
# A linked phrase counts as said from this strength on.
_SAID = 4


def _verdict(link: Row) -> str:
    if link["flags"] or link["relation"] == "OPPO":
        return "wrong"
    return "right" if link["relation"] != "NOALI" and link["strength"] >= _SAID else "missing"


def _phrases(reference: str, links: Sequence[Row], verdict: str) -> list[str]:
    """The reference's phrases with this verdict. Neighbours are read as one."""
    spans: list[list[int]] = []
    for start, end in sorted(s for x in links if _verdict(x) == verdict for s in x["b_spans"]):
        if spans and not reference[spans[-1][1] : start].strip(" ,-"):
            spans[-1][1] = end
        else:
            spans.append([start, end])
    return [reference[start:end] for start, end in spans]


def feedback(
    reference: str,
    links: Sequence[Row],
    guard: Guard,
    is_best: bool,
    is_point: Callable[[str], bool],
) -> str:
    """`is_point` says whether a phrase adds a content word to those of the question."""
    expected = f"The expected answer is {quoted(reference, 400)}"
    if Guard.NONE < guard <= Guard.WORD_LIST:
        return f"{_OF_GUARD[guard]} {expected}"
    right, missing = (
        [quoted(p, _MOST_CHARACTERS) for p in _phrases(reference, links, verdict) if is_point(p)]
        for verdict in ("right", "missing")
    )
    wrong = [
        f"{quoted(link['a'])} where {quoted(link['b'])} is expected"
        for link in links
        if _verdict(link) == "wrong"
    ]
    # The words of a full answer may differ from the reference's, and then nothing is lacking.
    headings = {"Right": right if not guard else []}
    headings["Compare" if is_best else "Contradicts"] = wrong
    headings["Could add" if is_best else "Missing"] = missing
    parts = [_OF_GUARD[guard]] if guard else []
    parts += [f"{heading}: {listed(own)}." for heading, own in headings.items() if own]
    if not is_best and not (wrong or missing):
        parts.append(expected)
    return " ".join(parts) or "This says what is expected."
