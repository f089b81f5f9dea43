"""The sources that an answer cites for a claim."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence

from pairlens.checking.claims import named_sources
from pairlens.checking.passages import Passage
from pairlens.text.language import Language
from pairlens.text.markup import citation_spans

_WORD = r"(?:see |from )?(?:doc|document|source|ref|context|chunk|passage|cite)s?[ _:#-]{0,2}"
# A mark that gives sources by their numbers, as opposed to a file's name or a page.
_NUMBERED = re.compile(
    rf"[\[(【]\^? ?(?:{_WORD})?(\d{{1,3}}(?:(?: ?[,;&–-] ?|,? and )(?:{_WORD})?\d{{1,3}})*)"
    r"(?:[\])】^]|, p|: )",
    re.IGNORECASE,
)
_RANGE = re.compile(r"(\d+)(?: ?[–-] ?(\d+))?")
_MOST_IN_RANGE = 20
_LABEL = re.compile(
    r"\[(?:doc\w* ?)?(\d{1,3})\]|(?:passage|document|source) (\d{1,3}):", re.IGNORECASE
)


def _numbers(mark: str) -> set[int]:
    numbered = _NUMBERED.match(mark)
    ranges = ((int(a), int(b or a)) for a, b in _RANGE.findall(numbered[1] if numbered else ""))
    return {n - 1 for a, b in ranges for n in range(a, max(a, b) + 1)[:_MOST_IN_RANGE]}


def cited_sources(answer: str, start: int, end: int, language: Language) -> list[int]:
    """Those of the claim with this span, from 0. Marks just after its full stop are its own."""
    found, words = set[int](), answer[start:end]
    for first, last in citation_spans(answer):
        if first >= start and not answer[end:first].strip(" .,;*"):
            found |= _numbers(answer[first:last])
            words, end = words.replace(answer[first:last], ""), max(end, last)
    return sorted(found | named_sources(words, language))


def _labels(text: str) -> list[tuple[int, int]]:
    """The place and the number of each label, if labels that count up head most of the text."""
    found: list[tuple[int, int]] = []
    for label in _LABEL.finditer(text):
        number, opens_line = (
            int(label[1] or label[2]) - 1,
            text[label.start() - 1 : label.start()] in "\n",
        )
        if number == found[-1][1] + 1 if found else opens_line:
            found.append((label.start(), number))
    return found if found and found[0][0] < len(text) * 2 / 3 else []


class Numbering:
    """What citations' numbers stand for: the sources in order, unless those label their parts.

    A prompt or a tool's result often holds several chunks, as in "[1] ... [2] ...".
    """

    def __init__(self, sources: Sequence[str]) -> None:
        self._labels = list(map(_labels, sources))
        numbers = [number for own in self._labels for _, number in own]
        self._is_labelled = len({*numbers}) == len(numbers) > 1
        self.numbers = {*numbers} if self._is_labelled else {*range(len(sources))}

    def of(self, passage: Passage) -> int | None:
        if not self._is_labelled:
            return passage.index
        labels = self._labels[passage.index]
        # A passage may end in the next label, which looks like a citation of its own.
        at = bisect_right(labels, (passage.start + passage.end) // 2, key=lambda label: label[0])
        return labels[at - 1][1] if at else None
