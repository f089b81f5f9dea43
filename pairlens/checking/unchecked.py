"""The parts of an answer that were taken for no claim, each with the reason.

They are what is left over by the claims that were checked, so that nothing is skipped in silence.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import regex

from pairlens.checking.claims import located
from pairlens.checking.encoded import Encodings
from pairlens.checking.extraction import is_citation, signature_at
from pairlens.checking.pieces import Chances, openings_of, unframed
from pairlens.checking.speech_acts import ActClassifier, SpeechAct
from pairlens.records import Span
from pairlens.text.markup import Cleaned, clean
from pairlens.text.outline import reasoning_spans
from pairlens.text.statement import Layout, Statement

_WORD = re.compile(r"[^\W_]+")


class Reason(StrEnum):
    SMALL_TALK = "small talk"
    OPENING = "opening"  # "According to the passage," before a claim.
    HEADING = "heading"  # One that no claim is read with.
    REASONING = "reasoning"
    CITATION = "citation"
    REFUSAL = "refusal"
    REMARK = "remark on the sources"


_OF_ACT = {
    SpeechAct.CHATTER: Reason.SMALL_TALK,
    SpeechAct.ABSENCE: Reason.REMARK,
    SpeechAct.REFUSAL: Reason.REFUSAL,
}
Part = tuple[Span, Reason]


class Checked(NamedTuple):
    """A claim's span of the answer, and what was read of it."""

    start: int
    end: int
    words: str
    lead_in: str


def _bare(words: str) -> str:
    """With a space on each side of each word, so that `in` finds whole words only."""
    return f" {' '.join(_WORD.findall(words.casefold()))} "


def _runs(text: str, is_left: Sequence[bool], start: int, end: int) -> Iterator[Span]:
    """The stretches of this span that are left and have a word, without the marks between them."""
    edges = np.flatnonzero(np.diff(np.asarray(is_left[start:end], int), prepend=0, append=0))
    for first, last in (start + edges.reshape(-1, 2)).tolist():
        if _WORD.search(text, first, last):
            part = text[first:last]
            yield last - len(part.lstrip(" \t\r\n,;.|")), first + len(part.rstrip(" \t\r\n|"))


class UncheckedFinder:
    """With `raw`, markup within a line is read as words."""

    def __init__(self, encodings: Encodings, classifier: ActClassifier, raw: bool) -> None:
        self._encodings, self._classifier, self._raw = encodings, classifier, raw
        self._lexicon, self._language = encodings.lexicon, encodings.lexicon.language

    def parts(
        self, answer: str, statements: Sequence[Statement], claims: Sequence[Checked]
    ) -> list[Part]:
        """In the answer's order. Markup, such as a list's numbers or a citation mark, is none."""
        is_left = [True] * len(answer)

        def take(start: int, end: int) -> None:
            is_left[start:end] = [False] * (end - start)

        found = [
            (span, Reason.REASONING) for span in ([] if self._raw else reasoning_spans(answer))
        ]
        for start, end in (*(own[:2] for own in claims), *(span for span, _ in found)):
            take(start, end)
        signature = signature_at(statements, self._lexicon)
        for at, statement in enumerate(statements):
            found += self._opening(answer, statement, claims)
            spans = list(_runs(answer, is_left, statement.start, statement.end))
            take(statement.start, statement.end)
            if not spans or self._is_lead_in(statement, claims):
                continue
            if at >= signature:
                found += [(span, Reason.SMALL_TALK) for span in spans]
            else:
                found += self._left_of(answer, statement, spans)
        return sorted([*found, *self._labels(answer, is_left, claims)])

    def _chances(self, pieces: Sequence[str]) -> Chances:
        encoded = self._encodings.of(pieces)
        return dict(zip(encoded, self._classifier.chances([*encoded.values()]), strict=True))

    def _cut(self, statement: Statement) -> int:
        """Where its words go on after any opening."""
        pieces = [*openings_of([statement._replace(context=())], self._language)]
        return unframed(statement.words, self._chances(pieces), self._language)[0][0]

    def _opening(
        self, answer: str, statement: Statement, claims: Sequence[Checked]
    ) -> Iterator[Part]:
        """A claim is shown with its opening, but read without it."""
        start, end, words = statement[:3]
        read = [_bare(own.words) for own in claims if (own.start, own.end) == (start, end)]
        if not read or statement.layout is Layout.CODE or _bare(words) in read:
            return
        if (cut := self._cut(statement)) and not any(_bare(words[:cut]) in own for own in read):
            spans = self._lexicon.spans(words)
            places = zip(
                spans, located(words, spans, answer[start:end], self._lexicon), strict=True
            )
            if ends := [place[1] for own, place in places if place and own[0] < cut]:
                yield (start, start + ends[-1]), Reason.OPENING

    def _is_lead_in(self, statement: Statement, claims: Sequence[Checked]) -> bool:
        if statement.layout is not Layout.HEADING:
            return False
        below = {_bare(own.lead_in) for own in claims if own.start >= statement.end and own.lead_in}
        return bool(below) and any(
            _bare(statement.words[cut:]) in own
            for cut in (0, self._cut(statement))
            for own in below
        )

    def _left_of(self, answer: str, statement: Statement, spans: Sequence[Span]) -> Iterator[Part]:
        """Why these spans of a statement are no claim."""
        is_cited = is_citation(statement, answer, self._lexicon)
        for start, end in spans:
            is_whole = _bare(answer[start:end]) == _bare(answer[statement.start : statement.end])
            words = statement.words if is_whole else clean(answer[start:end]).text.strip()
            if not is_whole and not _WORD.search(words):
                continue
            if not is_whole and regex.fullmatch(self._language.TURN, f", {words} "):
                yield (start, end), Reason.OPENING  # The "but" between two claims.
                continue
            chances = self._chances([words])[words]
            reason = _OF_ACT[max(_OF_ACT, key=chances.__getitem__)]
            if reason is Reason.SMALL_TALK and statement.layout is Layout.HEADING:
                reason = reason if words.endswith(("?", ",")) else Reason.HEADING
            yield (start, end), Reason.CITATION if is_cited else reason

    def _labels(
        self, answer: str, is_left: Sequence[bool], claims: Sequence[Checked]
    ) -> Iterator[Part]:
        """Words between the statements, such as a table's header, that no claim is read with."""
        read = {word for own in claims for word in _bare(f"{own.lead_in} {own.words}").split()}
        plain = Cleaned.unchanged(answer) if self._raw else clean(answer)
        is_unread = [False] * len(answer)
        for word in _WORD.finditer(plain.text):
            start, end = plain.given(*word.span())
            if all(is_left[start:end]) and word[0].casefold() not in read:
                is_unread[start:end] = [True] * (end - start)
                if answer[end : end + 1] == " ":
                    is_unread[end] = True
        return ((span, Reason.HEADING) for span in _runs(answer, is_unread, 0, len(answer)))
