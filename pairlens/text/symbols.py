"""English words whose sense depends on their neighbours: signs, units, versions and "A"."""

from __future__ import annotations

import re

from pairlens.text.english import English
from pairlens.text.tokens import is_title_or_upper_case
from pairlens.text.values.english_numbers import CASED_UNIT
from pairlens.text.values.units import PREFIXES, unit_names

_DECIMAL = re.compile(r"\d+\.\d+")


def _article(words: list[str], at: int) -> str:
    """An `A` that opens a sentence is the article. Any other is a label, as in `plan A`."""
    opens = words[at] == "A" and not (at and (words[at - 1].isalnum() or words[at - 1] == ","))
    return "a" if opens and words[at + 1 : at + 2] not in (["is"], ["and"], [","]) else words[at]


def _is_operand(word: str) -> bool:
    return word[-1].isdigit() or word in "()" or (len(word) == 1 and word.isalpha())


def _sign(text: str, spans: list[tuple[int, int]], words: list[str], at: int) -> str:
    """A hyphen or a slash that is a sign, as in "O-" and "12 / 4", gets the sign's own spelling."""
    (start, end), after = spans[at], words[at + 1] if at + 1 < len(words) else ""
    if at and text[start - 1].isalnum() and not text[end : end + 1].isalnum():
        code = len(words[at - 1]) < 3 or not words[at - 1].islower()
        # "Left- and right-handed" has no sign, and "Paris-- the capital" has a dash.
        is_sign = (
            code and (words[at] == "-" or len(words[at - 1]) < 3) and text[end : end + 1] != ">"
        )
        return "−" * len(words[at]) if is_sign and words[at][0] == "-" else words[at]
    spaced = text[start - 1 : start] == text[end : end + 1] == " "
    if at and after and spaced and _is_operand(words[at - 1]) and _is_operand(after):
        return {"-": "−", "/": "÷"}.get(words[at], words[at])
    return words[at]


def _decimal(words: list[str], at: int) -> str:
    """In a version, a closing zero counts. That is marked by a "v"."""
    before, after = (
        words[at - 1] if at else "",
        words[at + 1].lower() if at + 1 < len(words) else "",
    )
    if before in ("$", "€", "£") or unit_names("en").named(after):
        return words[at]
    named = (
        before[:1].isupper() and before.lower() not in English.FUNCTION_WORDS and len(before) > 1
    )
    cued = not English.VERSION_WORDS.isdisjoint(word.lower() for word in words[max(at - 5, 0) : at])
    return f"v{words[at]}" if named or cued else words[at]


def _unit(symbol: str) -> str:
    """A spelling in which letter case no longer matters: "mW" is "milliw", and "Mb" is "mbit"."""
    if symbol.removesuffix("ps")[-1] in "bB":
        return symbol.replace("b", "bit").lower()
    return PREFIXES[symbol[0]] + symbol[1:].lower()


def spellings(text: str, spans: list[tuple[int, int]], raw: bool) -> list[tuple[str, bool]]:
    """Each word as its context shows it, and whether it may be a typo."""
    given = [text[start:end] for start, end in spans]
    headline = is_title_or_upper_case(given)
    words = [word.lower() for word in given] if headline else given[:]
    for at, word in enumerate(given):
        if words[at] == "A":
            words[at] = _article(words, at)
        elif word in ("-", "--", "/"):
            words[at] = _sign(text, spans, given, at)
        elif at and given[at - 1][-1].isdigit() and CASED_UNIT.fullmatch(word):
            words[at] = _unit(word)
        elif word[-1:] == "0" and _DECIMAL.fullmatch(word):
            words[at] = _decimal(given, at)
    return [
        (word, not raw and (was.islower() or (word == was and _opens(given, at))))
        for at, (word, was) in enumerate(zip(words, given, strict=True))
    ]


def _opens(words: list[str], at: int) -> bool:
    """Whether this word has its capital only because it opens a sentence."""
    return (not at or words[at - 1] in ".!?") and not "".join(words[at + 1 : at + 2]).istitle()
