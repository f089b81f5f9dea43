"""One readable line for a pair: flags, then other differences, then what only one side says."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import regex

from pairlens.text.english import NOT_WORTH_QUOTING
from pairlens.text.markup import clean

Row = Mapping[str, Any]

_SIGN = regex.compile(r"[\p{Sm}\p{So}\p{Sc}*^%#]|(?<=\w)-+(?![\w-])|(?<=\d ?)[-/](?= ?\d)")
# The half of a tag, a link or an emphasis that a phrase cuts through.
_STRAY_MARKUP = regex.compile(r"</?\w+(?: \w+=[^<>]*)?>(?=.)|\]\([^()]*\)|(?<=\S)\*\*|\*\*(?=\S)")
_MOST_PHRASES = 4
_MOST_CHARACTERS = 60
_DIFFERENCES = {
    "OPPO": "opposed",
    "SIMI": "similar",
    "REL": "related",
    "SPE1": "A is more specific",
    "SPE2": "B is more specific",
}
_UNSCORED = {
    "empty": "Not scored: a text is empty.",
    "too_long": "Not scored: a text has more than 2,000 words or 40,000 characters.",
    "unsupported_language": "Not scored: a text is not in English.",
    "malformed": "Not scored: the row could not be read as a pair.",
}


def unscored(status: str) -> str:
    return _UNSCORED[status]


def _quoted(phrase: str) -> str:
    phrase = " ".join(_STRAY_MARKUP.sub("", clean(phrase).text).split()) or phrase
    cut = phrase if len(phrase) <= _MOST_CHARACTERS else phrase[: _MOST_CHARACTERS - 1] + "…"
    return f"“{cut}”"


def _unaligned(links: Sequence[Row], side: str, text: str) -> list[str]:
    """A side's unlinked phrases. Neighbours are read as one."""
    spans: list[list[int]] = []
    for link in links:
        if link["relation"] == "NOALI" and link[f"{side}_spans"]:
            start, end = link[f"{side}_spans"][0]
            if spans and not text[spans[-1][1] : start].strip(" ,-"):
                spans[-1][1] = end
            else:
                spans.append([start, end])
    return [
        _quoted(text[start:end])
        for start, end in spans
        if _content_words(text[start:end]) or not text[start:end].isascii()
    ]


def explain(
    a: str, b: str, links: Sequence[Row], findings: Sequence[Row], reworded: bool = False
) -> str:
    """`reworded` says that the two texts are known to say the same, signs and all."""
    parts: dict[str, list[str]] = {}
    raised: dict[tuple[str, str], list[str]] = {}
    for found in findings:
        if found["flag"] != "swap":
            raised.setdefault((found["a"], found["b"]), []).append(found["flag"])
    for (ours, theirs), flags in raised.items():
        label = " and ".join(dict.fromkeys(flags))
        parts.setdefault(label, []).append(f"{_quoted(ours)} vs {_quoted(theirs)}")
    swapped = sorted((f["a_words"], f["a"]) for f in findings if f["flag"] == "swap")
    if parties := [_quoted(party) for _, party in swapped]:
        parts["swap"] = [" and ".join(parties) + " trade places"]
    for relation, label in _DIFFERENCES.items():
        parts[label] = [
            f"{_quoted(link['a'])} vs {_quoted(link['b'])}"
            for link in links
            if link["relation"] == relation and not link["flags"]
        ]
    parts["only A"], parts["only B"] = _unaligned(links, "a", a), _unaligned(links, "b", b)
    clauses = [f"{label}: {_listed(phrases)}" for label, phrases in parts.items() if phrases]
    return "; ".join(clauses) or _agreement(a, b, links, reworded)


def _agreement(a: str, b: str, links: Sequence[Row], reworded_pair: bool) -> str:
    ours, theirs = (Counter(_SIGN.findall(clean(text).text)) for text in (a, b))
    only = {"only A": ours - theirs, "only B": theirs - ours}
    if not reworded_pair and any(only.values()):
        return "; ".join(f"{k}: {_listed([*map(_quoted, own)])}" for k, own in only.items() if own)
    if not links and a.strip() != b.strip():
        return "No words to compare."
    reworded = [
        f"{_quoted(link['a'])} as {_quoted(link['b'])}"
        for link in links
        if link["a"] and link["b"] and _content_words(link["a"]) != _content_words(link["b"])
    ]
    return (
        f"Every phrase has a match, with {_listed(reworded)}"
        if reworded
        else "Every phrase matches."
    )


def _content_words(phrase: str) -> list[str]:
    plain = clean(phrase).text.casefold().replace("’", "'")
    words = regex.findall(rf"\w+|{_SIGN.pattern}", plain)
    return [word for word in words if word not in NOT_WORTH_QUOTING]


def _listed(phrases: list[str]) -> str:
    more = len(phrases) - _MOST_PHRASES
    return ", ".join(phrases[:_MOST_PHRASES]) + (f" and {more} more" if more > 0 else "")
