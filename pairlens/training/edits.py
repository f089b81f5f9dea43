"""Faithful answers made unfaithful by one edit: another number, another name, or a negation.

Language models seldom make such faults, so RAGTruth alone would teach a judge to overlook them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from random import Random

from pairlens.records import Span
from pairlens.text.lexicon import Lexicon

_NUMBER = re.compile(r"(?<![\w.,:/-])(?<![Pp]assage )(?<![Ss]tep )\d{1,4}(?= [a-z%]|%)")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{3,}(?: [A-Z][a-z]+)*(?![A-Z\w])")
_AFFIRMED = re.compile(r"\b(?:is|are|was|were|can|will|should)(?= (?!not|also|no )[a-z])")
_DENIED = re.compile(
    r"(?:(?<=\bis)|(?<=\bare)|(?<=\bwas)|(?<=\bwere)|(?<=\bwill)|(?<=\bdid)) not\b"
)


def _replacements(
    answer: str, source: str, lexicon: Lexicon, draw: Random
) -> Iterator[list[tuple[Span, str]]]:
    """For each kind of edit, those that are possible. They touch only what the source says."""

    def is_copied(found: re.Match[str]) -> bool:
        return answer[found.start() : found.end() + 5] in source

    def is_value(words: str) -> bool:
        """A number, or a name that is not made of common words."""
        return words.isdigit() or all(lexicon.form(word).name for word in words.split())

    for pattern in (_NUMBER, _NAME):
        theirs = sorted(filter(is_value, set(pattern.findall(source))))
        edits = []
        for found in filter(is_copied, pattern.finditer(answer)):
            if not is_value(found[0]):
                continue
            around = answer[max(found.start() - 100, 0) : found.end() + 100]
            others = [own for own in theirs if not any(word in around for word in own.split())]
            if pattern is _NUMBER and (not others or draw.random() < 0.5):
                others = [str(int(found[0]) + draw.choice([1, 2, 3, 5, 10, 20]))]
            edits += [(found.span(), draw.choice(others))] if others else []
        yield edits
    yield [(f.span(), f"{f[0]} not") for f in _AFFIRMED.finditer(answer) if is_copied(f)]
    yield [
        ((f.start() - 2, f.end()), answer[f.start() - 2 : f.start()])
        for f in _DENIED.finditer(answer)
        if is_copied(f)
    ]


def edited(answer: str, source: str, lexicon: Lexicon, draw: Random) -> tuple[str, Span] | None:
    """The answer with one edit, and the edit's span. None if no edit is possible."""
    if not (kinds := [edits for edits in _replacements(answer, source, lexicon, draw) if edits]):
        return None
    (start, end), new = draw.choice(draw.choice(kinds))
    return answer[:start] + new + answer[end:], (start, start + len(new))
