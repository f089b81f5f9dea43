"""One thing spelt two ways: "B-12" and "B12", "St" and "Street", "NYC" and its words, a typo."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from pairlens.differences.sides import AGREED, Finding, Side, word
from pairlens.text.lexicon import Form
from pairlens.text.spelling import is_typo

_MOST_PIECES = 5
_JOINERS = frozenset("-._,")


@lru_cache(maxsize=100_000)
def _letters(text: str) -> str:
    piece = text.lower()
    return "" if piece in _JOINERS else re.sub(r"(?<=\w)[-_,]|\.(?!\d)", "", piece)


def _joined(side: Side, within: str) -> Iterator[tuple[str, range]]:
    """Each run of words that holds a changed one and, without spaces and hyphens, is `within`."""
    forms = side.forms
    pieces = (at for at in side.changed if _letters(forms[at].text) in within)
    starts = {at - back for at in pieces for back in range(3) if at >= back}
    for start in sorted(at for at in starts if not forms[at].mark):
        letters = ""
        for at in range(start, min(start + _MOST_PIECES, len(forms))):
            if not (piece := _letters(forms[at].text)):
                continue
            if letters + piece not in within:
                break
            # "1 2" is not "12", though "1, 600" is "1,600". "No table" is not "notable".
            thousands = side.key(at - 1) == "," and len(piece) == 3
            denied = letters in side.language.NEGATORS and side.key(at - 1) != "-"
            if denied or (letters[-1:].isdigit() and piece[0].isdigit() and not thousands):
                break
            letters += piece
            if not side.changed_set.isdisjoint(range(start, at + 1)):
                yield letters, range(start, at + 1)


def _initialisms(side: Side) -> Iterator[Finding]:
    other = side.other
    for at in side.changed:
        short = side.forms[at].text.replace(".", "").removesuffix("s")
        if not (1 < len(short) <= 6 and short.isalpha() and short.isupper()):
            continue
        for start in (n for n in other.changed if other.forms[n].content):
            rest, end = short.lower(), start
            while rest and other.key(end) and other.forms[end].text != side.forms[at].text:
                if other.forms[end].normal[0] == rest[0]:
                    rest = rest[1:]
                elif other.keys[end] not in side.language.MINOR_WORDS or end == start:
                    break
                end += 1
            spelt_out = all(
                n in other.changed_set or not other.forms[n].content for n in range(start, end)
            )
            if not rest and other.forms[end - 1].content and (spelt_out or len(short) > 2):
                yield Finding(AGREED, word(at), range(start, end))
                break


def _is_short_for(short: Form, long: Form, stopped: bool) -> bool:
    """Besides the listed ones: "Mfg." and "dept" keep some of their word's letters, in order."""
    letters = short.normal.rstrip(".")
    if not short.language.ABBREVIATED.get(letters, frozenset()).isdisjoint(long.lemmas):
        return True
    if not (letters.isalpha() and 3 <= len(letters) <= min(len(long.normal) - 2, 6)):
        return False
    if short.text.isupper() or short.function or short.number:
        return False
    if long.normal.startswith(letters):
        return not short.bases or (stopped and short.text.istitle())
    keeps_order = re.match(".*".join(letters), long.normal) is not None
    return keeps_order and not short.bases and not re.search("[aeiou]", letters[2:])


def _is_misspelt(typed: Form, meant: Form) -> bool:
    """Two names that are both unknown may well be two things. So may two that are both known."""
    ours, theirs = typed.text.lower(), meant.text.lower()
    if typed.known or not (ours + theirs).isalpha() or typed.text.isupper():
        return False
    if ours == theirs:  # Only one side's letter case let it be taken for a typo.
        return True
    if not meant.known:
        return typed.text.islower() and is_typo(ours, theirs, strict=True)
    return is_typo(ours, theirs, strict=not typed.text.islower() and len(ours) < 8)


def _single_words(side: Side) -> Iterator[Finding]:
    other = side.other
    for at in side.changed:
        form = side.forms[at]
        clipped = form.text.istitle() and side.key(at + 1) == "." and side.key(at + 2)
        whole = form.known and (form.function or form.number or (form.bases and not clipped))
        if (whole or form.text.isdigit()) and form.normal.rstrip(
            "."
        ) not in side.language.ABBREVIATED:
            continue
        stopped = side.key(at + 1) == "." or form.text.endswith(".")
        for there in side.counterparts(at):
            theirs = other.forms[there]
            if _is_short_for(form, theirs, stopped) or _is_misspelt(form, theirs):
                yield Finding(AGREED, word(at), word(there))
                break


def _signs_in_words(side: Side) -> Iterator[Finding]:
    for at in (n for n in side.changed if side.keys[n] in side.language.SIGN_WORDS):
        said = side.language.SIGN_WORDS[side.keys[at]], side.key(at - 1)
        for there in side.other.changed:
            if (side.other.keys[there], side.other.key(there - 1)) == said:
                yield Finding(AGREED, word(at), word(there))


def respellings(a: Side) -> list[Finding]:
    b = a.other
    spelt = ["".join([_letters(form.text) for form in side.forms]) for side in (a, b)]
    theirs = dict(_joined(b, spelt[0]))
    found = [
        Finding(AGREED, span, theirs[letters])
        for letters, span in _joined(a, spelt[1])
        if letters in theirs and len(span) != len(theirs[letters])
    ]
    for rule in (_initialisms, _single_words, _signs_in_words):
        found += [*rule(a), *(finding.mirrored() for finding in rule(b))]
    kept: list[Finding] = []
    for finding in sorted(found, key=lambda f: len(f.a) + len(f.b)):
        if all({*finding.a}.isdisjoint(f.a) and {*finding.b}.isdisjoint(f.b) for f in kept):
            kept.append(finding)
    return kept
