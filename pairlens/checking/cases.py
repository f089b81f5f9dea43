"""What a row asks: its claims, each with the passages that may support it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from pairlens.caching import weak_lru_cache
from pairlens.checking.claims import (
    Assertion,
    Kind,
    polarity,
)
from pairlens.checking.encoded import Encodings
from pairlens.checking.extraction import ClaimFinder
from pairlens.checking.passages import Passage, passages_of
from pairlens.checking.pieces import openings_of, remainders_of
from pairlens.checking.references import lettered, listed, parts_of, passages_for
from pairlens.checking.speech_acts import ActClassifier, SpeechAct
from pairlens.checking.user_words import as_said, asks_whether, questions_in
from pairlens.text.casing import capitalised_words, truecased
from pairlens.text.grammar import is_fragment
from pairlens.text.markup import clean
from pairlens.text.outline import lines_of
from pairlens.text.statement import Statement

_MAX_QUESTION_WORDS = 80
_ONLY_CHATTER = 0.9


class Row(NamedTuple):
    """`others` are the answer's sources, references or points, as `against` says.

    The `question` of a reply in a conversation is the user's last message, which may ask nothing.
    `said` numbers the sources that are only the user's word.
    """

    against: str
    answer: str
    others: tuple[str, ...]
    question: str
    is_reply: bool = False
    said: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Case:
    """A row passes if the claims of one of its `alternatives` are supported.

    Only several references make several alternatives. `refused` is whether the answer declines.
    """

    alternatives: list[list[tuple[Assertion, tuple[Passage, ...]]]]
    question: str
    refused: bool
    has_sources: bool = False


def plain_question(given: str) -> str:
    """Without markup. Of a long prompt, the end is what asks."""
    return " ".join(clean(given[-4000:]).text.split()[-_MAX_QUESTION_WORDS:])


def last_question(message: str) -> str:
    """The last of a message's sentences that asks something."""
    return "".join(questions_in(message)[-1:])


class CaseMaker:
    """`statements` has those of each text of the rows."""

    def __init__(
        self,
        statements: Mapping[str, Sequence[Statement]],
        encodings: Encodings,
        classifier: ActClassifier,
        raw: bool = False,
    ) -> None:
        self._statements, self._encodings, self._classifier = statements, encodings, classifier
        self._lexicon, self._raw = encodings.lexicon, raw
        self._language = self._lexicon.language
        self._chances: dict[str, dict[SpeechAct, float]] = {}
        self._capitals = weak_lru_cache(self._capitals_of, 8)
        self._passages = weak_lru_cache(self._passages_of, 8)

    def cases(self, rows: Sequence[Row]) -> list[Case]:
        answers = [self._truecased(row.answer, row.others) for row in rows]
        references = (text for row in rows if row.against == "reference" for text in row.others)
        # The speech acts of all pieces are found at once, since the encoder is quicker so.
        said = [s for own in (*answers, *map(self._statements.get, references)) for s in own or ()]
        self._classify(openings_of(said, self._language))
        self._classify(remainders_of(said, self._chances, self._language))
        return list(map(self._case, rows, answers))

    def _classify(self, pieces: Iterable[str]) -> None:
        new = self._encodings.of(sorted({*pieces} - self._chances.keys()))
        self._chances |= zip(new, self._classifier.chances(list(new.values())), strict=True)

    def _capitals_of(self, texts: tuple[str, ...]) -> dict[str, str]:
        return capitalised_words(
            (s for text in texts for s in self._statements[text]), self._lexicon
        )

    def _truecased(self, text: str, others: tuple[str, ...]) -> list[Statement]:
        capitals = self._capitals(others)
        return [truecased(own, capitals, self._lexicon) for own in self._statements[text]]

    def _passages_of(self, sources: tuple[str, ...], cased_by: str | None) -> tuple[Passage, ...]:
        """A source that has no capitals takes those of the text `cased_by`."""
        found: list[Passage] = []
        for index, text in enumerate(sources):
            own = self._truecased(text, (cased_by,)) if cased_by and text.islower() else None
            found += passages_of(index, own or self._statements[text], self._lexicon)
        return tuple(found)

    def _claims(
        self,
        index: int,
        text: str,
        statements: Sequence[Statement],
        question: str,
        whole: bool,
        finds_verdicts: bool = False,
    ) -> tuple[list[Assertion], bool]:
        """The text's claims, and whether it only declines. With `whole`, small talk is kept."""
        given = text, question, self._chances, self._lexicon
        finder = ClaimFinder(*given, keeps_chatter=False, finds_verdicts=finds_verdicts)
        claims = finder.claims(index, statements)
        if finder.refuses and all(claim.kind is Kind.ABSENCE for claim in claims):
            return claims, True
        if whole or not claims:  # What looks like small talk may be a short answer.
            finder = ClaimFinder(*given, keeps_chatter=True, finds_verdicts=finds_verdicts)
            claims = finder.claims(index, statements)
            if not whole:
                claims = [replace(c, chatter=0.0) for c in claims if c.chatter < _ONLY_CHATTER]
        return claims, False

    def _case(self, row: Row, answer: list[Statement]) -> Case:
        question = plain_question(row.question)
        if row.against == "source":
            asked = last_question(question) if row.is_reply else question
            claims, refused = self._claims(
                0, row.answer, answer, asked, whole=False, finds_verdicts=True
            )
            cased_by = row.answer if any(map(str.islower, row.others)) else None
            passages = self._passages(row.others, cased_by)
            if row.said:
                passages = tuple(as_said(p) if p.index in row.said else p for p in passages)
            asserted = [(claim, self._asserting(passages, claim, row)) for claim in claims]
            return Case([asserted], question, refused, has_sources=True)

        claims, refused = self._claims(0, row.answer, answer, "", whole=True)
        if not refused:
            claims = listed(0, answer, self._lexicon) or claims
        said = tuple(
            Passage(0, claim.start, claim.end, claim.reading, layout=claim.layout)
            for claim in claims
            if claim.kind is not Kind.ABSENCE
        )
        wanted = [self._wanted(row, index, text, question) for index, text in enumerate(row.others)]
        if row.against == "points":
            wanted = [[claim for claims in wanted for claim in claims]]
        opening = tuple(
            Passage(0, s.start, s.end, s.words)
            for s in answer[:1]
            if polarity(s.words, self._language)
        )

        def paired(claim: Assertion, own: list[Assertion]) -> tuple[Assertion, tuple[Passage, ...]]:
            if claim.kind in (Kind.YES, Kind.NO) and opening:
                return claim, opening
            passages = passages_for(claim, own, said, row.answer, self._language)
            # A key, such as "Ana:", has done its work once the passages are chosen.
            is_short = claim.kind is Kind.SHORT_ANSWER
            return replace(claim, lead_in="") if is_short else claim, passages

        alternatives = [[paired(claim, own) for claim in own] for own in wanted if own]
        return Case(alternatives, question, refused)

    def _asserting(
        self, passages: tuple[Passage, ...], claim: Assertion, row: Row
    ) -> tuple[Passage, ...]:
        """Without the user's questions that only ask what the claim states, affirms or denies."""
        said = (own for own in passages if own.index in row.said) if row.said else ()
        if claim.kind in (Kind.YES, Kind.NO):
            asked = last_question(plain_question(row.question))
            asking = {own for own in said if own.words == asked}
        else:
            asking = {own for own in said if asks_whether(own.words, claim.words, self._lexicon)}
        return tuple(own for own in passages if own not in asking) if asking else passages

    def _wanted(self, row: Row, index: int, text: str, question: str) -> list[Assertion]:
        """What an answer must say to meet this reference, or these points."""
        if row.against == "points":
            lines = lines_of(text, self._raw)
            opening = re.compile(rf"^(?:{self._language.RUBRIC_OPENING})+(?=\S)", re.IGNORECASE)
            claims = [Assertion(index, s.start, s.end, opening.sub("", s.words)) for s in lines]
            return [self._maybe_short(claim) for claim in claims]
        statements = self._statements[text]
        claims, refused = self._claims(index, text, statements, question, whole=False)
        if not refused:
            claims = listed(index, statements, self._lexicon) or claims
        if not (claims or refused):  # A reference may well be "Thank you".
            claims, _ = self._claims(index, text, statements, question, whole=True)
        if refused:
            return [Assertion(index, 0, len(text), text, kind=Kind.REFUSAL)]
        claims = [
            replace(
                claim,
                lead_in="" if claim.lead_in == question else claim.lead_in,
                kind=Kind.STATEMENT if claim.kind is Kind.ABSENCE else claim.kind,
            )
            for claim in claims
        ]
        if len(claims) == 1 or all(is_fragment(claim.words, self._lexicon) for claim in claims):
            claims = lettered(claims, text) or [
                part for claim in claims for part in parts_of(claim, text, self._lexicon)
            ]
            return [self._maybe_short(claim) for claim in claims]
        return claims

    def _maybe_short(self, claim: Assertion) -> Assertion:
        is_short = claim.kind is Kind.STATEMENT and is_fragment(claim.words, self._lexicon)
        return replace(claim, kind=Kind.SHORT_ANSWER) if is_short else claim
