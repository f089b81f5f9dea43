"""One readable line for a pair: its flags, and then its other differences, the largest first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import regex

from pairlens.records import NOT_ENGLISH
from pairlens.text.graphemes import head, without_presentation
from pairlens.text.language import Language
from pairlens.text.long_words import shortened
from pairlens.text.markup import clean

Row = Mapping[str, Any]

_SIGN = regex.compile(r"(?=[\p{Sm}\p{So}\p{Sc}*^%#])\X|(?<=\w)-+(?![\w-])|(?<=\d ?)[-/](?= ?\d)")
_WORD = regex.compile(rf"\w+|{_SIGN.pattern}")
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
    "too_long": "Not scored: a text has more than 12,000 words and marks or 100,000 characters, "
    "or is past another limit of its row or model.",
    "unsupported_language": "Not scored: {error}.",
    "malformed": "Not scored: the row could not be read as a pair.",
    "error": "Not scored: pairlens failed on this row ({error}).",
}


def unscored(status: str, error: str | None = None) -> str:
    return _UNSCORED[status].format(
        error=error or (NOT_ENGLISH if status == "unsupported_language" else "cause unknown")
    )


def quoted(phrase: str, limit: int = _MOST_CHARACTERS) -> str:
    plain = _STRAY_MARKUP.sub("", clean(phrase).text, concurrent=False)
    phrase = " ".join(plain.split()) or phrase
    cut = phrase if len(phrase) <= limit else head(phrase, limit - 1) + "…"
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
    return [text[start:end] for start, end in spans]


def _flagged(findings: Sequence[Row]) -> dict[str, list[str]]:
    parts: dict[str, list[str]] = {}
    raised: dict[tuple[str, str], list[str]] = {}
    for found in findings:
        if found["flag"] != "swap":
            raised.setdefault((found["a"], found["b"]), []).append(found["flag"])
    for (ours, theirs), flags in raised.items():
        label = " and ".join(dict.fromkeys(flags))
        parts.setdefault(label, []).append(f"{quoted(ours)} vs {quoted(theirs)}")
    swapped = sorted((f["a_words"], f["a"]) for f in findings if f["flag"] == "swap")
    if parties := [quoted(party) for _, party in swapped]:
        parts["swap"] = [" and ".join(parties) + " trade places"]
    return parts


def _differences(
    a: str, b: str, links: Sequence[Row], findings: Sequence[Row], language: Language
) -> Iterator[tuple[float, str, str]]:
    """Each unflagged difference: how much it matters, its kind, and its phrases.

    It counts by the words that differ, and the less the stronger its link is. Function words count
    for nothing, unless they are such as "must" or "without".
    """
    told = language.LIGHT_WORDS.union(*(_words(found[side]) for found in findings for side in "ab"))
    for link in links:
        if link["relation"] in _DIFFERENCES and not link["flags"]:
            ours, theirs = ({*_words(link[side])} - told for side in "ab")
            size = max(len(ours - theirs), len(theirs - ours)) * (6 - link["strength"]) / 3
            size += 10 * (link["relation"] == "OPPO")
            phrases = f"{quoted(link['a'])} vs {quoted(link['b'])}"
            yield size, _DIFFERENCES[link["relation"]], phrases
    for side, text in (("a", a), ("b", b)):
        for phrase in _unaligned(links, side, text):
            size = len({*_words(phrase)} - told)
            yield 0.65 * size, f"only {side.upper()}", quoted(phrase)


def explain(
    a: str,
    b: str,
    links: Sequence[Row],
    findings: Sequence[Row],
    language: Language,
    reworded: bool,
) -> str:
    """`reworded` says that the two texts are known to say the same, signs and all."""
    parts, differences = _flagged(findings), list(_differences(a, b, links, findings, language))
    for size, label, phrases in sorted(differences, key=lambda difference: -difference[0]):
        if size:
            parts.setdefault(label, []).append(phrases)
    if parts:
        return "; ".join(f"{label}: {listed(phrases)}" for label, phrases in parts.items())
    return _agreement(a, b, links, language, reworded)


def _agreement(
    a: str, b: str, links: Sequence[Row], language: Language, reworded_pair: bool
) -> str:
    ours, theirs = (_SIGN.findall(shortened(clean(text).text)) for text in (a, b))
    only = {"only A": _unmatched(ours, theirs), "only B": _unmatched(theirs, ours)}
    if not reworded_pair and any(only.values()):
        return "; ".join(f"{k}: {listed([*map(quoted, own)])}" for k, own in only.items() if own)
    if not links and a.strip() != b.strip():
        return "No words to compare."
    linked = [link["b_spans"] for link in links if link["a"] and link["b"]]
    if (
        not language.has_grammar
        and linked != sorted(linked)
        and all(_words(link["a"]) == _words(link["b"]) for link in links)
    ):
        return "The same words, in another order, which may change the sense."
    differing = [({*_words(link["a"])} ^ {*_words(link["b"])}, link) for link in links]
    reworded = [
        f"{quoted(link['a'])} as {quoted(link['b'])}"
        for words, link in differing
        if link["a"] and link["b"] and words - language.LIGHT_WORDS
    ]
    if reworded:
        return f"Every phrase has a match, with {listed(reworded)}"
    small = not reworded_pair and any(words - language.NOT_WORTH_QUOTING for words, _ in differing)
    return "Only small words differ." if small else "Every phrase matches."


def _unmatched(ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
    """The distinct signs that one side has more often than the other."""
    more = Counter(map(without_presentation, ours)) - Counter(map(without_presentation, theirs))
    return [sign for sign in dict.fromkeys(ours) if without_presentation(sign) in more]


def _words(phrase: str) -> list[str]:
    plain = shortened(clean(phrase).text).casefold().replace("’", "'")
    if plain.isascii() and plain.replace(" ", "").isalnum():
        return plain.split()
    return list(map(without_presentation, _WORD.findall(plain, concurrent=False)))


def listed(phrases: list[str]) -> str:
    more = len(phrases) - _MOST_PHRASES
    return ", ".join(phrases[:_MOST_PHRASES]) + (f" and {more} more" if more > 0 else "")
